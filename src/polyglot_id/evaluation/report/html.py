"""Templates, and pieces to build a page from. A plain `str` is always escaped; `Markup` is not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from polyglot_id.errors import needs_extra
from polyglot_id.languages import language_name

with needs_extra("evaluate"):
    import jinja2
    from markupsafe import Markup

_TEMPLATES = Path(__file__).parent / "templates"
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&!~$]")


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _TEMPLATES]),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        shown=format,
        language_name=language_name,
        markdown=lambda value: _MARKDOWN.sub(r"\\\g<0>", " ".join(str(value).split())),
    )
    return environment


def render(template: Path, /, **values: object) -> str:
    """Fill in a Jinja template, which may extend our `page.html`. Values are escaped in HTML."""
    return _environment(template.parent).get_template(template.name).render(values)


pieces: Any = _environment(_TEMPLATES).get_template("pieces.html").module
"""The macros of `pieces.html`."""


def page(title: str, *parts: str) -> str:
    """A whole page, which loads nothing and runs no script. Write it as UTF-8."""
    return render(_TEMPLATES / "page.html", title=title, parts=parts)


def section(heading: str, *parts: str, level: int = 2) -> Markup:
    """`parts` under a heading."""
    return Markup(pieces.section(heading, parts, level))


def paragraph(text: str) -> Markup:
    """A paragraph of plain text."""
    return Markup(pieces.paragraph(text))


def facts(values: Mapping[str, str]) -> Markup:
    """A row of headline figures."""
    return Markup(pieces.facts(values))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> Markup:
    """A table whose first `text_columns` are aligned as text, and the rest as numbers."""
    return Markup(pieces.table(header, rows, text_columns))
