"""The errors that the package raises. Each message names a cause and a fix."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral

_MOST_CHOICES_LISTED = 30


class PolyglotError(Exception):
    """Base of the package's errors. The command line prints these without a traceback."""


class UnknownNameError(PolyglotError, ValueError):
    """A backend, language, option or column that does not exist."""


class ModelError(PolyglotError, ValueError):
    """A model that is missing, damaged or in a format that this release can't read."""


class DataError(PolyglotError, ValueError):
    """A file or data set that can't be used as it is."""


class BackendError(PolyglotError, RuntimeError):
    """A backend failed, or broke the backend contract."""


class MissingExtraError(PolyglotError, ImportError):
    """A feature needs a package that is not installed."""


def unknown_name(kind: str, name: object, choices: Iterable[str]) -> UnknownNameError:
    """An error that offers the near matches to `name`, or all the choices if they are few."""
    from difflib import get_close_matches  # slow to import

    by_lower = {choice.lower(): choice for choice in sorted(choices)}
    message = f"Unknown {kind} {name!r}."
    if near := get_close_matches(str(name).lower(), by_lower, n=4):
        message += f" Did you mean {' or '.join(repr(by_lower[match]) for match in near)}?"
    elif 0 < len(by_lower) <= _MOST_CHOICES_LISTED:
        message += f" Choose from: {', '.join(by_lower.values())}."
    return UnknownNameError(message)


def install_command(extra: str) -> str:
    """The command that installs one of the package's extras."""
    return f'pip install "polyglot-id[{extra}]"'


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that gives the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs the module {error.name!r}. Install it with: {install_command(extra)}"
        ) from error


def whole_number(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """The argument called `name` as an int, checked to be in range."""
    if isinstance(value, Integral) and least <= (number := int(value)) <= (most or number):
        return number
    limit = "up" if most is None else f"to {most:,}"
    raise ValueError(f"{name} must be a whole number from {least:,} {limit}, not {value!r}.")
