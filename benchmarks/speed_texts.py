"""The texts that speed.py times: whole sets, and texts of each kind in each script."""

import random
from collections import defaultdict
from pathlib import Path

import eldc

from polyglot_id._text.batch import StringBatch
from polyglot_id._text.clean import clean
from polyglot_id.tables import read_table

SCRIPTS = {"Latin": "Latn", "Cyrillic": "Cyrl", "Arabic": "Arab", "CJK": "Hani"}
# Words in a text or, in a script without spaces, characters.
SHORT_KINDS = {"words": (1, 2), "queries": (3, 5), "titles": (9, 16)}
CUTS = 20_000
# Bytes in a text, and how many texts.
LONG_KINDS = {"2 KB abstracts": (2000, 1000), "100 KB pages": (100_000, 60)}


def read_sets(folder):
    sets = {}
    for path in sorted(path for path in Path(folder).iterdir() if path.suffix in (".tsv", ".csv")):
        table = read_table(path)
        rows = dict(zip(table["text"].to_pylist(), table["language"].to_pylist(), strict=True))
        sets[path.stem] = rows  # by text, so that none repeats
    return sets


def cut(sentence, words, characters, chance):
    pieces, length, gap = sentence.split(), words, " "
    if len(pieces) < len(sentence) / 15:
        pieces, length, gap = sentence, characters, ""
    first = chance.randrange(max(len(pieces) - length, 1))
    return gap.join(pieces[first : first + length])


def kinds_of(by_language):
    """Texts of each kind, cut and joined from one script's sentences. None repeats."""
    chance = random.Random(0)
    every = [sentence for group in by_language.values() for sentence in group]
    kinds = {
        kind: sorted({cut(text, *lengths, chance) for text in chance.choices(every, k=CUTS)})
        for kind, lengths in SHORT_KINDS.items()
    }
    kinds["sentences"] = every
    for kind, (size, count) in LONG_KINDS.items():
        kinds[kind] = []
        for group in chance.choices(list(by_language.values()), k=count):
            mean = sum(len(sentence.encode()) for sentence in group[:50]) / len(group[:50])
            kinds[kind].append(" ".join(chance.choices(group, k=round(size / mean))))
    return kinds


def by_script_and_kind(sentences):
    """Only languages that eldc knows are used."""
    grouped = defaultdict(lambda: defaultdict(list))
    scripts = clean(StringBatch(list(sentences)))[1]
    for (text, language), script in zip(sentences.items(), scripts, strict=True):
        if language in eldc.LANGUAGES:
            grouped[script][language].append(text)
    return {name: kinds_of(grouped[code]) for name, code in SCRIPTS.items() if code in grouped}
