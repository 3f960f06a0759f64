"""Each wrapped detector's accuracy, and what `detect_batch` adds to its library's fastest call.

    python benchmarks/wrapped.py DATA.tsv --fasttext-model lid.176.ftz [-b cld2 -b lingua]

Times are CPU time on one thread, on fresh strings.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

import random
import statistics
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle, islice

import click

from polyglot_id import Detector
from polyglot_id._core.registry import find_entry
from polyglot_id.datasets import read_labelled


def cld2(model):
    from pycld2 import detect

    return [lambda texts: list(map(detect, texts))]


def cld3(model):
    import gcld3

    find = gcld3.NNetLanguageIdentifier(0, 1000).FindLanguage
    return [lambda texts: [find(text).language for text in texts]]


def eldc(model):
    from eldc import detect, init

    init()
    return [lambda texts: list(map(detect, texts))]


def fasttext(model):
    from fasttext import load_model

    loaded = load_model(model)
    return [
        loaded.predict,
        lambda texts: [loaded.f.predict(text + "\n", 1, 0.0, "strict") for text in texts],
    ]


def fastspell(model):
    from fastspell import FastSpell
    from fasttext import load_model

    class WithModel(FastSpell):
        def download_fasttext(self):
            self.model = load_model(model)

    check = WithModel("es", mode="aggr").getlang
    return [lambda texts: list(map(check, texts))]


def langid(model):
    from langid import classify

    return [lambda texts: list(map(classify, texts))]


def langdetect(model):
    from langdetect import LangDetectException, detect

    def each(texts):
        for text in texts:
            with suppress(LangDetectException):
                detect(text)

    return [each]


def lingua(model):
    from lingua import LanguageDetectorBuilder

    detector = LanguageDetectorBuilder.from_all_languages().with_preloaded_language_models().build()
    return [
        detector.detect_languages_in_parallel_of,
        lambda texts: list(map(detector.detect_language_of, texts)),
    ]


def transformers(model):
    from transformers import pipeline

    from polyglot_id.backends.transformers import DEFAULT_MODEL, DEFAULT_REVISION

    classify = pipeline("text-classification", DEFAULT_MODEL, revision=DEFAULT_REVISION)
    return [
        lambda texts, size=size: classify(sorted(texts, key=len), batch_size=size, truncation=True)
        for size in (1, 4)  # larger batches of a round's few texts are mostly padding
    ]


# Each library's candidates for its fastest call, and how many texts make a round.
LIBRARIES = {
    cld2: 8192,
    cld3: 4096,
    eldc: 8192,
    fasttext: 8192,
    fastspell: 4096,
    langid: 512,
    langdetect: 256,
    lingua: 256,
    transformers: 64,
}
BY_NAME = {library.__name__: library for library in LIBRARIES}


def joined(labelled, characters, count=256):
    """Texts of that length, each made of random texts with one label."""
    by_label = defaultdict(list)
    for text, label in zip(labelled.texts, labelled.labels, strict=True):
        if text.isprintable():
            by_label[label].append(text)
    chance = random.Random(0)
    return [
        " ".join(chance.choices(texts, k=characters))[:characters]
        for texts in islice(cycle(by_label.values()), count)
    ]


def microseconds(call, texts):
    fresh = [text.encode().decode() for text in texts]  # a str keeps its UTF-8 once it is used
    start = time.process_time()
    call(fresh)
    return (time.process_time() - start) / len(texts) * 1e6


def compare(calls, texts, size, rounds):
    """The median time of each call. They take turns, so that a busy machine slows all alike."""
    samples = [random.Random(n).sample(texts, min(size, len(texts))) for n in range(rounds + 1)]
    times = [[microseconds(call, sample) for call in calls] for sample in samples]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


@click.command(help=__doc__)
@click.argument("data")
@click.option("-b", "--backend", "names", multiple=True, type=click.Choice(list(BY_NAME)))
@click.option("--fasttext-model", help="Without it, fasttext and fastspell are left out.")
@click.option("--characters", type=int, help="Time texts of this length, joined from DATA's.")
@click.option("--rounds", default=7, show_default=True)
@click.option("--accuracy/--no-accuracy", default=True, help="It takes a pass over all of DATA.")
def main(data, names, fasttext_model, characters, rounds, accuracy):
    labelled = read_labelled(data)
    printable = [text for text in labelled.texts if text.isprintable()]  # or the libraries raise
    if characters:
        printable = joined(labelled, characters)
    print("| Backend | Accuracy | Library, µs | `detect_batch`, µs | Added, µs | Ratio |")
    print("|---|---|---|---|---|---|")
    for name in names or BY_NAME:
        options = {"model": fasttext_model} if name in ("fasttext", "fastspell") else {}
        if not find_entry(name).installed or None in options.values():
            continue
        right = ""
        if accuracy:
            found = Detector(name, **options).detect_batch(labelled.texts)
            pairs = zip(found, labelled.labels, strict=True)
            right = f"{statistics.mean(one == label for one, label in pairs):.2%}"
        if name == "fastspell":
            options["target"] = "es"  # the library has no mode without one
        detector = Detector(name, **options)
        calls = [lambda texts, detect=detector.detect_batch: detect(texts).languages]
        calls += BY_NAME[name](fasttext_model)
        ours, *theirs = compare(calls, printable, LIBRARIES[BY_NAME[name]], rounds)
        own = min(theirs)
        cells = f"{own:.1f} | {ours:.1f} | {ours - own:+.1f} | {ours / own:.2f}"
        print(f"| `{name}` | {right} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
