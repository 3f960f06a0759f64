"""Which columns of a table hold a record's fields."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from polyglot_id.errors import DataError, unknown_name

FIELDS = ("title", "abstract", "journal")
METADATA_GROUPS = ("title", "title_abstract", "title_journal", "title_abstract_journal")
INVERTED_INDEX = "abstract_inverted_index"
LOCATION = "primary_location"

# As OpenAlex, Crossref, Scopus, Web of Science and Zotero name them. The first with a value wins.
USUAL_NAMES = {
    "title": ("title", "display_name", "article_title", "document_title"),
    "abstract": ("abstract", INVERTED_INDEX, "abstract_note"),
    "journal": (
        "journal",
        "journal_name",
        "journal_title",
        "primary_location_source_display_name",
        LOCATION,
        "container_title",
        "source_title",
        "publication_title",
    ),
}


def plain_name(column: str) -> str:
    """A column's name without regard to case or to what joins its words."""
    return re.sub(r"[\s._-]+", "_", column.strip().casefold())


def find_columns(
    names: Sequence[str], columns: Mapping[str, str | None] | None = None
) -> dict[str, list[str]]:
    """For each field, the columns to read it from. `columns` overrides the usual names."""
    wanted = {field: name for field, name in (columns or {}).items() if name is not None}
    for field in wanted.keys() - set(FIELDS):
        raise unknown_name("field", field, FIELDS)

    by_plain_name: dict[str, list[str]] = {}
    for name in names:
        by_plain_name.setdefault(plain_name(name), []).append(name)

    def matching(spellings: Sequence[str]) -> list[str]:
        return [name for spelling in spellings for name in by_plain_name.get(spelling, ())]

    found = {field: matching(USUAL_NAMES[field]) for field in FIELDS}
    for field, name in wanted.items():
        found[field] = [name] if name in names else matching([plain_name(name)])
        if not found[field]:
            raise unknown_name(f"{field} column", name, names)
    if not (found["title"] or found["abstract"]):
        raise DataError(
            f"Records need a title or an abstract, but the columns are: {', '.join(names)}. "
            "Name the right one with --title-column, or columns={'title': ...} in Python."
        )
    return found
