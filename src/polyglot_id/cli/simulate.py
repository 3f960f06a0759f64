"""`polyglot-id simulate`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from polyglot_id.cli.options import comma_separated
from polyglot_id.cli.outputs import OUTPUT, check_outputs


def _numbers(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
    return [click.FLOAT(value, option, context) for value in comma_separated(values)] or None


@click.command()
@click.argument("study_path", metavar="STUDY", type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--counts",
    metavar="FILE|openalex|sample",
    help="The database's works by language. Default: openalex for records, sample for texts.",
)
@click.option(
    "--beta",
    "betas",
    multiple=True,
    callback=_numbers,
    metavar="NUMBERS",
    help="Weights of recall, against precision. Default: 0.5 to 2, in steps of 0.25.",
)
@click.option(
    "--gamma",
    "gammas",
    multiple=True,
    callback=_numbers,
    metavar="NUMBERS",
    help="Weights of speed, against precision. Default: 0,0.5,1,2.",
)
@click.option("--draws", type=int, help="Default: 100,000.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--only", multiple=True, metavar="PATTERNS", help="Compare only these, as in 'cld2,*/T'."
)
@click.option(
    "--cascade",
    nargs=2,
    metavar="FIRST SECOND",
    help="Choose the confidence below which FIRST hands a text to SECOND.",
)
@click.option("--json", "json_path", type=OUTPUT, help="Save every procedure's estimates.")
@click.option("--html", "html_path", type=OUTPUT, help="Save the study's report, with this in it.")
def command(
    study_path: str,
    counts: str | None,
    only: tuple[str, ...],
    cascade: tuple[str, str] | None,
    json_path: Path | None,
    html_path: Path | None,
    **settings: Any,
) -> None:
    """Recommend a procedure for a whole database, from the STUDY that `evaluate --json` saved."""
    from polyglot_id.evaluation import Study, simulate, simulate_cascade

    check_outputs([json_path, html_path], [study_path, *filter(None, [counts])])
    settings = {name: value for name, value in settings.items() if value is not None}
    study = Study.load(study_path)
    if only:
        study = study.only(comma_separated(only))
    if cascade:
        simulation = simulate_cascade(study, *cascade, counts, **settings)
    else:
        simulation = simulate(study, counts, **settings)
    if json_path:
        simulation.save_json(json_path)
    if html_path:
        study.save_html(html_path, simulation)
    click.echo(str(simulation))
