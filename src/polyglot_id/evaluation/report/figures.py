"""The OpenAlex paper's four kinds of plot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import harmonic_mean
from typing import TYPE_CHECKING, Any

from polyglot_id.evaluation.report.plots import BESIDE, colour, legend, panel_rows, panels
from polyglot_id.evaluation.report.summaries import duration
from polyglot_id.evaluation.scores import OTHER
from polyglot_id.languages import language_name
from polyglot_id.records import CORPORA, PAPER_CORPORA
from polyglot_id.records.columns import METADATA_GROUPS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from polyglot_id.evaluation.simulation.estimates import Estimate, Simulation
    from polyglot_id.evaluation.study import Procedure, Study

_MARKERS = dict(zip((None, *CORPORA), "o*os^Dv<>pXPh", strict=True))
_PANELS_ACROSS = 4
_WIDTH = 10.5


def _dot(backend_number: int, corpus: str | None) -> dict[str, Any]:
    marker = _MARKERS.get(corpus, "o")
    size = 12 if marker == "*" else 6.5
    return {"color": colour(backend_number), "marker": marker, "markersize": size, "linestyle": ""}


def _add_key(figure: Figure, backends: Sequence[str], corpora: set[str | None]) -> None:
    """Colours stand for backends, and shapes for corpora."""
    key = {name: {"color": colour(number), "linewidth": 5} for number, name in enumerate(backends)}
    shapes = {name: _dot(0, name) | {"color": "grey"} for name in CORPORA if name in corpora}
    legend(figure, [*key.items(), *shapes.items()])


def _rank(procedure: Procedure) -> int:
    """Lower for a simpler corpus, and lowest for titles."""
    return len("".join(PAPER_CORPORA.get(procedure.corpus or "T", PAPER_CORPORA["Greedy"])))


def _by_backend(study: Study) -> dict[str, list[Procedure]]:
    return {name: list(run) for name, run in groupby(study.procedures, lambda each: each.backend)}


def metadata(study: Study) -> Figure:
    """Which fields the records of each language have (the paper's Figure 1)."""
    groups = study.procedures[0].scores.groups
    languages = [code if code in groups else OTHER for code in study.gold]
    counts = Counter(zip(languages, study.groups or (), strict=True))
    figure, (axes,) = panels(width=8.5, height=1 + 0.27 * len(groups))
    names = [f"{language_name(code)} ({each.texts:,})" for code, each in groups.items()]
    left = [0.0] * len(groups)
    for number, group in enumerate(METADATA_GROUPS):
        shares = [100 * counts[code, group] / each.texts for code, each in groups.items()]
        axes.barh(names, shares, left=left, color=colour(number), label=group.replace("_", " + "))
        left = [before + share for before, share in zip(left, shares, strict=True)]
    axes.invert_yaxis()
    axes.set(xlabel="Percent of records", xlim=(0, 100))
    figure.legend(**BESIDE)
    return figure


def precision_and_recall(study: Study) -> Figure:
    """For each language, every backend's most precise and most complete procedure."""
    codes = list(study.procedures[0].scores.groups)
    width = min(_WIDTH, 3 + 3 * len(codes))
    figure, grid = panel_rows(len(codes), _PANELS_ACROSS, width=width, row_height=2.3)
    shown = set()
    for code, axes in zip(codes, grid, strict=True):
        points = {
            each.name: (group.precision, group.recall)
            for each in study.procedures
            if (group := each.scores.groups[code]).supported
        }
        for number, procedures in enumerate(_by_backend(study).values()):
            able = [each for each in procedures if each.name in points]
            # The most precise, then the most complete. Ties go to the other, then to simplicity.
            for order in (1, -1) if able else ():
                best = max(able, key=lambda each: (points[each.name][::order], -_rank(each)))
                axes.plot(*points[best.name], **_dot(number, best.corpus), alpha=0.8)
                shown.add(best.corpus)
        for line, values in zip(
            (axes.axvline, axes.axhline), zip(*points.values(), strict=True), strict=False
        ):
            if positive := [value for value in values if value]:
                line(harmonic_mean(positive), color="grey", linestyle="--", linewidth=0.8)
        axes.set_title(language_name(code), fontsize=10)
        axes.margins(0.1)
        axes.locator_params(nbins=4)
        axes.tick_params(labelsize=8)
        # Neither measure passes 1, whatever margin the axes would add.
        for get, limit in ((axes.get_xlim, axes.set_xlim), (axes.get_ylim, axes.set_ylim)):
            low, high = get()
            limit(low, min(high, 1 + (1 - low) * 0.08))
    figure.supxlabel("Precision", fontsize=10)
    figure.supylabel("Recall", fontsize=10)
    _add_key(figure, list(_by_backend(study)), shown)
    return figure


def times(study: Study) -> Figure:
    """Each backend's time on each corpus, as a multiple of the fastest."""
    backends = _by_backend(study)
    corpora = {each.corpus for each in study.procedures}
    figure, (axes,) = panels(
        width=_WIDTH, height=max(1.2 + 0.4 * len(backends), 0.28 * len(corpora))
    )
    names = []
    for number, (backend, procedures) in enumerate(backends.items()):
        multiples = [1 / study.speed(each) for each in procedures]
        axes.hlines(number, min(multiples), max(multiples), color=colour(number), linewidth=1)
        for each, multiple in zip(procedures, multiples, strict=True):
            axes.plot(multiple, number, **_dot(number, each.corpus), alpha=0.8)
        extremes = sorted({pick(each.seconds for each in procedures) for pick in (min, max)})
        names.append(f"{backend} ({' to '.join(map(duration, extremes))})")
    axes.set_yticks(range(len(names)), names)
    axes.set(
        xscale="log", xlabel="Time, as a multiple of the fastest", ylim=(len(names) - 0.5, -0.5)
    )
    axes.set_xlim(0.8, max(axes.get_xlim()[1], 12))
    axes.xaxis.set_major_formatter("{x:,.0f}×")
    axes.xaxis.set_minor_formatter("")
    _add_key(figure, [], corpora)
    return figure


def simulated_scores(study: Study, simulation: Simulation) -> Figure:
    """Each backend's highest MAP score against β, with a panel for each γ."""
    lines: dict[str, list[Estimate]] = {}
    procedures = {each.name: each for each in study.procedures}
    for each in simulation.estimates:  # a cascade is no procedure of the study
        line = procedures[each.procedure].backend if each.procedure in procedures else "cascade"
        lines.setdefault(line, []).append(each)
    figure, grid = panel_rows(len(simulation.gammas), 2, width=_WIDTH, row_height=3)
    shown = set()
    for gamma, axes in zip(simulation.gammas, grid, strict=True):
        for number, estimates in enumerate(lines.values()):
            ordered = sorted(estimates, key=lambda each: each.map)
            best = {each.beta: each for each in ordered if each.gamma == gamma}
            curve = [best[beta] for beta in simulation.betas]
            axes.plot(simulation.betas, [each.map for each in curve], color=colour(number))
            lows, highs = [each.low for each in curve], [each.high for each in curve]
            axes.fill_between(simulation.betas, lows, highs, color=colour(number), alpha=0.1, lw=0)
            for each in curve:
                corpus = procedures[each.procedure].corpus if each.procedure in procedures else None
                axes.plot(each.beta, each.map, **_dot(number, corpus))
                shown.add(corpus)
        axes.set_title(f"γ = {gamma:g}" + ", speed does not count" * (not gamma), fontsize=10)
    figure.supxlabel("β, the weight of recall", fontsize=10)
    figure.supylabel("F score (MAP)", fontsize=10)
    _add_key(figure, list(lines), shown)
    return figure
