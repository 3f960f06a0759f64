"""Count each label's words: for the final model from all its text, and for the trial from less."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

import numpy as np

from polyglot_id._text.characters import script_kind
from polyglot_id.errors import DataError
from polyglot_id.models.words.packing import Profile
from polyglot_id.models.words.train.corpus import Material
from polyglot_id.models.words.train.held_back import HeldBack, hold_back
from polyglot_id.models.words.train.lexicon import Lexicon, Source, count_source, mix_sources
from polyglot_id.models.words.train.profile_tables import PROFILE_WORDS, make_profile
from polyglot_id.results import Label

# The trial learns some rare labels from few sentences, as it would a language that a user adds.
_STARVED_SHARE, _FEW_SENTENCES = 0.2, (20, 30, 60, 200)
_INVENTED_SENTENCES, _INVENTED_WORDS = 30, 30


@dataclass(frozen=True)
class Entry:
    """One label, ready to be modelled."""

    label: Label
    prior: float
    profile: Profile
    held: HeldBack
    lexicon: Lexicon | None  # a label with no column needs none

    @property
    def script(self) -> int:
        return script_kind(self.label.script or "")


def count_lexicon(material: Material, lists: list[Source]) -> Lexicon:
    """From its sentences, and those of the counted `lists` that it has."""
    sources = [source for source in lists if source.name in material.word_lists]
    sources += [count_source(*pair, material.script) for pair in material.sentences.items()]
    if sources := [source for source in sources if len(source.words)]:
        return mix_sources(sources)
    language, script, *_ = material.label
    raise DataError(f"The text of {language} has no words in the script {script}.")


def make_entries(material: Material, has_column: bool) -> tuple[Entry, Entry]:
    """For the final model, and for the trial."""
    lists = [
        count_source(name, lines, material.script, frequencies)
        for name, (lines, frequencies) in material.word_lists.items()
    ]
    kept, held = hold_back(material)
    whole = count_lexicon(material, lists)
    if not has_column:
        kept = kept if held.is_new_domain else _starved(kept)
        held = held if held.sentences else _invented(whole)

    def entry(lexicon: Lexicon) -> Entry:
        profile = make_profile(material.label, material.prior, lexicon)
        return Entry(material.label, material.prior, profile, held, lexicon if has_column else None)

    final = entry(whole)
    return final, entry(count_lexicon(kept, lists)) if material.sentences else final


def _starved(material: Material) -> Material:
    chance = random.Random(material.label.language)
    lines = [line for source in material.sentences.values() for line in source]
    if chance.random() > _STARVED_SHARE or len(lines) < max(_FEW_SENTENCES):
        return material
    few = chance.sample(lines, chance.choice(_FEW_SENTENCES))
    return replace(material, sentences={"few": few}, word_lists={})


def _invented(lexicon: Lexicon) -> HeldBack:
    """Words drawn from a list stand in for sentences, if it has many that its profile lacks."""
    if len(lexicon.words) < 1.3 * PROFILE_WORDS:
        return HeldBack([], [], 0.0)
    odds = lexicon.probabilities / lexicon.probabilities.sum()
    drawn = np.random.default_rng(0).choice(
        len(odds), (_INVENTED_SENTENCES, _INVENTED_WORDS), p=odds
    )
    lines = [" ".join(lexicon.words.take(row).strings()) for row in drawn]
    return HeldBack(lines, [1.0] * len(lines), 0.0)
