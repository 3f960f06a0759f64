"""A model and a policy as flat arrays, which the kernels reach through one address."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._native.jit import address_of
from polyglot_id._text import characters
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words import layout
from polyglot_id.models.words.familiarity import ENOUGH_WORDS
from polyglot_id.models.words.layout import STEPS_PER_NAT
from polyglot_id.models.words.model import Model
from polyglot_id.results import NO_LABEL, Label

# The plan: the address of each array. A column is a label or padding, script after script.
(
    CHARACTERS,
    SCRIPTS,  # int64: a record for each kind of character
    PRIOR_COSTS,  # uint16 by column: the prior and the user's odds; NEVER for padding
    BLOCKED,  # uint16 by column: NEVER if it may not be the answer, else 0
    SPECIAL,  # int64 by column: the cost behind the best within which it needs `list_languages`
    LABELS,  # int64 by column
    LANGUAGES,  # int64 by column
    ROUNDINGS,  # float64 by column: the odds that rounding its prior cost lost
    HABITS,  # float64: a record for each column
    DAMPING,  # uint16 by number of words: what multiplies their costs, over 65536
    SLOPES,  # uint16 by knot, over 65536
    ODDS,  # float64 by cost, from -ODDS_RANGE
    FAMILIARITY,  # float64
    LOGS,  # float64 by number of words: its logarithm, up to that of ENOUGH_WORDS
) = range(14)

PRIOR, UNSEEN, ENTROPY, HABIT_FIELDS = range(4)

NEVER = 0xFFFF
MAX_WORDS = 1024  # that are scored in one text; more could overflow 16-bit costs
MAX_SPELLED = 48
ODDS_RANGE = 2048
_WORST_PRIOR = 200 * STEPS_PER_NAT


class Plan:
    def __init__(self, model: Model, policy: Policy, backend: str) -> None:
        self.labels: list[Label] = []
        scripts = np.zeros((characters.KINDS, layout.SCRIPT_FIELDS), np.int64)
        widths = [layout.row_width(len(script.labels)) for script in model.scripts]
        columns = sum(widths)
        prior_costs, blocked = np.full((2, columns), NEVER, np.uint16)
        indices, languages = np.full((2, columns), NO_LABEL, np.int64)
        roundings, habits = np.zeros(columns), np.zeros((columns, HABIT_FIELDS))
        special = np.full(columns, -NEVER, np.int64)
        for script, first, width in zip(
            model.scripts, np.cumsum([0, *widths]), widths, strict=False
        ):
            record = scripts[script.kind]
            record[layout.FIRST_COLUMN], record[layout.WIDTH] = first, width
            for tables in script.tables or ():
                tables.describe(record)
            # The label for keyboard mashing competes under any policy.
            odds = [
                1.0 if label.language == UNDETERMINED else policy.odds(label.language)
                for label in script.labels
            ]
            log_odds = np.log(odds) + [label.prior for label in script.labels]
            exact = np.minimum((log_odds.max() - log_odds) * STEPS_PER_NAT, _WORST_PRIOR)
            own = slice(first, first + len(exact))
            prior_costs[own] = np.round(exact)
            roundings[own] = np.exp((np.round(exact) - exact) / STEPS_PER_NAT)
            habits[own] = [label[2:] for label in script.labels]
            _, languages[own], siblings = np.unique(
                [label.language for label in script.labels], return_inverse=True, return_counts=True
            )
            for column, label in enumerate(script.labels, first):
                if label.language != UNDETERMINED:
                    indices[column] = len(self.labels)
                    self.labels.append(Label(label.language, label.script, backend))
                if label.language == UNDETERMINED or policy.permits(label.language):
                    blocked[column] = 0
            # Further behind than this, all of a language's labels together can't win.
            near = np.where(siblings > 1, STEPS_PER_NAT * np.log(siblings) + 3, -NEVER)
            special[own] = np.where(blocked[own], NEVER, near[languages[own]])

        settings = model.settings
        damping = np.maximum(np.arange(MAX_WORDS + 1), 1) ** -float(settings.damping)
        self._model = model  # the records point into its tables
        self._arrays: list[NDArray[Any]] = [
            characters.TABLE,
            scripts,
            prior_costs,
            blocked,
            special,
            indices,
            languages,
            roundings,
            habits,
            _fractions(damping),
            _fractions(np.array(settings.spelling_slopes)),
            np.exp(-np.arange(-ODDS_RANGE, ODDS_RANGE) / STEPS_PER_NAT),
            np.array(settings.familiarity, np.float64),
            np.log(np.clip(np.arange(MAX_WORDS + 1), 1, ENOUGH_WORDS)),
        ]
        self._addresses = np.array([address_of(array) for array in self._arrays], np.int64)
        self.address = address_of(self._addresses)


def _fractions(values: NDArray[np.float64]) -> NDArray[np.uint16]:
    return np.clip(values * 65536, 0, 65535).astype(np.uint16)
