"""Train without some languages and sources, and see how the model meets them.

    python benchmarks/held_out.py CORPUS FLORES.tsv MODEL

It takes as long as training the default model. MODEL is reused if it exists.
"""

import random
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import eldc
from speed_timing import print_table

from polyglot_id import Detector
from polyglot_id.models.words.train.build import build
from polyglot_id.models.words.train.corpus import read_corpus
from polyglot_id.models.words.train.mashing import mashing
from polyglot_id.tables import read_table

SOCIAL_SOURCES = {"told_br", "germeval2018", "lv_tweets", "indonlu"}
# The corpus has no posts in Catalan, Galician or Basque, so their everyday sentences stand in.
IBERIAN, EVERYDAY_SOURCE = {"es", "pt", "ca", "gl", "eu"}, "tatoeba"
WORDS = 8


def is_held(language, source):
    return source in SOCIAL_SOURCES or (language in IBERIAN and source == EVERYDAY_SOURCE)


def as_typed(text):
    """A short message with no capitals and no accents on Latin letters."""
    letters = [unicodedata.normalize("NFD", c)[0] if c < "\u0250" else c for c in text.lower()]
    return " ".join("".join(letters).split()[:WORDS])


def wrong(answers, rows):
    misses = sum(answer != row[0] for answer, row in zip(answers, rows, strict=True))
    return f"{misses / len(rows):.1%}"


def main(corpus, flores_path, model):
    materials, table = read_corpus(Path(corpus)), read_table(flores_path)
    flores = list(zip(table["language"].to_pylist(), table["text"].to_pylist(), strict=True))
    known = {material.label.language for material in materials} & {code for code, _ in flores}
    left_out = set(random.Random(1).sample(sorted(known - IBERIAN - {"en"}), 20))
    materials = [material for material in materials if material.label.language not in left_out]
    if not Path(model).exists():
        kept = [
            replace(
                m,
                sentences={
                    s: v for s, v in m.sentences.items() if not is_held(m.label.language, s)
                },
            )
            for m in materials
        ]
        build([m for m in kept if m.sentences or m.word_lists] + mashing(), True).save(Path(model))

    detector = Detector(model=model)
    sure = (
        detector.detect_batch(text for code, text in flores if code in left_out).confidences > 0.9
    )
    print("Left out:", *sorted(left_out))
    print(f"Of their sentences, {sure.mean():.1%} get over 0.9.\n")

    eldc.init()
    posts = [
        (m.label.language, as_typed(text))
        for m in materials
        for source, texts in m.sentences.items()
        if is_held(m.label.language, source)
        for text in texts[:: len(texts) // 500 + 1]
    ]
    shared = set(eldc.LANGUAGES) & set(detector.languages)
    matched, table_rows = Detector(model=model, languages=shared), []
    for name, codes in {"All that eldc knows": shared, "es, pt, ca, eu": IBERIAN & shared}.items():
        rows = [row for row in posts if row[0] in codes]
        texts = [text for _, text in rows]
        answers = (
            detector.detect_batch(texts).languages,
            matched.detect_batch(texts).languages,
            map(eldc.detect, texts),
        )
        table_rows.append([name, f"{len(rows):,}", *(wrong(column, rows) for column in answers)])
    galician = [row for row in posts if row[0] == "gl"]
    answers = detector.detect_batch(text for _, text in galician).languages
    table_rows.append(["gl", f"{len(galician):,}", wrong(answers, galician), "", ""])
    print_table(
        ["Informal messages", "Texts", "Wrong", "Wrong, among eldc's languages", "eldc"], table_rows
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
