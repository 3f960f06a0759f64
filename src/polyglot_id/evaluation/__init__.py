"""Measure detectors on your own data, and choose among them."""

from polyglot_id.evaluation.cascades import simulate_cascade
from polyglot_id.evaluation.metrics import f_score, score
from polyglot_id.evaluation.running import evaluate
from polyglot_id.evaluation.scores import Scores
from polyglot_id.evaluation.simulation import Estimate, Simulation, simulate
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
