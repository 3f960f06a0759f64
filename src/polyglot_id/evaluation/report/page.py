"""Whole reports, from templates that may use every part of this package."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from polyglot_id.evaluation.report import figures, html, plots, sections, summaries

if TYPE_CHECKING:
    from polyglot_id.evaluation.simulation.estimates import Simulation
    from polyglot_id.evaluation.study import Study


def report_page(template: Path, /, **values: object) -> str:
    parts = {"figures": figures, "plots": plots, "sections": sections, "summaries": summaries}
    return html.render(template, html=html, **parts, **values)


def study_page(study: Study, simulation: Simulation | None) -> str:
    best = {each.name: each.scores for each in study.best_of_each_backend()}
    template = html.TEMPLATES / "study.html"
    return report_page(template, study=study, simulation=simulation, best_scores=best)
