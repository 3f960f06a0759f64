"""The options that build a detector, shared by the commands."""

from __future__ import annotations

import atexit
import functools
import gc
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from polyglot_id._core.codes import CODES
from polyglot_id.detector import Detector

# These may look like numbers: the tag 1.10 is not 1.1, nor is the commit 12e3456 infinity.
_NAME_OPTIONS = ("model", "revision", "filename")


def comma_separated(values: Iterable[str]) -> list[str]:
    """The items of an option that may be repeated, list several items, or both."""
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def key_values(pairs: Iterable[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. A value is JSON if it reads as such, and else a string."""
    parsed = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise click.UsageError(f"Expected KEY=VALUE, not {pair!r}.")
        try:
            value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        except ValueError:
            value = text
        is_name = key.rpartition(".")[2] in _NAME_OPTIONS and isinstance(value, int | float)
        parsed[key] = text if is_name else value
    return parsed


@contextmanager
def _loading() -> Iterator[None]:
    """Keep the collector off what the block loads: many objects, no garbage, 0.15 s to search."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        click.get_current_context().call_on_close(gc.unfreeze)  # a program may have called us
        atexit.register(gc.freeze)


def detector_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and call `command` with the `detector` that they describe."""

    @click.option("-b", "--backend", help="By default polyglot, or the one that --model is for.")
    @click.option("--model", help="A model's path or Hub repository.")
    @click.option(
        "-l", "--languages", multiple=True, metavar="CODES", help="Only these, as in en,de,fr."
    )
    @click.option("--prior", multiple=True, metavar="CODE=ODDS", help="Favour a language.")
    @click.option(
        "--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Below it, answer und."
    )
    @click.option(
        "--codes",
        type=click.Choice(CODES, case_sensitive=False),
        help="The form of the answers. Default: bcp47.",
    )
    @click.option("--option", multiple=True, metavar="KEY=VALUE", help="An option of the backend.")
    @functools.wraps(command)
    def with_detector(
        backend: str | None,
        model: str | None,
        languages: tuple[str, ...],
        prior: tuple[str, ...],
        min_confidence: float,
        codes: str | None,
        option: tuple[str, ...],
        **others: Any,
    ) -> None:
        options = key_values(option)
        for name in options.keys() & {"backend", "languages", "priors", "min_confidence", "codes"}:
            raise click.UsageError(
                f"{name} is no option of a backend. See --help for its own flag."
            )
        if model:
            options["model"] = model
        try:
            with _loading():
                detector = Detector(
                    backend,
                    languages=comma_separated(languages) if languages else None,
                    priors=key_values(comma_separated(prior)),
                    min_confidence=min_confidence,
                    codes=codes,
                    **options,
                )
        except (TypeError, ValueError) as error:
            raise click.UsageError(str(error)) from error
        command(detector=detector, **others)

    return with_detector
