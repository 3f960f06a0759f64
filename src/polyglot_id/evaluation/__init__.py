"""Measure detectors on your own data, and choose among them.

The modules `html`, `plots` and `sections` build reports of your own.
"""

from importlib import import_module
from types import ModuleType

from polyglot_id.evaluation.metrics import f_score, score
from polyglot_id.evaluation.running import evaluate
from polyglot_id.evaluation.scores import Scores
from polyglot_id.evaluation.simulation.cascades import simulate_cascade
from polyglot_id.evaluation.simulation.estimates import Estimate, Simulation
from polyglot_id.evaluation.simulation.running import simulate
from polyglot_id.evaluation.study import Procedure, Study

__all__ = [
    "Estimate",
    "Procedure",
    "Scores",
    "Simulation",
    "Study",
    "evaluate",
    "f_score",
    "score",
    "simulate",
    "simulate_cascade",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("html", "plots", "sections"):  # on demand, since they load Jinja or Matplotlib
        return import_module(f"{__name__}.report.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
