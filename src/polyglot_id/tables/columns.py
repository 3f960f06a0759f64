"""Find a column by its name."""

from __future__ import annotations

from collections.abc import Sequence

from polyglot_id.errors import UnknownNameError

TEXT_COLUMNS = ("text", "sentence", "content", "body", "message", "comment", "review", "query")
"""The names that a column of text usually has, likeliest first."""

_MOST_LISTED = 20


def fold(name: str) -> str:
    return name.strip().casefold()


def matching(names: Sequence[str], wanted: str) -> list[str]:
    """That very name, or else those that differ from it in letter case."""
    return [wanted] if wanted in names else [name for name in names if fold(name) == fold(wanted)]


def find_column(
    names: Sequence[str],
    wanted: str | None,
    usual: Sequence[str] = TEXT_COLUMNS,
    option: str = "--column",
    *,
    may_be_data: bool = True,
) -> str:
    """The column named `wanted`, in any letter case, or else the first with a `usual` name.

    `may_be_data` says that the names came from a first row, which may not be a header.
    """
    for name in usual if wanted is None else [wanted]:
        matches = matching(names, name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise UnknownNameError(
                f"The columns {listed(matches)} differ only in case or "
                f"spacing. Name one exactly with {option}."
            )
    problem = "No column has a usual name" if wanted is None else f"There is no column {wanted!r}"
    fix = f"Name one with {option}" + ", or pass --no-header if the first row is data" * may_be_data
    raise UnknownNameError(f"{problem}. The columns are {listed(names)}. {fix}.")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED])
    return shown + ", ..." * (len(names) > _MOST_LISTED) or "none"
