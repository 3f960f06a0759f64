"""What a user's policy makes of the labels of one script."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import EXCLUDED_ODDS, Policy
from polyglot_id._text.characters import LATIN
from polyglot_id.models.words.format import Fitted, Model, Script
from polyglot_id.models.words.judge import PRIOR_SHARE, RULED_OUT
from polyglot_id.models.words.layout import STEPS_PER_NAT
from polyglot_id.models.words.profiles import COSTS_A_NAT, START_COST
from polyglot_id.models.words.rules import (
    LONE_GRAMMAR,
    READY_PRIOR_SHARE,
    ROMANISED_WORD,
    WARY_PRIOR_SHARE,
    WORST_PRIOR,
)

Floats = NDArray[np.float64]


def none_odds(policy: Policy) -> float:
    """A language that the model lacks is excluded by any limit."""
    return 1.0 if policy.allowed is None else EXCLUDED_ODDS


def code_columns(script: Script, settings: Fitted) -> list[int]:
    """The labels that signs of code speak for. A model of format 1 has learnt no code."""
    return script.junk if script.kind == LATIN and settings.gate else []


def lone_grammar(settings: Fitted) -> float:
    """A model of format 1 keeps its answers."""
    return LONE_GRAMMAR if settings.gate else 1.0


def romanised_columns(script: Script, model: Model) -> NDArray[np.bool_]:
    return np.array([x.script == "Latn" and x.language in model.romanised for x in script.labels])


class Odds:
    """Arrays have the columns first, and then the rare labels."""

    def __init__(self, script: Script, policy: Policy) -> None:
        self._script, self._columns = script, len(script.labels)
        self.factors = np.full(len(script.priors), none_odds(policy))
        self.permitted = np.full(len(script.priors), policy.allowed is None)
        for language in {*(policy.allowed or ()), *policy.priors} & script.places.keys():
            self.factors[script.places[language]] = policy.odds(language)
            self.permitted[script.places[language]] = policy.permits(language)
        self.factors[script.junk] = self.permitted[script.junk] = True  # under any policy

    @cached_property
    def only_rare(self) -> bool:
        """Whether no column may be the answer, though a rare label may."""
        named = np.delete(self.permitted[: self._columns], self._script.junk)
        return bool(self.permitted[self._columns :].any() and not named.any())

    @property
    def competing(self) -> NDArray[np.bool_]:
        """The columns that the first stage chooses among. If `only_rare`, none is answered."""
        return np.asarray(self.permitted[: self._columns] | self.only_rare)

    @cached_property
    def prior_costs(self) -> Floats:
        """Each column's prior and the user's odds, in steps behind the best."""
        log_odds = (np.log(self.factors) + self._script.priors)[: self._columns]
        costs: Floats = np.minimum((log_odds.max() - log_odds) * STEPS_PER_NAT, WORST_PRIOR)
        return costs

    def word_costs(self, is_romanised: NDArray[np.bool_]) -> Floats:
        """What each word adds for each column, in the wary and in the ready search for spans."""
        costs = np.outer((WARY_PRIOR_SHARE, READY_PRIOR_SHARE), self.prior_costs).round()
        costs[1, is_romanised] = ROMANISED_WORD
        return costs

    @property
    def of_script(self) -> float:
        """What multiplies the script's chance: the mean odds of its languages."""
        weights = np.exp(self._script.priors)
        if len(self._script.junk) < len(weights):
            weights[self._script.junk] = 0
        return float(self.factors @ weights / weights.sum())

    @property
    def start_costs(self) -> NDArray[np.uint16]:
        """For choosing the judge's candidates."""
        nats = PRIOR_SHARE * self._script.priors + np.log(self.factors)
        costs = START_COST - np.clip(COSTS_A_NAT * nats, -START_COST, START_COST // 10)
        rounded: NDArray[np.uint16] = (costs + RULED_OUT * ~self.permitted).astype(np.uint16)
        return rounded

    def gates(self, settings: Fitted) -> Floats:
        """For each column, the log-odds above which a text that it leads is judged."""
        rare = self.factors[self._columns :]
        if self.only_rare:
            return np.full(self._columns, -np.inf)
        if not (len(rare) or (settings.judges_all and self._script.tables)):
            return np.full(self._columns, np.inf)
        # The judge can be far surer than the gate, so a policy may open that but never shuts it.
        shifts = np.log(self.factors[: self._columns] / rare.max(initial=self.factors.min()))
        return np.asarray(settings.least_gate + np.minimum(shifts, 0))
