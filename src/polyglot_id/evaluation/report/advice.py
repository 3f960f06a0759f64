"""Which detector to use and why, in plain words, from what a study measured."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polyglot_id.evaluation.study import Procedure, Study

_SURE_DEVIATIONS = 1.96  # a lead that chance gives one time in twenty
_MUCH_FASTER = 1.5


def advise(study: Study) -> str:
    """The most accurate procedure, how sure its lead is, and what a faster one would cost."""
    if not study.procedures:
        return "No detector finished, so there is none to recommend."
    best, *others = study.ranked()
    rows = f"{len(study.gold):,} {'texts' if study.groups is None else 'records'}"
    if not others:
        return f"{best.name} is right on {_share(best)} of these {rows}. No other was measured."
    # Two ways to read records with one backend often differ by only a few rows.
    second = next((each for each in others if each.backend != best.backend), others[0])
    advice = [f"Use {best.name}."]
    if second.scores.errors == best.scores.errors:
        advice.append(
            f"It is right on {_share(best)} of these {rows}. So is {second.name}, "
            "which took longer."
        )
    else:
        advice.append(
            f"It is right on {_share(best)} of these {rows}, and {second.name} on "
            f"{_share(second)}: {best.scores.errors:,} wrong against {second.scores.errors:,}."
        )
        if not _lead_is_sure(study, best, second):
            advice.append("That lead could be chance, so label more rows before you rely on it.")
    faster = [each for each in others if each.seconds * _MUCH_FASTER <= best.seconds]
    if faster:
        advice.append(
            f"If speed matters more, {faster[0].name} is {best.seconds / faster[0].seconds:,.1f} "
            f"times as fast, and is right on {_share(faster[0])}."
        )
    else:
        advice.append("No other is much faster.")
    return " ".join(advice)


def _share(procedure: Procedure) -> str:
    """Rounded down, so that one with errors is never right on 100%."""
    scores = procedure.scores
    return f"{1000 * (scores.texts - scores.errors) // scores.texts / 10:.1f}%"


def _lead_is_sure(study: Study, best: Procedure, second: Procedure) -> bool:
    """McNemar's test, on the rows that only one of them gets right."""
    rows = zip(study.gold, study.credited(best), study.credited(second), strict=True)
    differences = [(one == gold) - (other == gold) for gold, one, other in rows]
    return sum(differences) - 1 > _SURE_DEVIATIONS * math.sqrt(sum(map(abs, differences)))
