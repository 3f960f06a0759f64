"""Measure what right and wrong hints do to the answers, and what a hint costs.

    python benchmarks/hints.py DATA [BACKEND]

DATA is a folder with words.tsv, queries.tsv and sentences.tsv. A wrong hint is the language of
another row, drawn at random.
"""

import random
import sys
from pathlib import Path

import numpy as np
from speed_timing import print_table, race

from polyglot_id import Detector
from polyglot_id.tables import read_table

HEADER = "de-CH,de;q=0.9,en;q=0.8,*;q=0.1"


def read(path, detector):
    known = set(detector.languages)
    rows = [row for row in read_table(path).to_pylist() if row["language"] in known]
    return [row["text"] for row in rows], [row["language"] for row in rows]


def effects(detector, texts, truths):
    chance = random.Random(0)
    others = {code: [other for other in truths if other != code] for code in set(truths)}
    wrong = [chance.choice(others[code]) for code in truths]
    plain, helped, misled = (
        np.array(detector.detect_batch(texts, hint=hint).languages)
        for hint in (None, truths, wrong)
    )
    errors, left = np.mean(plain != truths), np.mean(helped != truths)
    return f"{errors:.1%}", f"{left:.1%}", f"{np.mean(plain != misled):.2%}"


def costs(detector, texts, truths):
    detect = detector.detect
    times = race(
        {
            "plain": lambda texts: [detect(text) for text in texts],
            "header": lambda texts: [detect(text, hint=HEADER) for text in texts],
            "batch": detector.detect_batch,
            "column": lambda texts: detector.detect_batch(texts, hint=truths[: len(texts)]),
        },
        texts,
    )
    return times["header"] / times["plain"], times["column"] / times["batch"]


def main(folder, backend=None):
    detector = Detector(backend)
    rows = []
    for name in "words", "queries", "sentences":
        data = read(Path(folder) / f"{name}.tsv", detector)
        rows.append((name, *effects(detector, *data), *costs(detector, *data)))
    header = (
        "Errors",
        "With a right hint",
        "Changed by a wrong one",
        "Time, a call",
        "Time, a column",
    )
    print_table(("Text", *header), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
