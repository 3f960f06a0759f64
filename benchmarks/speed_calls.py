"""The parts of speed.py that time calls within one process."""

import random

import eldc
import fasttext
import pandas as pd
import pyarrow as pa
import pycld2
from lingua import LanguageDetectorBuilder
from speed_timing import print_table, race

from polyglot_id import Detector

# Calls that read all of a text get no more than this many bytes a round.
MOST_BYTES = 1_000_000

detector = Detector()
eldc.init()


def each(function):
    return lambda texts: list(map(function, texts))


def cld2(text, vectors=False):
    try:
        return pycld2.detect(text, isPlainText=True, bestEffort=True, returnVectors=vectors)
    except pycld2.error:
        return None


def series(texts):
    return pd.Series(texts, dtype=pd.StringDtype("pyarrow"))


RACERS = {
    "list": lambda texts: detector.detect_batch(texts).languages,
    "Arrow": (pa.array, lambda array: detector.detect_batch(array).to_arrow()),
    "pandas": (series, lambda column: detector.detect_batch(column).to_pandas()),
    "detect": each(detector.detect),
    "rank": each(detector.rank),
    "spans": each(detector.detect_spans),
    "eldc": each(eldc.detect),
    "`map(eldc)`": (series, lambda column: column.map(eldc.detect)),
    "eldc's details": each(eldc.detect_details),
    "CLD2": each(cld2),
    "CLD2's vectors": each(lambda text: cld2(text, vectors=True)),
}
# A row's name, our racer and the peer's.
BATCHES = [
    ("list", "list", "eldc"),
    ("Arrow", "Arrow", "eldc"),
    ("pandas", "pandas", "`map(eldc)`"),
]
SINGLES = [
    ("`detect`", "detect", "eldc"),
    ("`detect`", "detect", "CLD2"),
    ("`rank`", "rank", "eldc's details"),
    ("`detect_spans`", "spans", "CLD2's vectors"),
]


def times_of(names, texts, rounds=7, **others):
    return race({name: RACERS[name] for name in names} | others, texts, rounds)


def by_set(sets, fasttext_model):
    model, rows = fasttext.load_model(str(fasttext_model)), []
    for name, texts in sets.items():
        quick = times_of(["list", "Arrow", "eldc"], texts, rounds=15)
        slow = times_of(["list", "CLD2"], texts, rounds=3, fastText=model.predict)
        known = [text for text, language in texts.items() if language in eldc.LANGUAGES]
        shared = times_of(["list", "eldc"], known, rounds=15)
        ratios = [quick["eldc"] / quick["list"], quick["eldc"] / quick["Arrow"]]
        ratios += [shared["eldc"] / shared["list"]]
        ratios += [slow[peer] / slow["list"] for peer in ("CLD2", "fastText")]
        rows.append([name, f"{quick['list']:.2f}", *ratios])
    peers = ["eldc", "eldc, from Arrow", "eldc, on its languages", "CLD2", "fastText"]
    print_table(["Set", "µs a text", *peers], rows)


def thinned(texts):
    share = min(MOST_BYTES / sum(len(text.encode()) for text in texts), 1)
    return random.Random(0).sample(sorted(texts), int(len(texts) * share))


def by_kind(scripts, contests, rounds, choose=list):
    """A row for each contest and kind of text, and a column for each script."""
    rows = []
    for name, ours, peer in contests:
        for kind in next(iter(scripts.values())):
            races = [
                times_of([ours, peer], choose(texts[kind]), rounds) for texts in scripts.values()
            ]
            rows.append([f"{name}, {kind}", peer, *(times[peer] / times[ours] for times in races)])
    print_table(["Ours", "Peer", *scripts], rows)


def by_call(sentences, words):
    lingua = LanguageDetectorBuilder.from_all_languages().with_preloaded_language_models().build()
    rows = []
    for kind, texts in {"sentences": sentences, "words": words}.items():
        for name, ours, peer in SINGLES:
            times = times_of([ours, peer], texts)
            rows.append([f"{name}, {kind}", f"{times[ours]:.1f}", peer, times[peer] / times[ours]])
    some = random.Random(0).sample(sorted(sentences), min(300, len(sentences)))
    times = times_of(["spans"], some, 3, lingua=each(lingua.detect_multiple_languages_of))
    ratio = times["lingua"] / times["spans"]
    rows.append(["`detect_spans`, sentences", f"{times['spans']:.1f}", "Lingua", ratio])
    print_table(["Ours", "µs a text", "Peer", "Speed"], rows)
