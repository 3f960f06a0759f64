"""One set of `Scores` as pieces of a page, for evaluation and training reports alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from polyglot_id.evaluation import html
from polyglot_id.evaluation.html import Markup
from polyglot_id.evaluation.scores import OTHER, LanguageScores, Scores
from polyglot_id.languages import UNDETERMINED, language_name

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

    def line(row: str) -> Markup:
        total = sum(cells[row, column] for column in columns)
        return Markup("<tr><th>{}</th>{}</tr>").format(
            row, Markup().join(_cell(cells[row, each], total, row == each) for each in columns)
        )

    return Markup(
        '<div class="scroll"><table class="matrix"><tr><th>gold \\ answer</th>{}</tr>{}'
        "</table></div>"
    ).format(
        Markup().join(Markup("<th>{}</th>").format(column) for column in columns),
        html.join(map(line, rows)),
    )


def _cell(count: int, total: int, on_diagonal: bool) -> Markup:
    if not count:
        return Markup("<td></td>")
    opacity = 0.1 + 0.5 * (count / total) ** 0.5  # the root keeps rare confusions visible
    return Markup('<td style="background:rgba({},{:.2f})">{}</td>').format(
        "0,114,178" if on_diagonal else "213,94,0", opacity, count
    )


def worst_errors(scores: Scores) -> Markup:
    """The wrong answers that were given with most confidence."""
    if not scores.worst_errors:
        return html.paragraph("No errors.")
    rows = [
        [error.text, error.gold, error.answer, f"{error.confidence:.3f}"]
        for error in scores.worst_errors
    ]
    return html.table(["Text", "Gold", "Answer", "Confidence"], rows, text_columns=3)
