"""`polyglot-id detect`."""

from __future__ import annotations

import codecs
import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from io import BufferedIOBase
from typing import cast

import click
import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import Utf8Texts
from polyglot_id._core.keeping import for_each_row
from polyglot_id.cli.lines import line_batches
from polyglot_id.cli.options import detector_options
from polyglot_id.detector import Detector
from polyglot_id.languages import language_name
from polyglot_id.results import Detection, Detections, Label, Span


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
    batches: Iterable[list[str] | Utf8Texts] = [list(texts)]
    if texts in ((), ("-",)):
        errors = "ignore" if skip_invalid_bytes else "strict"
        batches = line_batches(cast(BufferedIOBase, sys.stdin.buffer), encoding, errors)
    elif file := next(filter(os.path.isfile, texts), None):
        click.echo(
            f"{file} is a file, but its name is taken as the text. For each of its lines, "
            f'run: polyglot-id detect < "{file}"',
            err=True,
        )
    if style == "tsv":
        leading = "line\tstart\tend\t" if spans else "line\t" if top else ""
        click.echo(f"{leading}language\tscript\tname\tconfidence")
    done = 0
    for batch in batches:
        if spans:
            shown = "".join(_several(map(detector.detect_spans, batch), "spans", style, done))
        elif top:
            ranked = (detector.rank(text, top) for text in batch)
            shown = "".join(_several(ranked, "candidates", style, done))
        else:
            shown = _lines(detector.detect_batch(batch), style)
        click.echo(shown, nl=False)
        done += len(batch)


@cache
def _opening(language: str, script: str | None, name: str, style: str) -> str:
    """An answer up to its confidence."""
    if style == "jsonl":
        fields = json.dumps({"language": language, "script": script, "name": name})
        return f'{fields[:-1]}, "confidence": '
    return f"{language}\t{script or ''}\t{name}\t" if style == "tsv" else f"{language} {name} "


@cache
def _label_opening(label: Label, style: str) -> str:
    return _opening(label.code, label.script, language_name(label.language), style)


@cache
def _closings(style: str) -> NDArray[np.object_]:
    """The rest of an answer, for each confidence from 0 to 1 that can be shown."""
    digits, end = 2 if style == "plain" else 4, "}" * (style == "jsonl")
    return np.array([f"{n / 10**digits:.{digits}f}{end}" for n in range(10**digits + 1)], object)


def _lines(found: Detections, style: str) -> str:
    """A line for each text. Joining ready-made parts is quicker than formatting each."""
    closings, parts = _closings(style), np.full((len(found), 3), "\n", object)
    parts[:, 0] = for_each_row(found, lambda label: _label_opening(label, style), object)
    parts[:, 1] = closings[np.rint(found.confidences * (len(closings) - 1)).astype(np.intp)]
    return "".join(parts.ravel().tolist())


def _several(
    answers: Iterable[Iterable[Detection | Span]], key: str, style: str, done: int
) -> Iterator[str]:
    """A line for each text or, in TSV, for each of its answers."""
    for number, parts in enumerate(answers, done + 1):
        shown = [_show(part, style) for part in parts]
        if style == "jsonl":
            yield f'{{"{key}": [{", ".join(shown)}]}}\n'
        elif style == "tsv":
            yield from (f"{number}\t{part}\n" for part in shown)
        else:
            yield ", ".join(shown) + "\n"


def _show(part: Detection | Span, style: str) -> str:
    closings = _closings(style)
    closing = closings[round(part.confidence * (len(closings) - 1))]
    line = f"{_opening(part.language, part.script, part.name, style)}{closing}"
    if isinstance(part, Detection):
        return line
    if style == "jsonl":
        return f'{{"start": {part.start}, "end": {part.end}, {line[1:]}'
    return (
        f"{part.start}\t{part.end}\t{line}" if style == "tsv" else f"{part.start}-{part.end} {line}"
    )
