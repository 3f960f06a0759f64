"""Training material by label, from a corpus folder or from a user's labelled texts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import batches
from polyglot_id._text.characters import SCRIPT_NAMES, SHARED_KINDS, script_kind
from polyglot_id._text.clean import clean
from polyglot_id._text.han import han_script
from polyglot_id.datasets.corpus import read_index, read_rare_names, read_rows, read_speakers
from polyglot_id.datasets.labels import label_tag
from polyglot_id.errors import DataError, unknown_name
from polyglot_id.languages import UNDETERMINED, written_script
from polyglot_id.models.words.train.priors import LEAST_COMMON, corpus_prior
from polyglot_id.results import Label

# Word lists that serve several labels and are no label of their own.
_SHARED_LISTS = dict.fromkeys(("bos_Latn", "hrv_Latn", "srp_Latn"), "hbs_Latn")
# The sources of text in no language that share a label. Lists of names are like real titles.
_NO_LANGUAGE = (
    ("zxx_code", "zxx_config"),
    ("zxx_logs", "zxx_ocr_junk", "zxx_identifiers", "zxx_tables", "zxx_lorem"),
)
_NO_LANGUAGE_PRIOR = 1.0
# Romanising a list by rule leaves its names and English words as they were. Those that are rarer
# than this are dropped, or the label would take any title that is full of names.
_BY_RULE, _SURELY_OWN = "romanised_by_rule", 2e-4
_SOME_WORDS = re.compile(r"(?:[^ ]+ ?){1,200}")  # a line of a list can outgrow a text
_FREQUENCY = re.compile(r"\d+\.?\d*(e[-+]?\d+)?", re.I)
_SCRIPTS = {*filter(None, SCRIPT_NAMES), *SHARED_KINDS}
# A user's label gets a model in each script that this share of its texts are in.
_LEAST_SCRIPT_SHARE = 0.02
_USER_PRIOR = 4.0  # of the commonest label

WordList = tuple[list[str], NDArray[np.float64]]
"""Lines of words, and the frequency of the words of each line."""


@dataclass(frozen=True)
class Material:
    """All the text of one label, by source."""

    label: Label
    prior: float
    sentences: dict[str, list[str]]
    word_lists: dict[str, WordList] = field(default_factory=dict)

    @property
    def script(self) -> int:
        return script_kind(self.label.script or "")

    @property
    def is_rare(self) -> bool:
        return self.prior < LEAST_COMMON

    @property
    def amount(self) -> int:
        """The characters of all its text."""
        lists = (lines for lines, _ in self.word_lists.values())
        return sum(sum(map(len, lines)) for lines in (*self.sentences.values(), *lists))


def read_corpus(folder: Path) -> list[Material]:
    """Read `languages.tsv`, `sentences/<label>.tsv.xz` and `words/<label>.tsv.xz`."""
    rare, speakers, materials = read_rare_names(folder), read_speakers(folder), []
    for name, tag in read_index(folder).items():
        label = Label(*tag)
        prior = corpus_prior(name, label, speakers.get(tag.language, 0), name in rare)
        material = _read_label(folder, name, label, prior)
        materials += _by_kind(material) if tag.language == UNDETERMINED else [material]
    lists = (
        own for each in materials if each.label.language == "en" for own in each.word_lists.values()
    )
    english = {word for lines, _ in lists for line in lines for word in line.lower().split()}
    return [_without_loans(material, english) for material in materials]


def _without_loans(material: Material, english: set[str]) -> Material:
    if _BY_RULE not in material.word_lists:
        return material
    lines, frequencies = material.word_lists[_BY_RULE]
    kept = [
        " ".join(
            word for word in line.split() if share >= _SURELY_OWN or word.lower() not in english
        )
        for line, share in zip(lines, frequencies, strict=True)
    ]
    return replace(material, word_lists=material.word_lists | {_BY_RULE: (kept, frequencies)})


def _by_kind(no_language: Material) -> list[Material]:
    sources = no_language.sentences
    kinds = [{name: sources[name] for name in names if name in sources} for names in _NO_LANGUAGE]
    parts = [replace(no_language, sentences=kind) for kind in kinds if kind] or [no_language]
    return [replace(part, prior=_NO_LANGUAGE_PRIOR) for part in parts]


def _read_label(folder: Path, name: str, label: Label, prior: float) -> Material:
    if label.script not in _SCRIPTS:
        raise unknown_name(f"script of {name},", label.script, _SCRIPTS)
    sentences = defaultdict(list)
    for source, sentence in read_rows(folder, "sentences", name):
        sentences[source].append(sentence)
    lists: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for stem in filter(None, (name, _SHARED_LISTS.get(name))):
        for source, per_billion, words in read_rows(folder, "words", stem):
            lines = (match[0] for match in _SOME_WORDS.finditer(words))
            if not _FREQUENCY.fullmatch(per_billion) or not float(per_billion):
                raise DataError(f"words/{stem}.tsv.xz has {per_billion!r} for a frequency above 0.")
            frequency = float(per_billion) / 1e9
            lists[source if stem == name else "shared"] += [(line, frequency) for line in lines]
    if not sentences and not lists:
        raise DataError(f"{folder} lists {name} in languages.tsv, but has no text for it.")
    word_lists = {
        source: ([words for words, _ in rows], np.array([frequency for _, frequency in rows]))
        for source, rows in lists.items()
    }
    return Material(label, prior, dict(sentences), word_lists)


def cleaned_rows(texts: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each text after cleaning, and its main script."""
    return (row for batch in batches(texts) for row in zip(*clean(batch), strict=True))


def group_texts(texts: Sequence[str], labels: Sequence[str]) -> list[Material]:
    """Sort a user's texts by language and script. A label's prior follows its number of texts."""
    tags = {label: label_tag(label) for label in set(labels)}
    groups: dict[Label, list[str]] = defaultdict(list)
    for spelling, (text, script) in zip(labels, cleaned_rows(texts), strict=True):
        language, named = tags[spelling]
        if script == "Hani":
            form = named if named in ("Hans", "Hant") else han_script(text)
            script = written_script(language, form)
        if script:
            groups[Label(language, script)].append(text)
    totals: Counter[str] = Counter()
    for label, members in groups.items():
        totals[label.language] += len(members)
    if missing := sorted({tag.language for tag in tags.values()} - totals.keys()):
        raise DataError(f"No text labelled {missing[0]!r} has any words. Remove those rows.")
    most = max(map(len, groups.values()))
    return [
        Material(label, max(_USER_PRIOR + np.log(len(members) / most), 0), {"texts": members})
        for label, members in sorted(groups.items())
        if len(members) >= _LEAST_SCRIPT_SHARE * totals[label.language]
    ]
