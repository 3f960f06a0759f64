"""Measure the default model's confidence.

    python benchmarks/confidence.py DATA

DATA is a folder with words.tsv, pairs.tsv, queries.tsv, sentences.tsv and flores.tsv. It prints
the tables of docs/confidence.md, and writes its plot.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from speed_timing import print_table

from polyglot_id import Detector
from polyglot_id.evaluation import plots
from polyglot_id.evaluation.metrics import score
from polyglot_id.models.words.backend import BUNDLED
from polyglot_id.models.words.format import Model
from polyglot_id.tables import read_table

DOCS = Path(__file__).parents[1] / "docs"
THRESHOLDS = (0, 0.5, 0.7, 0.9, 0.99)
TEN = ["en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "uk"]
KNOWN = {label[:2] for script in Model.load(BUNDLED).scripts for label in script.lanes}


def read(path):
    """The rows in a language and script that the model has."""
    rows = read_table(path).to_pylist()
    return [(r["text"], r["language"]) for r in rows if (r["language"], r["script"]) in KNOWN]


def pages(sentences):
    """Twenty sentences of one language at a time."""
    groups = defaultdict(list)
    for text, language in sentences:
        groups[language].append(text)
    chance = random.Random(0)
    return [
        (" ".join(chance.sample(texts, 20)), code)
        for code, texts in groups.items()
        for _ in range(10)
    ]


def run(detector, rows):
    texts, gold = zip(*rows, strict=True)
    found = detector.detect_batch(texts)
    return found, np.array(found.languages) == gold, score(texts, gold, found, detector.languages)


def main(folder):
    detector, limited = Detector(), Detector(languages=TEN)
    names = {
        "Single words": "words",
        "Word pairs": "pairs",
        "Queries": "queries",
        "Sentences": "sentences",
        "FLORES": "flores",
    }
    sets = {name: read(Path(folder, f"{stem}.tsv")) for name, stem in names.items()}
    sets["Pages"] = pages(sets["Sentences"])
    runs = {name: run(detector, rows) for name, rows in sets.items()}
    for name in ("Single words", "Sentences"):
        runs[f"{name}, ten languages"] = run(limited, [row for row in sets[name] if row[1] in TEN])

    rows = []
    for name, (found, right, scores) in runs.items():
        kept = [found.confidences >= threshold for threshold in THRESHOLDS]
        cells = [
            f"{right[keep].mean():.1%} of {keep.mean():.0%}" if keep.any() else "none"
            for keep in kept
        ]
        rows.append([name, *cells, f"{scores.calibration_error:.3f}"])
    print_table(
        ["Text", *(f"≥ {threshold}" for threshold in THRESHOLDS), "Calibration error"], rows
    )
    others = [text for text, code in sets["Sentences"] if code not in TEN]
    sure = limited.detect_batch(others).confidences > 0.9
    print(f"Of sentences outside the ten, {sure.mean():.1%} get over 0.9.")

    shown = ("Single words", "Queries", "Sentences", "Single words, ten languages")
    figure = plots.calibration({name: runs[name][2] for name in shown})
    (DOCS / "images" / "reliability.svg").write_bytes(plots.svg(figure))


if __name__ == "__main__":
    main(sys.argv[1])
