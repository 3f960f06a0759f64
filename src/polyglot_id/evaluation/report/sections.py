"""One set of `Scores` as pieces of a page, for evaluation and training reports alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from polyglot_id.evaluation.report import html
from polyglot_id.evaluation.scores import OTHER, LanguageScores, Scores
from polyglot_id.languages import UNDETERMINED, language_name

if TYPE_CHECKING:
    from markupsafe import Markup

_LARGEST_MATRIX = 30


def headline(scores: Scores, more: Mapping[str, str] | None = None) -> Markup:
    """The overall figures, then `more`."""
    return html.facts(
        {
            "Accuracy": f"{scores.accuracy:.2%}",
            "Macro precision": f"{scores.macro_precision:.2%}",
            "Macro recall": f"{scores.macro_recall:.2%}",
            "Macro F1": f"{scores.macro_f1:.2%}",
            "Errors": f"{scores.errors:,} of {scores.texts:,}",
            **(more or {}),
        }
    )


def language_table(languages: Mapping[str, LanguageScores]) -> Markup:
    """Pass `scores.languages` for every language, or `scores.groups` for the main ones."""
    rows = []
    for code, each in languages.items():
        measures = [f"{value:.1%}" for value in (each.precision, each.recall, each.f1)]
        measures.append(f"{each.false_positive_rate:.3%}")
        name = "All others" if code == OTHER else language_name(code)
        shown = measures if each.supported else ["not supported", "", "", ""]
        rows.append([code, name, f"{each.texts:,}", *shown])
    header = ["Code", "Language", "Texts", "Precision", "Recall", "F1", "False-positive rate"]
    return html.table(header, rows, text_columns=2)


def confusion_matrix(scores: Scores, most: int = _LARGEST_MATRIX) -> Markup:
    """Gold languages down, answers across. All but the `most` most confused are `other`."""
    confused: Counter[str] = Counter()
    for pair in scores.confusions:
        if pair.gold != pair.answer:
            confused.update({pair.gold: pair.texts, pair.answer: pair.texts})
    shown = sorted(sorted(scores.languages, key=lambda code: -confused[code])[:most])
    cells: Counter[tuple[str, str]] = Counter()
    for pair in scores.confusions:
        row = pair.gold if pair.gold in shown else OTHER
        column = pair.answer if pair.answer in (*shown, UNDETERMINED) else OTHER
        if row == column and pair.gold != pair.answer:
            column = f"wrong {OTHER}"  # the diagonal is for right answers only
        cells[row, column] += pair.texts
    rows = [*shown, *sorted({row for row, _ in cells} - {*shown})]
    columns = [*shown, *sorted({column for _, column in cells} - {*shown})]
    totals = {row: sum(cells[row, column] for column in columns) for row in rows}
    matrix: Markup = html.pieces.matrix(totals, columns, cells)
    return matrix


def length_table(scores: Scores) -> Markup:
    """Accuracy by the length of the text."""
    rows = [[band.name, f"{band.texts:,}", f"{band.accuracy:.1%}"] for band in scores.by_length]
    return html.table(["Characters", "Texts", "Accuracy"], rows)


def worst_errors(scores: Scores) -> Markup:
    """The wrong answers that were given with most confidence."""
    if not scores.worst_errors:
        return html.paragraph("No errors.")
    rows = [
        [error.text, error.gold, error.answer, f"{error.confidence:.3f}"]
        for error in scores.worst_errors
    ]
    return html.table(["Text", "Gold", "Answer", "Confidence"], rows, text_columns=3)
