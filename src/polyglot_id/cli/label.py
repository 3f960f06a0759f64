"""`polyglot-id label`."""

from __future__ import annotations

import json
import signal
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from polyglot_id._core.thresholds import Thresholds
from polyglot_id.cli.options import comma_separated, detector_options, key_values
from polyglot_id.cli.reading import reading_options
from polyglot_id.detector import Detector
from polyglot_id.languages import language_name
from polyglot_id.records import DEFAULT_CORPUS

if TYPE_CHECKING:
    from polyglot_id.labelling import Summary
    from polyglot_id.tables import ReadOptions

_MOST_NOTES = 10


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", required=True, help="A file, a folder, or - for standard output.")
@click.option("-c", "--column", help="As in body or meta.text. Default: text, sentence...")
@click.option("--keep", multiple=True, metavar="CODES", help="Write only these, as in en,zh-Hant.")
@click.option("--split", is_flag=True, help="Write a folder for each language.")
@click.option("--documents", is_flag=True, help="Write a row for each HTML, Markdown or text file.")
@click.option("--text/--no-text", default=None, help="Of pages. Default: only from archives.")
@click.option("--script", is_flag=True, help="Add the column language_script.")
@click.option("--shares", is_flag=True, help="Add each language's share of the text.")
@click.option(
    "--threshold", multiple=True, metavar="CODE=MIN", help="A language's least confidence."
)
@click.option("--thresholds", type=click.File("rb"), help='A JSON file such as {"de": 0.9}.')
@click.option("--output-format", metavar="FORMAT", help="Default: by suffix, or as the input.")
@click.option("--output-column", metavar="NAME", help="The new column. Default: language.")
@click.option("--overwrite-column", is_flag=True, help="Replace a column of that name.")
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@click.option("--rejects", metavar="FILE", help="Set malformed rows aside here, and go on.")
@click.option("--records", is_flag=True, help="Rows are scholarly records or OpenAlex works.")
@click.option("--corpus", help=f"How to use a record's fields. Default: {DEFAULT_CORPUS}.")
@click.option("--title-column", metavar="NAME")
@click.option("--abstract-column", metavar="NAME")
@click.option("--journal-column", metavar="NAME")
@click.option("-j", "--cores", type=click.IntRange(1), help="Default: all.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the files over a Dask cluster.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no counts.")
@reading_options
@detector_options
def command(
    inputs: tuple[str, ...],
    output: str,
    column: str | None,
    keep: tuple[str, ...],
    documents: bool,
    threshold: tuple[str, ...],
    thresholds: BinaryIO | None,
    records: bool,
    corpus: str | None,
    overwrite: bool,
    rejects: str | None,
    cores: int | None,
    scheduler: str | None,
    quiet: bool,
    reading: ReadOptions,
    detector: Detector,
    **settings: Any,
) -> None:
    """Add the columns language and language_confidence to files.

    An INPUT is a file, a folder, a pattern, or - for standard input. Formats are text lines,
    CSV, TSV, JSON, Parquet, xlsx, WARC and WET, with gzip or zstd. An HTML or Markdown file is one
    row. An output folder gets a file for each input, and a second run skips the finished ones.
    """
    from polyglot_id.labelling import RecordLabeller, Settings, TextLabeller, label_files
    from polyglot_id.tables import find_format

    fields = {name: settings.pop(f"{name}_column") for name in ("title", "abstract", "journal")}
    if records and column:
        raise click.UsageError("With --records, name columns with --title-column and its like.")
    if not records and (corpus or any(fields.values())):
        raise click.UsageError("--corpus and the columns of a record's fields need --records.")
    if keep and not comma_separated(keep):
        raise click.UsageError("--keep names no language.")
    reading = replace(reading, documents=documents)
    settings["thresholds"] = _thresholds(thresholds, threshold, detector)
    if inputs == ("-",) and not (reading.format or records or documents):
        written = find_format(output, settings["output_format"])
        if written and column:  # so it is a table, and likeliest of the output's kind
            reading = replace(reading, default_format=written.kind)
        elif written and written.kind != "txt":
            click.echo("Reading text lines. For a table, pass --input-format.", err=True)
    labeller = RecordLabeller(corpus or DEFAULT_CORPUS, fields) if records else TextLabeller(column)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so as to clean up
    summary = label_files(
        inputs,
        output,
        detector,
        Settings(labeller, reading, keep=comma_separated(keep) or None, **settings),
        rejects=rejects,
        overwrite=overwrite,
        cores=cores,
        scheduler=scheduler,
        progress=not quiet,
    )
    for line in _notes(summary, rejects) + ([] if quiet else _counts(summary)):
        click.echo(line, err=True)


def _thresholds(
    file: BinaryIO | None, pairs: tuple[str, ...], detector: Detector
) -> dict[str, float]:
    """The pairs overrule the file."""
    try:
        stored = dict(Thresholds(json.load(file) if file else {}, 0.0, detector))
    except (TypeError, ValueError) as error:
        raise click.BadParameter(
            f'{str(error).rstrip(".")}. It holds JSON such as {{"de": 0.9}}.',
            param_hint="--thresholds",
        ) from error
    try:
        stored.update(Thresholds(key_values(comma_separated(pairs)), 0.0, detector))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--threshold") from error
    return stored


def _notes(summary: Summary, rejects: str | None) -> list[str]:
    notes = summary.notes[:_MOST_NOTES]
    if len(summary.notes) > _MOST_NOTES:
        notes.append(f"... and {len(summary.notes) - _MOST_NOTES:,} more such notes")
    if summary.blank:
        notes.append(f"Left out {summary.blank:,} blank row(s).")
    if summary.rejected:
        notes.append(
            f"Set {summary.rejected:,} malformed row(s) aside{f' in {rejects}' if rejects else ''}."
        )
    if summary.damaged_fields:
        notes.append(
            f"Treated {summary.damaged_fields:,} abstract(s) or source(s) as missing, "
            "as their JSON is cut short or broken."
        )
    if summary.guarded_cells:
        notes.append(
            f"Put a ' before {summary.guarded_cells:,} cell(s) that a spreadsheet would run as a "
            "formula. Parquet, JSON Lines and xlsx keep such text as it is."
        )
    return notes


def _counts(summary: Summary) -> list[str]:
    total = summary.languages.total()
    ranked = sorted(summary.languages.items(), key=lambda item: (-item[1], item[0]))
    lines = [
        f"{code:<4} {language_name(code):<28} {count:>13,} {count / total:>7.1%}"
        for code, count in ranked
    ]
    earlier = f", {summary.skipped_files:,} finished earlier" if summary.skipped_files else ""
    files = f"{summary.files:,} file(s){earlier}"
    return [*lines, f"Labelled {total:,} row(s) in {files}; wrote {summary.written:,}."]
