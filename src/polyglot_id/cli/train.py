"""`polyglot-id train`."""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from polyglot_id.cli.options import comma_separated, key_values
from polyglot_id.cli.reading import reading_options
from polyglot_id.errors import PolyglotError

if TYPE_CHECKING:
    from polyglot_id.tables import ReadOptions


def _shares(_: click.Context, __: click.Parameter, value: str) -> list[float]:
    return [click.FLOAT(share) for share in value.replace("/", ",").split(",")]


@click.command()
@click.argument("backend")
@click.argument("data")
@click.option("-o", "--output", required=True, type=Path, metavar="MODEL", help="A folder.")
@click.option("--base", metavar="MODEL", help="Learn on top of this model, such as polyglot.")
@click.option("--text-column", metavar="NAME", help="If it is not text, sentence or the like.")
@click.option("--label-column", metavar="NAME", help="If it is not language, label or the like.")
@click.option("-l", "--languages", multiple=True, metavar="CODES", help="Only these, as in en,de.")
@click.option("--max-per-label", type=int, help="Use at most this many texts of each label.")
@click.option(
    "--split",
    default="70,15,15",
    show_default=True,
    callback=_shares,
    help="The shares for training, validation and testing.",
)
@click.option("--seed", default=0, show_default=True)
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or mps.")
@click.option("--epochs", type=int, help="The most epochs of charcnn or bilstm.  [default: 20]")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A model setting.")
@click.option("--restart", is_flag=True, help="Discard an interrupted run instead of resuming it.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress bars.")
@reading_options
def command(
    languages: tuple[str, ...],
    epochs: int | None,
    settings: tuple[str, ...],
    quiet: bool,
    reading: ReadOptions,
    **arguments: Any,
) -> None:
    """Train a model on labelled text.

    BACKEND is polyglot, charcnn, bilstm or naive-bayes. DATA is a CSV, TSV, JSON Lines, Parquet
    or fastText file, a folder of files, a corpus, or a Hub data set (owner/name).
    With --languages, all but polyglot learn to answer und for DATA's other languages.
    With `--base polyglot`, the default model learns new languages and your own words.
    Repeat the command to resume an interrupted run.
    """
    from polyglot_id.training import train

    given: dict[str, Any] = key_values(settings) | ({} if epochs is None else {"epochs": epochs})
    for name in given.keys() & inspect.signature(train).parameters.keys():
        raise click.UsageError(f"{name} is no setting of a model. See --help for its own option.")
    try:
        run = train(
            languages=comma_separated(languages) or None,
            progress=not quiet,
            reading=reading,
            **arguments,
            **given,
        )
    except PolyglotError:
        raise
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    click.echo(f"Saved a {run.backend} model of {len(run.languages)} languages in {run.model}")
    if run.scores:
        click.echo(f"Accuracy: {run.scores.accuracy:.2%} of {run.scores.texts:,} test texts")
        click.echo(f"Macro F1: {run.scores.macro_f1:.2%}")
    if run.others_refused is not None:
        click.echo(f"Other languages: {run.others_refused:.1%} of their test texts are und")
    if run.extension:
        click.echo(f"Accuracy before: {run.extension.scores.accuracy:.2%}")
        for language, lookalikes in run.extension.lookalikes().items():
            click.echo(f"New language: {language}, which was taken for {lookalikes}")
    for name, value in run.costs().items():
        click.echo(f"{name}: {value}")
    if run.scores:
        click.echo(f"Report: {run.model / 'report.html'}")
