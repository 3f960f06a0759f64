"""`polyglot-id evaluate`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from polyglot_id._core.registry import DEFAULT_BACKEND
from polyglot_id.cli.options import comma_separated, key_values
from polyglot_id.cli.outputs import OUTPUT, check_outputs
from polyglot_id.cli.reading import reading_options
from polyglot_id.detector import Detector

if TYPE_CHECKING:
    from polyglot_id.tables import ReadOptions


@click.command()
@click.argument("data")
@click.option(
    "-b",
    "--backend",
    "backends",
    multiple=True,
    default=[DEFAULT_BACKEND],
    metavar="[NAME=]BACKEND",
    help="A backend to measure; repeat it. NAME tells two of one kind apart.",
)
@click.option(
    "--option",
    "options",
    multiple=True,
    metavar="[NAME.]KEY=VALUE",
    help="An option of one backend, as in fasttext.model=lid.176.ftz, or of all.",
)
@click.option("-l", "--languages", multiple=True, metavar="CODES", help="Allow only these answers.")
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    help="How to read records: weighted (the default), T, Greedy..., paper (its 11) or all.",
)
@click.option("--text-column")
@click.option("--label-column")
@click.option("--title-column")
@click.option("--abstract-column")
@click.option("--journal-column")
@click.option(
    "--main",
    type=click.IntRange(1),
    default=11,
    show_default=True,
    help='How many of the most frequent languages stay out of "other".',
)
@click.option("--json", "json_path", type=OUTPUT, help="Save every figure, for `simulate` too.")
@click.option("--html", "html_path", type=OUTPUT, help="Save a report with plots.")
@reading_options
def command(
    data: str,
    backends: tuple[str, ...],
    options: tuple[str, ...],
    languages: tuple[str, ...],
    corpora: tuple[str, ...],
    json_path: Path | None,
    html_path: Path | None,
    reading: ReadOptions,
    **arguments: Any,
) -> None:
    """Compare detectors on DATA: labelled texts, or labelled records (see --corpus).

    If a backend fails, the others' results are kept and the exit status is 1.
    """
    # Importing the report finds a missing extra now, rather than after the work.
    from polyglot_id.evaluation import evaluate
    from polyglot_id.evaluation.report import page  # noqa: F401

    check_outputs([json_path, html_path], [data])
    study = evaluate(
        data,
        _builders(comma_separated(backends), key_values(options), comma_separated(languages)),
        corpora=comma_separated(corpora) or None,
        columns={key: arguments.pop(f"{key}_column") for key in ("title", "abstract", "journal")},
        options=reading,
        save=json_path,
        progress=True,
        **arguments,
    )
    click.echo(str(study))
    if html_path and study.procedures:
        study.save_html(html_path)
    if study.failures:
        raise click.ClickException(f"These did not finish: {', '.join(study.failures)}.")


def _builders(
    specifications: list[str], options: dict[str, Any], languages: list[str]
) -> dict[str, Callable[[], Detector]]:
    backends = {}
    for specification in dict.fromkeys(specifications):
        name, _, backend = specification.partition("=")
        if name in backends:
            raise click.UsageError(f"Two backends are named {name!r}. Give each its own NAME.")
        backends[name] = backend or name
    settings: dict[str, dict[str, Any]] = {
        name: {"languages": languages or None} for name in backends
    }
    for key, value in sorted(options.items(), key=lambda option: "." in option[0]):
        name, _, option = key.rpartition(".")
        if name and name not in backends:
            raise click.UsageError(f"--option {key} names none of: {', '.join(backends)}.")
        for each in [name] if name else backends:
            settings[each][option] = value
    return {name: partial(Detector, backends[name], **settings[name]) for name in backends}
