"""The pieces of a self-contained HTML page. A plain `str` is always escaped; `Markup` is not."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from polyglot_id.errors import needs_extra

with needs_extra("evaluate"):
    from markupsafe import Markup

__all__ = ["Markup", "bullets", "details", "facts", "page", "paragraph", "section", "table"]

_STYLE = Markup("""
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae3; }
img { max-width: 100%; }
figure { margin: 1rem 0; }
figcaption, dt { color: #566073; font-size: .9rem; }
dl { display: flex; flex-wrap: wrap; gap: .75rem; }
dl div { background: #f2f4f8; border-radius: 6px; padding: .5rem 1rem; }
dd { margin: 0; font-size: 1.3rem; font-weight: 600; }
summary { cursor: pointer; padding: .3rem 0; }
details > :not(summary) { margin-left: 1rem; }
.scroll { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #e6e9f0; text-align: right; }
th.text, td.text { text-align: left; unicode-bidi: plaintext; }
.matrix th, .matrix td { padding: .15rem .35rem; text-align: center; font-size: .8rem; }
""")
_PAGE = Markup("""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>{style}</style></head>
<body><h1>{title}</h1>
{body}
</body></html>
""")


def page(title: str, *parts: str) -> str:
    """A whole page, which loads nothing and runs no script. Write it as UTF-8."""
    return str(_PAGE.format(title=title, style=_STYLE, body=join(parts)))


def join(parts: Iterable[str]) -> Markup:
    return Markup("\n").join(parts)


def section(heading: str, *parts: str, level: int = 2) -> Markup:
    return Markup("<section><h{0}>{1}</h{0}>\n{2}</section>").format(level, heading, join(parts))


def paragraph(text: str) -> Markup:
    return Markup("<p>{}</p>").format(text)


def bullets(lines: Iterable[str]) -> Markup:
    return Markup("<ul>{}</ul>").format(join(map(Markup("<li>{}</li>").format, lines)))


def details(summary: str, *parts: str) -> Markup:
    """A block that stays folded until it is clicked."""
    return Markup("<details><summary>{}</summary>\n{}</details>").format(summary, join(parts))


def facts(values: Mapping[str, str]) -> Markup:
    """A row of headline figures."""
    items = (Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(*item) for item in values.items())
    return Markup("<dl>{}</dl>").format(join(items))


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1
) -> Markup:
    """A table whose first `text_columns` are aligned as text, and the rest as numbers."""

    def line(tag: str, cells: Sequence[object]) -> Markup:
        text, number = Markup('<{0} class="text">{1}</{0}>'), Markup("<{0}>{1}</{0}>")
        return Markup("<tr>{}</tr>").format(
            Markup().join(
                (text if column < text_columns else number).format(tag, cell)
                for column, cell in enumerate(cells)
            )
        )

    return Markup('<div class="scroll"><table>{}\n{}</table></div>').format(
        line("th", header), join(line("td", row) for row in rows)
    )
