"""Leave small languages out of the default model, teach them again, and see what that costs.

    python benchmarks/extending.py CORPUS DATA [SEED]

DATA is a folder with flores.tsv, pairs.tsv, queries.tsv and sentences.tsv. The languages are drawn
from those that have only a profile, which is then ruled out. Each is taught and tested on its
largest source. Their rows in DATA are left out. Then half of the queries are taught, and the other
half tested.
"""

import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from speed_timing import print_table, race

from polyglot_id import Detector
from polyglot_id.datasets.corpus import read_index, read_rows
from polyglot_id.models.words.additions import Additions
from polyglot_id.models.words.backend import bundled_model
from polyglot_id.models.words.train.additions import learn
from polyglot_id.tables import read_table

LANGUAGES, LESSONS, FEWEST_TESTED = 20, (30, 200), 100
CHANGES = "`flores` changed", "`pairs` changed", "Time to detect"
ABSENT = -1e4  # as a prior


def draw_languages(corpus, model, seed):
    """The shuffled sentences of each."""
    chance, drawn = random.Random(seed), {}
    common = {label.language for script in model.scripts for label in script.labels}
    small = {label.language for script in model.scripts for label in script.rare} - common
    names = [(name, tag) for name, tag in read_index(corpus).items() if tag.language in small]
    for name, tag in chance.sample(names, len(names)):
        sources = defaultdict(set)
        for source, sentence in read_rows(corpus, "sentences", name):
            sources[source].add(sentence)
        sentences = sorted(max(sources.values(), key=len, default=()))
        if len(sentences) >= max(LESSONS) + FEWEST_TESTED:
            drawn[tag.language] = chance.sample(sentences, len(sentences))
        if len(drawn) == LANGUAGES:
            break
    return drawn


def without(model, languages):
    def ruled_out(table):
        lanes = [x._replace(prior=ABSENT) if x.language in languages else x for x in table.labels]
        return table._replace(labels=lanes)

    scripts = [replace(x, profiles=tuple(map(ruled_out, x.profiles))) for x in model.scripts]
    return replace(model, scripts=scripts)


def first_of(sentences, count):
    return [(text, code) for code, texts in sentences.items() for text in texts[:count]]


def taught(base, pairs, path):
    learn(Additions(None, own_base=base), *zip(*pairs, strict=True)).save(path)
    return Detector(model=path)


def answers(detector, texts):
    return np.array(detector.detect_batch(texts).languages)


def changes(plain, detector, others):
    """The share of other answers that differ, and the time as a ratio."""
    *sets, timed = others
    changed = [f"{np.mean(answers(detector, x) != answers(plain, x)):.2%}" for x in sets]
    times = race({"plain": plain.detect_batch, "taught": detector.detect_batch}, timed)
    return *changed, f"{times['taught'] / times['plain']:.2f}x"


def command_costs(pairs, folder):
    """Of the whole command with its report, on the default model as it is."""
    with (folder / "data.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "language"), *pairs])
    arguments = "-m polyglot_id.cli train polyglot data.csv --base polyglot -o model -q".split()
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    size = (folder / "model" / "model.safetensors").stat().st_size
    times = f"{seconds:.1f} s", f"{used.ru_utime + used.ru_stime:.1f} s"
    return *times, f"{used.ru_maxrss / 1e3:.0f} MB", f"{size / 1e6:.2f} MB"


def adapt(data, others, path):
    rows = [(x["text"], x["language"]) for x in read_table(data / "queries.tsv").to_pylist()]
    rows = random.Random(0).sample(sorted(set(rows)), len(set(rows)))
    learn(Additions(None), *zip(*rows[::2], strict=True)).save(path)
    (texts, truths), detectors = zip(*rows[1::2], strict=True), (Detector(), Detector(model=path))
    errors = [f"{np.mean(answers(each, texts) != truths):.1%}" for each in detectors]
    header = "Queries taught", "Errors before", "Errors after", *CHANGES
    print_table(header, [(f"{len(rows[::2]):,}", *errors, *changes(*detectors, others))])


def main(corpus, data, seed=0):
    sentences = draw_languages(Path(corpus), bundled_model(), int(seed))
    base, tested = without(bundled_model(), sentences), slice(max(LESSONS), None)
    tables = (read_table(Path(data) / f"{name}.tsv") for name in ("flores", "pairs", "sentences"))
    others = [[x["text"] for x in y.to_pylist() if x["language"] not in sentences] for y in tables]
    with tempfile.TemporaryDirectory() as name:
        folder, recalls, rows = Path(name), [], []
        costs = command_costs(first_of(sentences, max(LESSONS)), folder)
        base.save(folder / "base")
        plain = Detector(model=folder / "base")
        for count in LESSONS:
            detector = taught(base, first_of(sentences, count), folder / str(count))
            own = [np.mean(answers(detector, x[tested]) == code) for code, x in sentences.items()]
            recall = (f"{measure(own):.1%}" for measure in (np.mean, np.median, np.min))
            rows.append((str(count), *recall, *changes(plain, detector, others)))
            recalls.append([f"{share:.1%}" for share in own])
        adapt(Path(data), others, folder / "queries")
    print_table(("Sentences", "Mean recall", "Median", "Lowest", *CHANGES), rows)
    print_table(("Language", *map(str, LESSONS)), zip(sentences, *recalls, strict=True))
    print_table(("Wall clock", "CPU", "Memory", "Model"), [costs])


if __name__ == "__main__":
    main(*sys.argv[1:])
