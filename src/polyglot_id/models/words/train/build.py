"""The steps from training material to a model.

A trial model, built without some text and some languages, shows how far to trust each kind
of evidence. The final model is built from everything and weighed by what the trial showed.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from tqdm import tqdm

from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words.backend import bundled_model
from polyglot_id.models.words.format import Fitted, GramTables, Model, ModelLabel, Profiles, Script
from polyglot_id.models.words.packing import pack_profiles
from polyglot_id.models.words.train import calibration
from polyglot_id.models.words.train.columns import ScriptMaterial, by_script
from polyglot_id.models.words.train.corpus import Material
from polyglot_id.models.words.train.entries import Entry, make_entries
from polyglot_id.models.words.train.evidence import Evidence, Matrix
from polyglot_id.models.words.train.examples import Examples, make_examples
from polyglot_id.models.words.train.held_back import draw_cuts
from polyglot_id.models.words.train.priors import LEAST_COMMON
from polyglot_id.models.words.train.tokens import tokenize
from polyglot_id.models.words.train.trial_texts import RARE, TrialTexts, cut_texts, in_proportion
from polyglot_id.models.words.train.weigher import Weigher
from polyglot_id.models.words.train.word_tables import (
    BLOCK_WORDS,
    ScoredWords,
    pack_words,
    score_words,
)

_MODEL_BYTES = 74_700_000  # of the tables
_WORD_ROWS, _ROW_POWER = 1700, 0.7  # times a script's number of rivals to this power
_RARE_RIVAL, _JUNK_RIVAL = 0.3, 0.05  # what these count for
# Words offered for each slot: when space is short, the least valuable overflow their buckets.
_TIGHT_LOAD, _ROOMY_LOAD = 1.1, 0.5
_WEIGHER_CUTS, _WEIGHER_EPOCHS, _FEWEST_EXAMPLES = 900_000, 8, 2000
_CALIBRATION_CUTS, _TRIAL_ROWS = 200_000, 260_000
# The trial leaves out one in this many of the smaller languages, to stand for unknown ones.
_STRANGER_RATIO, _STRANGER_PRIOR, _FEWEST_FOR_STRANGERS = 9, 1.5, 50
_FEWEST_FOR_JUDGE = 100  # rare labels with held-back text. With fewer, a model borrows ours

Progress = Callable[..., Iterable[Any]]


@dataclass(frozen=True)
class _Group:
    """The labels of one script."""

    columns: list[Entry]
    rare: list[Entry]
    strangers: list[Entry]

    @property
    def script(self) -> int:
        return self.columns[0].script

    @cached_property
    def evidence(self) -> Evidence:
        priors = np.array([entry.prior for entry in self.columns])
        named = priors[[entry.label.language != UNDETERMINED for entry in self.columns]]
        rivals = max(np.where(named < LEAST_COMMON, _RARE_RIVAL, 1).sum() - 1, 0) + _JUNK_RIVAL
        return Evidence([x.lexicon for x in self.columns if x.lexicon], priors, rivals)

    @cached_property
    def profiles(self) -> Profiles:
        return pack_profiles([entry.profile for entry in (*self.columns, *self.rare)])

    @property
    def row_count(self) -> int:
        return int(_WORD_ROWS * self.evidence.rivals**_ROW_POWER)

    def without_tables(self) -> Script:
        return Script(list(map(_label, self.columns)), None, (self.profiles,))


@dataclass(frozen=True)
class _Draft:
    """A script with its words scored. It holds no lexicon, so those can be freed."""

    script: Script
    grams: GramTables
    words: ScoredWords
    priors: Matrix
    row_count: int

    @classmethod
    def of(cls, group: _Group, words: ScoredWords, row_count: int) -> _Draft:
        return cls(
            group.without_tables(), group.evidence.grams, words, group.evidence.priors, row_count
        )

    def pack(self, least_worth: float, load: float) -> Script:
        words = pack_words(self.words, self.priors, least_worth, load, self.row_count)
        return replace(self.script, tables=(words, self.grams))


def build(materials: Sequence[Material], show_progress: bool) -> Model:
    """Each `del` frees a gigabyte or more."""
    progress = partial(tqdm, disable=not show_progress)
    groups, trial_groups = _count(by_script(materials), progress)
    del materials
    lone = [group.without_tables() for group in groups if len(group.columns) == 1]
    groups, trial_groups = ([x for x in each if x.columns[1:]] for each in (groups, trial_groups))
    weigher = _fit_weigher(trial_groups, progress)
    trial_drafts, texts = _meet_texts(trial_groups, weigher, progress)
    del trial_groups
    drafts = _score(groups, weigher, progress)
    del groups
    scripts, least_worth = _pack(drafts, progress)
    del drafts
    trial = [draft.pack(least_worth, _ROOMY_LOAD) for draft in trial_drafts]
    return _calibrated(scripts + lone, trial, texts, weigher)


def _label(entry: Entry) -> ModelLabel:
    assert entry.lexicon
    numbers = (entry.prior, entry.lexicon.unseen, entry.lexicon.entropy)
    language, script, *_ = entry.label
    return ModelLabel(language, script or "", *(round(float(number), 4) for number in numbers))


def _count(scripts: list[ScriptMaterial], progress: Progress) -> tuple[list[_Group], list[_Group]]:
    """For the final model, and for the trial."""
    labels = sum(len(columns) + len(rare) for columns, rare in scripts)
    ticks: Iterator[object] = iter(progress(range(labels), "Counting words"))
    final, trial = [], []
    for script in scripts:
        columns, rare = (
            [make_entries(x, each is script.columns) for x, _ in zip(each, ticks, strict=False)]
            for each in script
        )
        final.append(_Group([x for x, _ in columns], [x for x, _ in rare], []))
        left_out = _choose_strangers(script) if labels >= _FEWEST_FOR_STRANGERS else []
        kept = [x for _, x in columns if x.label.language not in left_out]
        strangers = [x for _, x in columns if x.label.language in left_out]
        trial.append(_Group(kept, [x for _, x in rare], strangers))
    next(ticks, None)
    return final, trial


def _choose_strangers(script: ScriptMaterial) -> list[str]:
    """A script with many rare labels needs none, for those can stand for unknown languages."""
    columns = script.columns
    priors = {m.label.language: m.prior for m in sorted(columns, key=lambda m: m.prior)}
    sentences = {m.label.language for m in columns if m.sentences} - {UNDETERMINED}
    small = sorted(code for code in sentences if priors[code] <= _STRANGER_PRIOR)
    count = len(columns) // _STRANGER_RATIO if len(script.rare) < _FEWEST_FOR_JUDGE else 0
    return random.Random(0).sample(small, min(len(small), count))


def _per_share(groups: list[_Group], cuts: int) -> float:
    return cuts / (sum(entry.held.share for group in groups for entry in group.columns) or 1)


def _fit_weigher(groups: list[_Group], progress: Progress) -> Weigher:
    weigher, parts = Weigher(), []
    for group in progress(groups, "Cutting held-back text"):
        held = [entry.held for entry in group.columns]
        cuts = draw_cuts(held, group.script, _per_share(groups, _WEIGHER_CUTS), seed=0)
        languages = [entry.label.language for entry in group.columns]
        parts += make_examples(group.evidence, languages, cuts)
    if sum(len(part.base) for part in parts) >= _FEWEST_EXAMPLES:
        examples = Examples.concat(parts)
        parts.clear()
        list(progress(weigher.fit(examples, _WEIGHER_EPOCHS), "Weighing evidence", _WEIGHER_EPOCHS))
    return weigher


def _meet_texts(
    groups: list[_Group], weigher: Weigher, progress: Progress
) -> tuple[list[_Draft], list[TrialTexts]]:
    """Texts to calibrate on, and their words: the trial model needs no others."""
    drafts, texts, per_share = [], [], _per_share(groups, _CALIBRATION_CUTS)
    for group in progress(groups, "Scoring the trial's words"):
        texts.append(cut_texts(group.columns, group.rare, group.strangers, per_share))
        met = np.unique(group.evidence.find(tokenize(list(texts[-1].texts)).words.keys))
        words = score_words(group.evidence, weigher, met[met >= 0], iter(()))
        drafts.append(_Draft.of(group, words, _TRIAL_ROWS))
    return drafts, texts


def _score(groups: list[_Group], weigher: Weigher, progress: Progress) -> list[_Draft]:
    sizes = [len(group.evidence.words) for group in progress(groups, "Spelling")]
    blocks = sum(-(-size // BLOCK_WORDS) for size in sizes)
    ticks: Iterator[object] = iter(progress(range(blocks), "Scoring words"))
    drafts = [
        _Draft.of(x, score_words(x.evidence, weigher, np.arange(size), ticks), x.row_count)
        for x, size in zip(groups, sizes, strict=True)
    ]
    next(ticks, None)
    return drafts


def _pack(drafts: list[_Draft], progress: Progress) -> tuple[list[Script], float]:
    """The scripts' tables, and the least worth of a word that fits in them."""
    taken = sum(
        sum(table.nbytes for table in (*draft.grams, *draft.script.profiles[0].tables))
        + draft.row_count * draft.words.rows.shape[1]
        for draft in drafts
    )
    slots = (_MODEL_BYTES - taken) // 4
    worths = np.sort(np.concatenate([np.zeros(1), *(draft.words.worth for draft in drafts)]))
    offered = min(len(worths), int(slots * _TIGHT_LOAD))
    least_worth, load = float(worths[-offered]), max(offered / slots, _ROOMY_LOAD)
    return [draft.pack(least_worth, load) for draft in progress(drafts, "Packing")], least_worth


def _calibrated(
    scripts: list[Script], trial: list[Script], parts: list[TrialTexts], weigher: Weigher
) -> Model:
    settings = Fitted(
        weigher.damping, weigher.spelling_slopes.tolist(), calibration.ALWAYS_FAMILIAR
    )
    texts = in_proportion(parts) if parts else None
    if texts and len(set(texts.languages[texts.standings == RARE])) >= _FEWEST_FOR_JUDGE:
        closed = replace(settings, least_gate=1e3)
        gate, crowding = calibration.fit_gate(Model(trial, closed), texts)
        scripts, trial = (calibration.with_crowding(each, crowding) for each in (scripts, trial))
        settings = replace(settings, gate=gate, judges_all=True)
        settings = replace(settings, judge=calibration.fit_judge(Model(trial, settings), texts))
    else:
        default = bundled_model().settings
        settings = replace(settings, gate=default.gate, judge=default.judge)
    if texts:
        familiarity = calibration.fit_familiarity(Model(trial, settings), texts)
        settings = replace(settings, familiarity=familiarity)
    return Model(scripts, settings)
