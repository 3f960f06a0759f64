"""Whole reports, from templates that may use every part of this package."""

from __future__ import annotations

from pathlib import Path

from polyglot_id.evaluation.report import figures, html, plots, sections, summaries


def report_page(template: Path, /, **values: object) -> str:
    parts = {"figures": figures, "plots": plots, "sections": sections, "summaries": summaries}
    return html.render(template, html=html, **parts, **values)
