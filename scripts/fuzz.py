"""Fuzz `detect`, `detect_batch` and `detect_spans`: `POLYGLOT_ID_CHECKED=1 python fuzz.py MINUTES`.

Texts are spliced from the tests' data, markup and random characters. It stops at the first access
out of bounds or broken promise, and prints the seed, which a second argument starts from.
"""

import json
import random
import sys
import time
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from polyglot_id import Detector

DATA = Path(__file__).parents[1] / "tests" / "data"
LINES = [line for path in DATA.glob("*.jsonl") for line in path.read_bytes().splitlines()]
TEXTS = [json.loads(line)["text"] for line in LINES]
TEXTS += (DATA / "prose.txt").read_text("utf-8").split("\n\n")
MARKS = r"""
< > </ <script> </script> <!-- --> =" " ' ` ``` ~~~ $ $$ \[ \] { } \begin{align} \end{align}
\u0436 \'e =C3 %A9 & &amp; &#x1D400; : = , ( ) _ ^ -
a A é ß İ ŀ ㌄ ﷺ ¨ Ã Ð ° 漢 の ｶﾞ 한 я о α क ක
""".split()
MARKS += [" ", "  ", "\n", "\r\n", "\t", "\0", "\x7f", "\u0301", "\u200b", "\ud800"]
DETECTORS = [Detector(), Detector(languages=["en", "ru", "ja"], priors={"ru": 50})]


def piece(chance: random.Random) -> str:
    kind, text = chance.random(), chance.choice(TEXTS)
    if kind < 0.45:
        return text[chance.randint(0, len(text)) :][: chance.choice((3, 20, 500))]
    if kind < 0.9:
        return chance.choice(MARKS)
    return chr(chance.randrange(chance.choice((0x800, 0x10000, 0x110000))))


def any_text(chance: random.Random) -> str:
    pieces = chance.choices((1, 3, 10, 60, 600), (20, 30, 30, 18, 2))[0]
    text = "".join(piece(chance) for _ in range(chance.randint(0, pieces)))
    size = chance.choices((0, 256, 8192, 16_384, 70_000), (90, 6, 1.5, 1.5, 1))[0]
    return (
        (text * (size // max(len(text), 1) + 1))[: size + chance.randint(-2, 2)] if size else text
    )


def check(chance: random.Random) -> int:
    detector, texts = chance.choice(DETECTORS), [any_text(chance) for _ in range(40)]
    for text, in_batch in zip(texts, detector.detect_batch(texts), strict=True):
        found, ranked = detector.detect(text), detector.rank(text, 300)
        assert found.to_dict() == in_batch.to_dict() == ranked[0].to_dict(), text
        assert len(set(ranked)) == len(ranked), text
        assert 0 <= sum(each.confidence for each in ranked) <= 1 + 1e-6, text
        spans = detector.detect_spans(text)
        edges = [0, *(edge for span in spans for edge in span[:2]), len(text)]
        assert all(a <= b for a, b in pairwise(edges)), text
        assert all(span.start < span.end and 0 <= span.confidence <= 1 for span in spans), text
    # Arrow's bytes need not be UTF-8.
    rows = [bytearray(text, "utf-8", "surrogatepass") for text in texts]
    for row in filter(None, rows):
        row[chance.randrange(len(row))] = chance.randrange(256)
    column = pa.array(map(bytes, rows), pa.binary()).view(pa.string())
    assert np.isfinite(detector.detect_batch(column).confidences).all()
    return len(texts)


if __name__ == "__main__":
    end, texts = time.monotonic() + 60 * float(sys.argv[1]), 0
    for seed in count(int(sys.argv[2]) if sys.argv[2:] else 0):
        try:
            texts += check(random.Random(seed))
        except BaseException:
            print(f"Failed at seed {seed}.")
            raise
        if time.monotonic() > end:
            break
    print(f"Nothing found in {texts:,} texts.")
