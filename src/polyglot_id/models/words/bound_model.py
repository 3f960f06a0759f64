"""A model and a user's policy, in the form that the kernels read."""

from __future__ import annotations

import copy
import ctypes
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.hints import Hint, hint_odds
from polyglot_id._core.policy import Policy
from polyglot_id._native.memory import address_of, aligned_zeros, dtype_of, refer_to
from polyglot_id._text import characters
from polyglot_id._text.characters import HAN
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.familiarity import ENOUGH_WORDS
from polyglot_id.models.words.format import GramTables, Model, ProfileLabel, Script, script_network
from polyglot_id.models.words.judge import Judge
from polyglot_id.models.words.layout import LANES, STEPS_PER_NAT, row_width
from polyglot_id.models.words.odds import (
    Odds,
    code_columns,
    lone_grammar,
    none_odds,
    romanised_columns,
)
from polyglot_id.models.words.profiles import gram_costs
from polyglot_id.models.words.records import (
    BoundModel,
    BoundProfiles,
    Column,
    DetectionRecipe,
    Lane,
)
from polyglot_id.models.words.rules import MAX_WORDS, MOST_AHEAD, NEVER
from polyglot_id.models.words.script_choice import Network, family_of
from polyglot_id.results import NO_LABEL, NO_LANGUAGE, Detection, Label

_NEW_SLOT = 65  # CPython's Py_tp_new
_slot_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)(
    ("PyType_GetSlot", ctypes.pythonapi)
)


class Binding:
    """Owns a `BoundModel`, which lies at `address`, and all that it refers to."""

    def __init__(self, model: Model, policy: Policy, backend: str, reads_all: bool = False) -> None:
        self._model, self._policy = model, policy
        tags = ((x.language, x.script) for script in model.scripts for x in script.every_label)
        named = [tag for tag in dict.fromkeys(tags) if tag[0] != UNDETERMINED]
        self._index = {tag: number for number, tag in enumerate(named)}
        self.labels = [Label(*tag, backend).coded(policy.codes) for tag in named]
        self.answers = [(label.code, label.script) for label in (*self.labels, NO_LANGUAGE)]
        self._memory = aligned_zeros(1, dtype_of(BoundModel))
        self._kept: list[object] = []
        self._by_script: dict[int, tuple[NDArray[Any], NDArray[Any]]] = {}
        bound, settings = self._memory[0], model.settings
        counts = np.arange(MAX_WORDS + 1).clip(1)
        bound["reads_all"], bound["characters"] = reads_all, refer_to(characters.TABLE)
        bound["slopes"] = fractions(np.array(settings.spelling_slopes))
        bound["familiarity"] = settings.familiarity
        bound["damping"] = fractions(counts ** -float(settings.damping))
        bound["damping"][0] = fractions(np.array(lone_grammar(settings)))
        bound["lengths"] = np.log(counts[: ENOUGH_WORDS + 1])
        bound["odds"] = self._keep(np.exp(-np.arange(-MOST_AHEAD, MOST_AHEAD) / STEPS_PER_NAT))
        network, judge = (np.zeros(1, dtype_of(kind)) for kind in (Network, Judge))
        for name, weights in script_network().items():
            network[name] = weights.ravel()
        for name, numbers in settings.judge.items():
            judge[name] = numbers
        bound["network"], bound["judge"] = self._keep(network), self._keep(judge)
        bound["scripts"]["family"] = list(map(family_of, range(len(bound["scripts"]))))
        bound["scripts"]["odds"] = 1
        bound["none_odds"] = none_odds(policy)
        bound["gate"] = settings.gate or 0
        for script in model.scripts:
            self._bind_tables(script)
            self._bind_odds(script, policy)
        languages = np.unique([x.language for x in self.labels], return_inverse=True)[1]
        bound["languages"] = self._keep(languages.astype(np.int32))
        self._bind_results(bound["maker"])

    @property
    def address(self) -> int:
        return address_of(self._memory)

    def hinted(self, hint: Hint) -> Binding:
        """A copy whose odds `hint` multiplies. It shares all that the hint leaves alone."""
        odds = {code: self._policy.odds(code) * hint_odds(weight) for code, weight in hint.weights}
        policy = replace(self._policy, priors={**self._policy.priors, **odds})
        other = copy.copy(self)
        other._memory, other._kept = aligned_zeros(1, dtype_of(BoundModel)), [self]
        other._memory.view(np.uint8)[:] = self._memory.view(np.uint8)
        is_traditional = hint.chinese == "Hant"
        other._memory[0]["neutral_form"] = characters.TRADITIONAL * is_traditional
        for script in self._model.scripts:
            if odds.keys() & script.places.keys() or (is_traditional and script.kind == HAN):
                other._bind_odds(script, policy, is_traditional)
        return other

    def _keep(self, array: NDArray[Any]) -> tuple[int, int]:
        self._kept.append(array)
        return refer_to(array)

    def _bind_results(self, maker: Any) -> None:
        objects = [((label.code,), label) for label in (NO_LANGUAGE, *self.labels)]
        recipes = np.array([tuple(map(id, pair)) for pair in objects], dtype_of(DetectionRecipe))
        self._kept += [objects, recipes]
        maker["new_string"], maker["detection_type"] = _slot_of(str, _NEW_SLOT), id(Detection)
        maker["confidence_name"], maker["label_name"] = map(id, Detection.__slots__)
        maker["recipes"] = refer_to(recipes)

    def _bind_tables(self, script: Script) -> None:
        """All of a script that no policy changes."""
        record = self._memory[0]["scripts"][script.kind]
        record["width"], record["likeliest"] = row_width(len(script.labels)), script.likeliest
        record["code_columns"] = self._keep(
            np.array(code_columns(script, self._model.settings), np.int64)
        )
        if script.tables:
            words, grams = script.tables
            record["buckets"], record["rows"] = refer_to(words.buckets), refer_to(words.rows)
            record["bucket_count"] = len(words.buckets)
            bind_grams(record["grams"], grams)
        self._by_script[script.kind] = self._columns(script), self._profiles(script)

    def _columns(self, script: Script) -> NDArray[Any]:
        languages, _, *stats = zip(*script.labels, strict=True)
        columns = np.zeros(len(languages), dtype_of(Column))
        columns["prior"], columns["unseen"], columns["entropy"], columns["crowding"] = stats
        _, columns["language"], siblings = np.unique(languages, False, True, True)
        # Further behind than this, all of a language's labels together can't win.
        near = np.where(siblings > 1, STEPS_PER_NAT * np.log(siblings) + 3, -NEVER)
        columns["needs_listing"] = near[columns["language"]]
        columns["is_romanised"] = romanised_columns(script, self._model)
        columns["traditional"] = [self._index.get(x[:2], NO_LABEL) for x in script.labels]
        columns["simplified"] = self._in_form(script, "Hant", "Hans")
        return columns

    def _in_form(self, script: Script, form: str, other: str) -> list[int]:
        """Each column's label, with one form of Chinese swapped for the other if there is one."""
        tags = [(x.language, other if x.script == form else x.script) for x in script.labels]
        own = [self._index.get(label[:2], NO_LABEL) for label in script.labels]
        return list(map(self._index.get, tags, own))

    def _profiles(self, script: Script) -> NDArray[Any]:
        records = np.zeros(len(script.profiles), dtype_of(BoundProfiles))
        for record, (labels, tables) in zip(records, script.profiles, strict=True):
            stats = dict(zip(ProfileLabel._fields, zip(*labels, strict=True), strict=True))
            lanes = np.zeros(len(labels), dtype_of(Lane))
            lanes["label"] = [self._index.get(label[:2], NO_LABEL) for label in labels]
            for name in stats.keys() & Lane.__annotations__:
                lanes[name] = stats[name]
            record["lanes"], record["stride"] = self._keep(lanes), tables.grams.shape[1]
            record["gram_costs"] = self._keep(np.pad(gram_costs(lanes["gram_bias"]), (0, LANES)))
            for name, table in tables._asdict().items():
                record[name] = refer_to(table)
        records["first_rare"][:1] = len(script.labels)
        return records

    def _bind_odds(self, script: Script, policy: Policy, is_traditional: bool = False) -> None:
        record, odds = self._memory[0]["scripts"][script.kind], Odds(script, policy)
        columns, tables = (array.copy() for array in self._by_script[script.kind])
        exact, count = odds.prior_costs, len(columns)
        costs, blocked = np.full((2, record["width"]), NEVER, np.uint16)
        costs[:count], blocked[:count] = np.round(exact), NEVER * ~odds.competing
        columns["rounding"] = np.exp((costs[:count] - exact) / STEPS_PER_NAT)
        columns["needs_listing"][~odds.competing] = NEVER
        columns["gate"] = odds.gates(self._model.settings)
        if is_traditional and script.kind == HAN:
            columns["traditional"] = self._in_form(script, "Hans", "Hant")
        record["only_rare"] = odds.only_rare
        if odds.only_rare:
            columns["simplified"] = columns["traditional"] = NO_LABEL
        starts, factors = np.pad(odds.start_costs, (0, LANES)), odds.factors.astype(np.float32)
        for table in tables:
            lanes = table["lanes"]["length"]
            table["start_costs"], starts = self._keep(starts[: lanes + LANES]), starts[lanes:]
            table["odds"], factors = self._keep(factors[:lanes]), factors[lanes:]
        record["odds"], record["profiles"] = odds.of_script, self._keep(tables)
        record["columns"], record["prior_costs"] = self._keep(columns), self._keep(costs)
        word_costs = np.zeros((2, record["width"]), np.uint16)
        word_costs[:, :count] = odds.word_costs(columns["is_romanised"] > 0)
        record["blocked"], record["word_costs"] = self._keep(blocked), self._keep(word_costs)


def bind_grams(record: Any, grams: GramTables) -> None:
    record["row_count"], record["width"] = grams.rows.shape
    record["bucket_count"] = len(grams.buckets)
    record["buckets"], record["rows"] = refer_to(grams.buckets), refer_to(grams.rows)
    # Loading and training both leave a vector's worth of memory after the postings.
    record["postings"] = address_of(grams.postings), len(grams.postings) + LANES


def fractions(values: NDArray[np.float64]) -> NDArray[np.uint16]:
    """Numbers from 0 to 1, as they multiply costs: over 65536."""
    return np.clip(values * 65536, 0, 65535).astype(np.uint16)
