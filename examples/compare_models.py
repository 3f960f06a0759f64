"""Rerun "Comparative Analysis of Neural Networks and Naive Bayes for Multilingual Text
Identification": train its models on one split, and write its two tables and four figures.

    python examples/compare_models.py papluca/language-identification -o comparison

It needs the extras `neural` and `train`. Repeat the command to resume an interrupted model.
"""

from __future__ import annotations

from pathlib import Path

import click
from tabulate import tabulate

from polyglot_id.cli.options import comma_separated, key_values
from polyglot_id.datasets import read_labelled
from polyglot_id.evaluation import Scores, html, plots, sections
from polyglot_id.training import TrainingRun, train

MEASURES = ["Accuracy", "Precision", "Recall", "F1"]
PAPER_SCORES = {
    "Paper's network": [0.9876, 0.9877, 0.9876, 0.9876],
    "Paper's Naive Bayes": [0.7680, 0.7590, 0.7680, 0.7390],
}
PAPER_COSTS = [
    ["Paper's network", "about 15 min", "2.8 MB", "2.5 ms", "GPU"],
    ["Paper's Naive Bayes", "under 1 min", "0.5 MB", "0.3 ms", "CPU"],
]


@click.command(help=__doc__)
@click.argument("data")
@click.option("-o", "--output", type=Path, required=True, help="A folder for models and the page.")
@click.option("-l", "--languages", multiple=True, help="Only these, as in en,de.")
@click.option("--max-per-label", type=int, help="Use at most this many texts of each label.")
@click.option("--set", "settings", multiple=True, help="KEY=VALUE, for both networks.")
def main(
    data: str,
    output: Path,
    languages: tuple[str, ...],
    max_per_label: int | None,
    settings: tuple[str, ...],
) -> None:
    labelled = read_labelled(data, languages=comma_separated(languages) or None)
    models = {
        "CharCNN": ("charcnn", "charcnn", key_values(settings)),
        "BiLSTM": ("bilstm", "bilstm", key_values(settings)),
        "Naive Bayes, characters": ("naive-bayes", "characters", {"longest_ngram": 1}),
        "Naive Bayes, 1- to 3-grams": ("naive-bayes", "ngrams", {}),
    }
    runs = {
        name: train(backend, labelled, output / folder, max_per_label=max_per_label, **options)
        for name, (backend, folder, options) in models.items()
    }
    scores = {name: run.scores for name, run in runs.items() if run.scores}
    measured = {
        name: [each.accuracy, each.macro_precision, each.macro_recall, each.macro_f1]
        for name, each in scores.items()
    }
    tables = {
        "Table 1. Performance": (
            ["Model", *MEASURES],
            [[name, *map("{:.2%}".format, row)] for name, row in (measured | PAPER_SCORES).items()],
        ),
        "Table 2. Cost": (
            ["Model", "Training time", "Model size", "Time per text", "Device"],
            [[name, *run.costs().values(), run.fit.device.upper()] for name, run in runs.items()]
            + PAPER_COSTS,
        ),
    }
    for title, (header, rows) in tables.items():
        click.echo(f"\n{title}\n{tabulate(rows, header)}")
    page = html.page(
        "Neural networks and Naive Bayes compared",
        html.paragraph("The paper's rows are as it prints them, for its own data and hardware."),
        *(html.section(title, html.table(*table)) for title, table in tables.items()),
        html.section("F1 by language", f1_table(scores)),
        *figures(runs, scores, measured),
    )
    (output / "comparison.html").write_text(page, "utf-8")
    click.echo(f"\nFigures: {output / 'comparison.html'}")


def f1_table(scores: dict[str, Scores]) -> str:
    codes = sorted(next(iter(scores.values())).languages)
    rows = [[code, *(f"{s.languages[code].f1:.1%}" for s in scores.values())] for code in codes]
    return html.table(["Language", *scores], rows)


def figures(
    runs: dict[str, TrainingRun], scores: dict[str, Scores], measured: dict[str, list[float]]
) -> list[str]:
    networks = [name for name, run in runs.items() if run.fit.history]

    def matrices(names: list[str]) -> list[str]:
        return [html.section(n, sections.confusion_matrix(scores[n]), level=3) for n in names]

    curves = [
        plots.embed(plots.curves(runs[name].curves(measure.lower()), "Epoch", measure), name)
        for name in networks
        for measure in ("Loss", "Accuracy")
    ]
    bars, (axes,) = plots.panels(width=9)
    for number, (name, row) in enumerate(measured.items()):
        places = [column + (number - 1.5) * 0.2 for column in range(len(row))]
        drawn = axes.bar(
            places, [100 * v for v in row], 0.2, color=plots.colour(number), label=name
        )
        axes.bar_label(drawn, fmt="%.1f", fontsize=7)
    axes.set(xticks=range(len(MEASURES)), xticklabels=MEASURES, ylabel="Per cent")
    bars.legend(loc="outside right upper", frameon=False)
    others = [name for name in runs if name not in networks]
    return [
        html.section("Figure 1. The networks' confusions", *matrices(networks)),
        html.section("Figure 2. Naive Bayes's confusions", *matrices(others)),
        html.section("Figure 3. Training and validation", *curves),
        html.section("Figure 4. The models side by side", plots.embed(bars, "On the test part")),
    ]


if __name__ == "__main__":
    main()
