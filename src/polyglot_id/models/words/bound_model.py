"""A model and a user's policy, in the form that the kernels read."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.policy import Policy
from polyglot_id._native.memory import address_of, aligned_zeros, dtype_of, refer_to
from polyglot_id._text import characters
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.familiarity import ENOUGH_WORDS
from polyglot_id.models.words.format import GramTables, Model, Script, script_network
from polyglot_id.models.words.layout import LANES, STEPS_PER_NAT, row_width
from polyglot_id.models.words.records import BoundModel, Column, DetectionRecipe
from polyglot_id.models.words.rules import MAX_WORDS, MOST_AHEAD, NEVER, WORST_PRIOR
from polyglot_id.models.words.script_choice import family_of
from polyglot_id.results import NO_LABEL, NO_LANGUAGE, Detection, Label

_NEW_SLOT = 65  # CPython's Py_tp_new
_slot_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)(
    ("PyType_GetSlot", ctypes.pythonapi)
)


class Binding:
    """Owns a `BoundModel`, which lies at `address`, and all that it refers to."""

    def __init__(self, model: Model, policy: Policy, backend: str, reads_all: bool = False) -> None:
        self.labels: list[Label] = []
        memory = aligned_zeros(1, dtype_of(BoundModel))
        self._kept: list[object] = [model, memory]
        self.address = address_of(memory)
        bound, settings, counts = memory[0], model.settings, np.arange(MAX_WORDS + 1).clip(1)
        bound["reads_all"], bound["characters"] = reads_all, refer_to(characters.TABLE)
        bound["slopes"] = fractions(np.array(settings.spelling_slopes))
        bound["familiarity"] = settings.familiarity
        bound["damping"] = fractions(counts ** -float(settings.damping))
        bound["lengths"] = np.log(counts.clip(max=ENOUGH_WORDS))
        bound["odds"] = np.exp(-np.arange(-MOST_AHEAD, MOST_AHEAD) / STEPS_PER_NAT)
        for name, weights in script_network().items():
            bound["network"][name] = weights.ravel()
        bound["scripts"]["family"] = list(map(family_of, range(characters.KINDS)))
        bound["scripts"]["odds"] = 1
        for script in model.scripts:
            record = bound["scripts"][script.kind]
            self._bind_labels(record, script, policy, backend)
            if script.tables:
                words, grams = script.tables
                record["buckets"], record["rows"] = refer_to(words.buckets), refer_to(words.rows)
                record["bucket_count"] = len(words.buckets)
                bind_grams(record["grams"], grams)
        languages = np.unique([x.language for x in self.labels], return_inverse=True)[1].astype(
            np.int32
        )
        self._kept.append(languages)
        bound["languages"] = refer_to(languages)
        self._bind_results(bound["maker"])

    def _bind_results(self, maker: Any) -> None:
        objects = [((label.code,), label) for label in (NO_LANGUAGE, *self.labels)]
        recipes = np.array([tuple(map(id, pair)) for pair in objects], dtype_of(DetectionRecipe))
        self._kept += [objects, recipes]
        maker["new_string"], maker["detection_type"] = _slot_of(str, _NEW_SLOT), id(Detection)
        maker["confidence_name"], maker["label_name"] = map(id, Detection.__slots__)
        maker["recipes"] = refer_to(recipes)

    def _bind_labels(self, record: Any, script: Script, policy: Policy, backend: str) -> None:
        count, width = len(script.labels), row_width(len(script.labels))
        languages, scripts, *stats = zip(*script.labels, strict=True)
        columns = np.zeros(count, dtype_of(Column))
        columns["prior"], columns["unseen"], columns["entropy"] = stats

        exact = prior_costs(script, policy)
        costs, blocked = np.full((2, width), NEVER, np.uint16)
        costs[:count] = np.round(exact)
        columns["rounding"] = np.exp((np.round(exact) - exact) / STEPS_PER_NAT)
        blocked[:count] = np.where(permitted(script, policy), 0, NEVER)

        _, columns["language"], siblings = np.unique(languages, False, True, True)
        # Further behind than this, all of a language's labels together can't win.
        near = np.where(siblings > 1, STEPS_PER_NAT * np.log(siblings) + 3, -NEVER)
        columns["needs_listing"] = np.where(blocked[:count], NEVER, near[columns["language"]])

        tags = list(zip(languages, scripts, strict=True))
        named = [tag for tag in dict.fromkeys(tags) if tag[0] != UNDETERMINED]
        index = {tag: number for number, tag in enumerate(named, len(self.labels))}
        self.labels += [Label(*tag, backend).coded(policy.codes) for tag in named]
        columns["label"] = labels = [index.get(tag, NO_LABEL) for tag in tags]
        columns["simplified"] = [
            index.get((language, "Hans"), label) if form == "Hant" else label
            for (language, form), label in zip(tags, labels, strict=True)
        ]
        self._kept += [columns, costs, blocked]
        record["odds"], record["likeliest"] = script_odds(script, policy), script.likeliest
        record["width"], record["columns"] = width, refer_to(columns)
        record["prior_costs"], record["blocked"] = refer_to(costs), refer_to(blocked)


def bind_grams(record: Any, grams: GramTables) -> None:
    record["row_count"], record["width"] = grams.rows.shape
    record["bucket_count"] = len(grams.buckets)
    record["buckets"], record["rows"] = refer_to(grams.buckets), refer_to(grams.rows)
    # Loading and training both leave a vector's worth of memory after the postings.
    record["postings"] = address_of(grams.postings), len(grams.postings) + LANES


def prior_costs(script: Script, policy: Policy) -> NDArray[np.float64]:
    """Each label's prior and the user's odds, in steps behind the best."""
    odds = [1 if x.language == UNDETERMINED else policy.odds(x.language) for x in script.labels]
    log_odds = np.log(odds) + [label.prior for label in script.labels]
    costs: NDArray[np.float64] = np.minimum(
        (log_odds.max() - log_odds) * STEPS_PER_NAT, WORST_PRIOR
    )
    return costs


def script_odds(script: Script | None, policy: Policy) -> float:
    """What a policy multiplies a script's chance by: the mean odds of its languages."""
    if script is None:
        return 1.0
    odds = [policy.odds(label.language) for label in script.labels]
    return float(np.average(odds, weights=np.exp([label.prior for label in script.labels])))


def permitted(script: Script, policy: Policy) -> NDArray[np.bool_]:
    """The label for keyboard mashing competes under any policy."""
    return np.array(
        [x.language == UNDETERMINED or policy.permits(x.language) for x in script.labels]
    )


def fractions(values: NDArray[np.float64]) -> NDArray[np.uint16]:
    """Numbers from 0 to 1, as they multiply costs: over 65536."""
    return np.clip(values * 65536, 0, 65535).astype(np.uint16)
