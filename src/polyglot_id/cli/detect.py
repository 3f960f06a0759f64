"""`polyglot-id detect`."""

from __future__ import annotations

import codecs
import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from io import BufferedIOBase
from typing import cast

import click

from polyglot_id.cli.lines import line_batches
from polyglot_id.cli.options import detector_options
from polyglot_id.detector import Detector
from polyglot_id.languages import language_name
from polyglot_id.results import Detection, Span


def _known_encoding(_: click.Context, __: click.Parameter, encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError as error:
        raise click.BadParameter(f"{encoding!r} is not a text encoding, as utf-8 is.") from error


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@detector_options
@click.option(
    "-f",
    "--format",
    "style",
    type=click.Choice(["plain", "tsv", "jsonl"], case_sensitive=False),
    default="plain",
    show_default=True,
)
@click.option("-k", "--top", type=click.IntRange(1), help="Give this many candidates.")
@click.option("--spans", is_flag=True, help="Give the stretches of each language.")
@click.option("--encoding", default="utf-8", callback=_known_encoding, help="Of standard input.")
@click.option("--skip-invalid-bytes", is_flag=True, help="Rather than stop at them.")
def command(
    texts: tuple[str, ...],
    detector: Detector,
    style: str,
    top: int | None,
    spans: bool,
    encoding: str,
    skip_invalid_bytes: bool,
) -> None:
    """Tell the language of each TEXT or, without any, of each line of standard input."""
    if spans and top:
        raise click.UsageError("Pass --spans or --top, not both.")
    batches: Iterable[list[str]] = [list(texts)]
    if texts in ((), ("-",)):
        errors = "ignore" if skip_invalid_bytes else "strict"
        batches = line_batches(cast(BufferedIOBase, sys.stdin.buffer), encoding, errors)
    if style == "tsv":
        leading = "line\tstart\tend\t" if spans else "line\t" if top else ""
        click.echo(f"{leading}language\tscript\tname\tconfidence")
    done = 0
    for batch in batches:
        if spans:
            lines = _several(map(detector.detect_spans, batch), "spans", style, done)
        elif top:
            lines = _several(
                (detector.rank(text, top) for text in batch), "candidates", style, done
            )
        else:
            found = detector.detect_batch(batch)
            columns = found.languages, found.scripts, found.confidences.tolist()
            lines = (
                _template(code, script, style) % sure
                for code, script, sure in zip(*columns, strict=True)
            )
        click.echo("".join([f"{line}\n" for line in lines]), nl=False)
        done += len(batch)


@cache
def _template(language: str, script: str | None, style: str) -> str:
    """An answer's line, with a `%` place for its confidence."""
    name = language_name(language)
    if style == "jsonl":
        fields = json.dumps({"language": language, "script": script, "name": name})
        return fields[:-1].replace("%", "%%") + ', "confidence": %.4f}'
    if style == "tsv":
        return f"{language}\t{script or ''}\t{name}\t".replace("%", "%%") + "%.4f"
    return f"{language} {name} ".replace("%", "%%") + "%.2f"


def _several(
    answers: Iterable[Iterable[Detection | Span]], key: str, style: str, done: int
) -> Iterator[str]:
    """A line for each text or, in TSV, for each of its answers."""
    for number, parts in enumerate(answers, done + 1):
        shown = [_show(part, style) for part in parts]
        if style == "jsonl":
            yield f'{{"{key}": [{", ".join(shown)}]}}'
        elif style == "tsv":
            yield from (f"{number}\t{part}" for part in shown)
        else:
            yield ", ".join(shown)


def _show(part: Detection | Span, style: str) -> str:
    line = _template(part.language, part.script, style) % part.confidence
    if isinstance(part, Detection):
        return line
    if style == "jsonl":
        return f'{{"start": {part.start}, "end": {part.end}, {line[1:]}'
    return (
        f"{part.start}\t{part.end}\t{line}" if style == "tsv" else f"{part.start}-{part.end} {line}"
    )
