"""A simulation's outcome, as advice in a few sentences."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polyglot_id.evaluation.simulation.estimates import Estimate, Simulation

_NEGLIGIBLE = 0.002


def recommend(simulation: Simulation) -> str:
    """What to use when precision and recall count alike, and where that changes."""
    even = min(simulation.betas, key=lambda beta: abs(beta - 1))
    best, *others = simulation.ranked(even, simulation.gammas[0])
    if not others:
        return f"Use {best.procedure}: nothing else was compared with it."
    advice = [f"Use {best.procedure}."]
    exceptions: dict[str, dict[str, list[float]]] = {}
    for gamma in simulation.gammas:
        row = [_choice(simulation.ranked(beta, gamma), best.procedure) for beta in simulation.betas]
        for name, run in groupby(row, lambda each: each.procedure):
            if name != best.procedure:
                where = _beta_range([each.beta for each in run], simulation.betas)
                exceptions.setdefault(name, {}).setdefault(where, []).append(gamma)
    if not exceptions:
        always = all(each.procedure == best.procedure for each in simulation.winners)
        margin = "" if always else f", or within {_NEGLIGIBLE} of it,"
        advice.append(f"It scores highest{margin} at every β and γ.")
    for name, places in exceptions.items():
        conditions = ", or ".join(_gamma_list(gammas) + where for where, gammas in places.items())
        advice.append(f"Use {name} instead {conditions}.")
    if best.win_ratio < 0.5:
        advice.append(
            f"At β = {even:g} and γ = {best.gamma:g}, {best.procedure} wins only "
            f"{best.win_ratio:.0%} of the draws: the sample is too small to tell it "
            f"from {others[0].procedure}."
        )
    return " ".join(advice)


def _choice(ranked: list[Estimate], usual: str) -> Estimate:
    """The winner, unless its lead over the `usual` procedure is no reason to change."""
    kept = next(each for each in ranked if each.procedure == usual)
    return kept if ranked[0].map - kept.map < _NEGLIGIBLE else ranked[0]


def _beta_range(betas: list[float], grid: Sequence[float]) -> str:
    if len(betas) == len(grid):
        return ""
    return f" and β is {betas[0]:g}" + (f" to {betas[-1]:g}" if len(betas) > 1 else "")


def _gamma_list(gammas: list[float]) -> str:
    listed = f"γ = {', '.join(f'{gamma:g}' for gamma in gammas)}"
    if min(gammas) > 0:
        return f"if speed counts ({listed})"
    return "if speed does not count" if max(gammas) == 0 else f"if {listed}"
