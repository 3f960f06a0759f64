"""Plots that any report can use. They need no display and leave pyplot's state alone."""

from __future__ import annotations

import base64
import io
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from polyglot_id.errors import needs_extra
from polyglot_id.evaluation.report.html import pieces
from polyglot_id.evaluation.scores import Scores

with needs_extra("evaluate"):
    import matplotlib
    from markupsafe import Markup
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.text import Text
    from matplotlib.ticker import MaxNLocator, PercentFormatter

# Okabe and Ito's palette, which colour-blind readers can tell apart, with three more.
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #882255 #999933 #888888"
BESIDE: dict[str, Any] = {"loc": "outside right upper", "frameon": False}
_SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "polyglot-id"}


def colour(number: int) -> str:
    """The colour of a plot's line or bar, by its number from 0."""
    colours = _COLOURS.split()
    return colours[number % len(colours)]


def panels(
    rows: int = 1, columns: int = 1, *, width: float = 7.5, height: float = 3.6
) -> tuple[Figure, list[Axes]]:
    """A figure of that size in inches, and its panels in reading order."""
    figure = Figure(figsize=(width, height), layout="constrained")
    grid: list[Axes] = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in grid:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_axisbelow(True)
    return figure, grid


def panel_rows(
    count: int, across: int, *, width: float, row_height: float
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, in rows of up to `across`."""
    down = math.ceil(count / across)
    figure, grid = panels(down, min(count, across), width=width, height=0.6 + row_height * down)
    for axes in grid[count:]:
        axes.set_visible(False)
    return figure, grid[:count]


def legend(figure: Figure, entries: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
    """A key beside the figure, from names and the styles of their lines."""
    if entries:
        lines = [Line2D([], [], **style) for _, style in entries]
        figure.legend(lines, [name for name, _ in entries], **BESIDE)


def svg(figure: Figure) -> bytes:
    """The figure as an SVG file, the same bytes for the same figure."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a "$" in a user's label is no formula
    file = io.BytesIO()
    with matplotlib.rc_context(_SVG_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


def embed(figure: Figure, caption: str) -> Markup:
    """The figure as a piece of a page."""
    return Markup(pieces.figure(base64.b64encode(svg(figure)).decode(), caption))


def curves(series: Mapping[str, Sequence[float]], x_label: str, y_label: str) -> Figure:
    """A line for each series over the steps 1, 2, 3 and so on, such as loss by epoch."""
    figure, (axes,) = panels()
    for number, (name, values) in enumerate(series.items()):
        axes.plot(range(1, len(values) + 1), values, "o-", color=colour(number), label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel=x_label, ylabel=y_label)
    figure.legend(**BESIDE)
    return figure


def accuracy_by_length(scores: Mapping[str, Scores]) -> Figure:
    """A line for each named set of scores."""
    figure, (axes,) = panels()
    names = {band.shortest: band.name for each in scores.values() for band in each.by_length}
    order = sorted(names)
    for number, (name, each) in enumerate(scores.items()):
        places = [order.index(band.shortest) for band in each.by_length]
        accuracies = [band.accuracy for band in each.by_length]
        axes.plot(places, accuracies, "o-", color=colour(number), label=name)
    axes.set_xticks(range(len(order)), [names[shortest] for shortest in order], fontsize=9)
    axes.set(xlabel="Characters", ylabel="Accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(**BESIDE)
    return figure


def calibration(scores: Mapping[str, Scores]) -> Figure:
    """Accuracy against stated confidence. A dot's area grows with its share of the texts."""
    figure, (axes,) = panels()
    axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1)
    for number, (name, each) in enumerate(scores.items()):
        stated = [part.confidence for part in each.calibration]
        accuracies = [part.accuracy for part in each.calibration]
        areas = [8 + 150 * part.texts / each.texts for part in each.calibration]
        axes.plot(stated, accuracies, color=colour(number), linewidth=1, label=name)
        axes.scatter(stated, accuracies, areas, color=colour(number), alpha=0.7)
    axes.set(xlabel="Stated confidence", ylabel="Accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(**BESIDE)
    return figure
