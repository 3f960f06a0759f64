"""The steps from training material to a model.

A trial model, built without some text and some languages, shows how far to trust each kind
of evidence. The final model is built from everything and weighed by what the trial showed.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from tqdm import tqdm

from polyglot_id.errors import DataError
from polyglot_id.models.words.format import Fitted, Model, ModelLabel, Script
from polyglot_id.models.words.layout import MAX_LABELS
from polyglot_id.models.words.train.calibration import ALWAYS_FAMILIAR, fit_familiarity
from polyglot_id.models.words.train.corpus import Material
from polyglot_id.models.words.train.evidence import Evidence
from polyglot_id.models.words.train.examples import Examples, make_examples
from polyglot_id.models.words.train.held_back import DRAWN_PRIOR, HeldBack, draw_cuts, hold_back
from polyglot_id.models.words.train.lexicon import Lexicon, count_source, mix_sources
from polyglot_id.models.words.train.weigher import Weigher
from polyglot_id.models.words.train.word_tables import (
    BLOCK_WORDS,
    ScoredWords,
    pack_words,
    score_words,
)

_MODEL_BYTES = 47_950_000
_WORD_ROWS = 3800  # times the square root of a script's number of labels
# Words offered for each slot: when space is short, the least valuable overflow their buckets.
_TIGHT_LOAD, _ROOMY_LOAD = 1.1, 0.5
_WEIGHER_CUTS, _WEIGHER_EPOCHS, _FEWEST_EXAMPLES = 900_000, 8, 2000
_CALIBRATION_CUTS = 200_000
# The trial leaves out one in this many of the smaller languages, to stand for unknown ones.
_STRANGER_RATIO, _STRANGER_PRIOR, _FEWEST_FOR_STRANGERS = 9, 1.5, 50
_STRANGER_SHARE = 0.009  # of the calibration text
# Cuts are drawn more evenly than the priors expect. This much of the prior makes up the rest.
_UNDRAWN_PRIOR = 1 - DRAWN_PRIOR

Progress = Callable[..., Iterable[Any]]


@dataclass(frozen=True)
class _Entry:
    """One label, ready to be modelled."""

    material: Material
    lexicon: Lexicon
    held: HeldBack


@dataclass(frozen=True)
class _Group:
    """The labels of one script that has several."""

    entries: list[_Entry]
    evidence: Evidence

    @classmethod
    def of(cls, entries: list[_Entry]) -> _Group:
        priors = np.array([entry.material.prior for entry in entries])
        return cls(entries, Evidence([entry.lexicon for entry in entries], priors))

    @property
    def script(self) -> int:
        return self.entries[0].material.script

    @property
    def row_count(self) -> int:
        return int(_WORD_ROWS * len(self.entries) ** 0.5)

    def pack(self, words: ScoredWords, least_worth: float, load: float, rows: int) -> Script:
        tables = pack_words(words, self.evidence.priors, least_worth, load, rows)
        labels = [_label(entry.material, entry.lexicon) for entry in self.entries]
        return Script(labels, (tables, self.evidence.grams))


def build(materials: Sequence[Material], show_progress: bool) -> Model:
    progress = partial(tqdm, disable=not show_progress)
    lone, shared = _by_script(materials)
    full, trial, strangers = _count(shared, progress)
    trial_groups = [_Group.of(entries) for entries in progress(trial, "Spelling, trial")]
    weigher = _fit_weigher(trial_groups, progress)
    groups = [_Group.of(entries) for entries in progress(full, "Spelling")]
    scripts, least_worth = _pack(groups, weigher, progress)
    settings = Fitted(weigher.damping, weigher.spelling_slopes.tolist(), ALWAYS_FAMILIAR)
    familiarity = _calibrate(trial_groups, strangers, weigher, settings, least_worth, progress)
    scripts += [Script([_label(material)]) for material in lone]
    return Model(scripts, replace(settings, familiarity=familiarity))


def _label(material: Material, lexicon: Lexicon | None = None) -> ModelLabel:
    usual = (lexicon.unseen, lexicon.entropy) if lexicon else (0, 0)
    numbers = (round(float(number), 4) for number in (material.prior, *usual))
    return ModelLabel(material.label.language, material.label.script or "", *numbers)


def _by_script(materials: Sequence[Material]) -> tuple[list[Material], list[list[Material]]]:
    """The labels that have a script to themselves, and the others script by script."""
    ordered = sorted(materials, key=lambda material: (material.script, material.label.language))
    groups = [list(group) for _, group in groupby(ordered, lambda material: material.script)]
    for group in groups:
        if len(group) > MAX_LABELS:
            raise DataError(
                f"{len(group)} labels are in the script {group[0].label.script}, and a model "
                f"holds at most {MAX_LABELS} in one script. Merge or drop some."
            )
    return [g[0] for g in groups if len(g) == 1], [g for g in groups if len(g) > 1]


def _count(
    scripts: list[list[Material]], progress: Progress
) -> tuple[list[list[_Entry]], list[list[_Entry]], list[_Entry]]:
    """Each script's entries for the final and the trial model, and those left out of the trial."""
    labels = sum(map(len, scripts))
    ticks = iter(progress(range(labels), "Counting words"))
    full, trial, strangers = [], [], []
    for materials in scripts:
        pairs = [_entries(material) for material, _ in zip(materials, ticks, strict=False)]
        left_out = _choose_strangers(materials) if labels >= _FEWEST_FOR_STRANGERS else ()
        full.append([entry for entry, _ in pairs])
        trial.append([entry for _, entry in pairs if entry.material.label.language not in left_out])
        strangers += [entry for _, entry in pairs if entry.material.label.language in left_out]
    next(ticks, None)
    return full, trial, strangers


def _choose_strangers(materials: list[Material]) -> list[str]:
    priors = {m.label.language: m.prior for m in sorted(materials, key=lambda m: m.prior)}
    sentences = {m.label.language for m in materials if len(m.sentences) > 1}
    small = sorted(code for code in sentences if priors[code] <= _STRANGER_PRIOR)
    return random.Random(0).sample(small, min(len(small), len(materials) // _STRANGER_RATIO))


def _entries(material: Material) -> tuple[_Entry, _Entry]:
    script = material.script
    lists = [
        count_source(name, lines, script, frequencies)
        for name, (lines, frequencies) in material.word_lists.items()
    ]

    def lexicon(part: Material) -> Lexicon:
        counted = [count_source(name, lines, script) for name, lines in part.sentences.items()]
        if sources := [source for source in lists + counted if len(source.words)]:
            return mix_sources(sources)
        language, script_name, *_ = material.label
        raise DataError(f"The text of {language} has no words in the script {script_name}.")

    kept, held = hold_back(material)
    return _Entry(material, lexicon(material), held), _Entry(material, lexicon(kept), held)


def _per_share(groups: list[_Group], cuts: int) -> float:
    return cuts / (sum(entry.held.share for group in groups for entry in group.entries) or 1)


def _fit_weigher(groups: list[_Group], progress: Progress) -> Weigher:
    weigher, parts = Weigher(), []
    for group in progress(groups, "Cutting held-back text"):
        held = [entry.held for entry in group.entries]
        cuts = draw_cuts(held, group.script, _per_share(groups, _WEIGHER_CUTS), seed=0)
        languages = [entry.material.label.language for entry in group.entries]
        parts += make_examples(group.evidence, languages, cuts)
    if sum(len(part.base) for part in parts) >= _FEWEST_EXAMPLES:
        epochs = weigher.fit(Examples.concat(parts), _WEIGHER_EPOCHS)
        list(progress(epochs, "Weighing evidence", _WEIGHER_EPOCHS))
    return weigher


def _pack(groups: list[_Group], weigher: Weigher, progress: Progress) -> tuple[list[Script], float]:
    """The scripts' tables, and the least worth of a word that fits in them."""
    blocks = sum(-(-len(group.evidence.words) // BLOCK_WORDS) for group in groups)
    ticks: Iterator[object] = iter(progress(range(blocks), "Scoring words"))
    scored = [
        score_words(g.evidence, weigher, np.arange(len(g.evidence.words)), ticks) for g in groups
    ]
    next(ticks, None)
    taken = sum(
        sum(table.nbytes for table in group.evidence.grams) + group.row_count * group.evidence.width
        for group in groups
    )
    slots = (_MODEL_BYTES - taken) // 4
    worths = np.sort(np.concatenate([np.zeros(1), *(words.worth for words in scored)]))
    offered = min(len(worths), int(slots * _TIGHT_LOAD))
    least_worth, load = float(worths[-offered]), max(offered / slots, _ROOMY_LOAD)
    pairs = progress(list(zip(groups, scored, strict=True)), "Packing")
    return [g.pack(words, least_worth, load, g.row_count) for g, words in pairs], least_worth


def _calibrate(
    groups: list[_Group],
    strangers: list[_Entry],
    weigher: Weigher,
    settings: Fitted,
    least_worth: float,
    progress: Progress,
) -> list[float]:
    scripts, texts, languages, priors, strange = [], [], [], [], []
    for group in progress(groups, "Calibrating"):
        entries = group.entries + [e for e in strangers if e.material.script == group.script]
        held = [entry.held for entry in entries]
        cuts = draw_cuts(held, group.script, _per_share(groups, _CALIBRATION_CUTS), seed=1)
        # The trial model needs only the words that it will meet.
        met = np.unique(group.evidence.find(cuts.words.keys))
        words = score_words(group.evidence, weigher, met[met >= 0], iter(()))
        scripts.append(group.pack(words, least_worth, _ROOMY_LOAD, 250_000))
        texts += cuts.strings(group.script)
        languages += [entries[label].material.label.language for label in cuts.labels]
        priors += [entries[label].material.prior for label in cuts.labels]
        strange += (cuts.labels >= len(group.entries)).tolist()
    weights = np.exp(_UNDRAWN_PRIOR * np.array(priors))
    weights *= len(texts) / max(weights.sum(), 1)
    weights[np.array(strange, np.bool_)] = _STRANGER_SHARE * len(texts) / max(sum(strange), 1)
    return fit_familiarity(Model(scripts, settings), texts, languages, weights)
