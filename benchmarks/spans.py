"""Score `detect_spans`.

    python benchmarks/spans.py MIXED.jsonl SENTENCES.tsv

MIXED has `text` and `spans` ([start, end, language]); SENTENCES has `language` and `text`.
"""

import json
import random
import sys
from pathlib import Path

from speed_timing import print_table

from polyglot_id import Detector
from polyglot_id.tables import read_table


def right_letters(detector, examples):
    right = total = 0
    for text, spans in examples:
        found = [None] * len(text)
        for span in detector.detect_spans(text):
            found[span.start : span.end] = [span.language] * (span.end - span.start)
        for start, end, language in spans:
            letters = [found[at] for at in range(start, end) if text[at].isalpha()]
            right, total = right + letters.count(language), total + len(letters)
    return f"{right / total:.2%}"


def joined(sentences, count):
    """Texts of two to four sentences, each in another language."""
    chance = random.Random(0)
    for _ in range(count):
        text, spans = "", []
        for language, sentence in dict(chance.sample(sentences, chance.randint(2, 4))).items():
            spans.append((len(text), len(text) + len(sentence), language))
            text += f"{sentence} "
        yield text, spans


def main(mixed_path, sentences_path):
    detector, table = Detector(), read_table(sentences_path)
    lines = Path(mixed_path).read_text("utf-8").split("\n")
    mixed = [(row["text"], row["spans"]) for row in map(json.loads, filter(None, lines))]
    rows = zip(table["language"].to_pylist(), table["text"].to_pylist(), strict=True)
    sentences = [row for row in rows if row[0] in detector.languages]
    known = [row for row in sentences if detector.detect(row[1]) == row[0]]
    split = sum(len(detector.detect_spans(text).shares) > 1 for _, text in sentences)
    rows = [
        ["Letters right in mixed speech", right_letters(detector, mixed)],
        ["Letters right in joined sentences", right_letters(detector, joined(sentences, 3000))],
        [
            "The same, of sentences that `detect` gets right",
            right_letters(detector, joined(known, 3000)),
        ],
        ["Sentences of one language that are split", f"{split / len(sentences):.2%}"],
    ]
    print_table(["Spans", "Measured"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
