"""Find a column by its name."""

from __future__ import annotations

from collections.abc import Sequence

from polyglot_id.errors import UnknownNameError

TEXT_COLUMNS = ("text", "sentence", "content", "body", "message", "comment", "review", "query")
"""The names that a column of text usually has, likeliest first."""

_MOST_LISTED = 20


def fold(name: str) -> str:
    return name.strip().casefold()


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
        if name in names:
            return name
        matches = [other for other in names if fold(other) == fold(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise UnknownNameError(
                f"The columns {_listed(matches)} differ only in case or "
                f"spacing. Name one exactly with {option}."
            )
    problem = "No column has a usual name" if wanted is None else f"There is no column {wanted!r}"
    fix = f"Name one with {option}" + ", or pass --no-header if the first row is data" * may_be_data
    raise UnknownNameError(f"{problem}. The columns are {_listed(names)}. {fix}.")


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED])
    return listed + ", ..." * (len(names) > _MOST_LISTED) or "none"
