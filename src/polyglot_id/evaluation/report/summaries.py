"""Studies and simulations as rows and sentences, for the terminal and for reports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from polyglot_id.errors import needs_extra

if TYPE_CHECKING:
    from polyglot_id.evaluation.simulation.estimates import Estimate, Simulation
    from polyglot_id.evaluation.study import Procedure, Study

_MOST_CODES_LISTED = 12
_CONFUSIONS_LISTED = 3


class Grid(NamedTuple):
    """A table whose first `text_columns` are text, and the rest numbers."""

    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1

    def text(self, style: str = "simple") -> str:
        with needs_extra("evaluate"):
            from tabulate import tabulate

        sides = ["left" if i < self.text_columns else "right" for i in range(len(self.header))]
        return tabulate(self.rows, self.header, style, colalign=sides, disable_numparse=True)


def duration(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def overall_grid(study: Study, procedures: Iterable[Procedure]) -> Grid:
    header = ["Procedure", "Accuracy", "Errors", "Macro-F1", "FPR", "ECE", "Time", "Speed", "Load"]
    rows = [
        [
            each.name,
            f"{each.scores.accuracy:.2%}",
            f"{each.scores.errors:,}",
            f"{each.scores.macro_f1:.2%}",
            f"{each.scores.false_positive_rate:.3%}",
            f"{each.scores.calibration_error:.3f}",
            duration(each.seconds),
            f"{study.speed(each):.2g}",
            duration(study.load_seconds[each.backend]),
        ]
        for each in procedures
    ]
    return Grid(header, rows)


def corpus_grid(study: Study) -> Grid:
    """Accuracy, with a row for each corpus and a column for each backend."""
    backends = list(dict.fromkeys(each.backend for each in study.procedures))
    cells = {
        (each.corpus, each.backend): f"{each.scores.accuracy:.1%}" for each in study.procedures
    }
    rows = [
        [str(corpus), *(cells.get((corpus, backend), "–") for backend in backends)]
        for corpus in dict.fromkeys(each.corpus for each in study.procedures)
    ]
    return Grid(["Corpus", *backends], rows)


def language_grid(procedures: Sequence[Procedure]) -> Grid:
    """Precision, recall and F1 in percent, for the main languages and `other`."""
    rows = []
    for code, group in procedures[0].scores.groups.items():
        cells = [each.scores.groups[code] for each in procedures]
        shown = [
            " ".join(f"{100 * value:5.1f}" for value in (cell.precision, cell.recall, cell.f1))
            if cell.supported
            else "not supported"
            for cell in cells
        ]
        rows.append([code, f"{group.texts:,}", *shown])
    return Grid(["Language", "Rows", *(each.name for each in procedures)], rows)


def caveats(study: Study) -> list[str]:
    """A line for each backend that lacks some of the sample's languages, and for each failure."""
    lines = []
    for each in study.best_of_each_backend():
        if codes := each.scores.unsupported:
            rows = sum(each.scores.languages[code].texts for code in codes)
            more = len(codes) - _MOST_CODES_LISTED
            listed = ", ".join(codes[:_MOST_CODES_LISTED]) + f" and {more} more" * (more > 0)
            lines.append(f"{each.backend} lacks {listed}: {rows:,} rows, counted as misses.")
    return [*lines, *(f"{name} failed: {error}" for name, error in study.failures.items())]


def _confusions(procedure: Procedure) -> str:
    wrong = [pair for pair in procedure.scores.confusions if pair.gold != pair.answer]
    listed = [f"{pair.gold} as {pair.answer} ({pair.texts})" for pair in wrong[:_CONFUSIONS_LISTED]]
    return f"{procedure.name}: {', '.join(listed) or 'none'}"


def study_text(study: Study) -> str:
    parts = []
    if best := study.best_of_each_backend():
        parts += [
            study.recommendation,
            overall_grid(study, study.ranked()).text(),
            "FPR: false-positive rate. ECE: calibration error. Speed: 1 is the fastest.",
            "Precision, recall and F1, in percent:\n" + language_grid(best).text(),
            "\n  ".join(["Commonest confusions:", *map(_confusions, best)]),
        ]
    return _printable("\n\n".join(filter(None, [*parts, "\n".join(caveats(study))])))


def estimate_grid(estimates: Iterable[Estimate]) -> Grid:
    rows = [
        [
            f"{each.gamma:g}",
            f"{each.beta:g}",
            each.procedure,
            f"{each.map:.4f}",
            f"{each.low:.4f} to {each.high:.4f}",
            f"{each.win_ratio:.1%}",
        ]
        for each in estimates
    ]
    return Grid(["γ", "β", "Procedure", "MAP", "95% interval", "Win ratio"], rows, 3)


def simulation_method(simulation: Simulation) -> str:
    method = (
        f"{simulation.draws:,} draws of {simulation.database}, with seed {simulation.seed}. "
        "β is the weight of recall and γ that of speed, against precision."
    )
    if simulation.coverage < 1:
        method += (
            f" The sample has rows for the languages of "
            f"{simulation.coverage:.1%} of the database. The rest is left out."
        )
    return method


def simulation_text(simulation: Simulation) -> str:
    table = "The highest score at each β and γ:\n" + estimate_grid(simulation.winners).text()
    return _printable(
        "\n\n".join([simulation_method(simulation), table, simulation.recommendation])
    )


def _printable(text: str) -> str:
    """Labels come from users' files, and must not steer the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "\ufffd" for each in text)
