"""Write the table of docs/languages.md: what each language was learnt from, and how it tests.

    python benchmarks/languages.py CORPUS DATA

DATA is a folder of labelled TSV files, at any depth. Only texts of 30 bytes or more count.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from polyglot_id import Detector
from polyglot_id.datasets.corpus import read_credits, read_index, read_rows
from polyglot_id.languages import language_name

PAGE = Path(__file__).parents[1] / "docs" / "languages.md"
SHORTEST, WEAK, FEWEST_WORDS = 30, 0.9, 200
KINDS = ("general", "religious", "interface", "lexicon", "synthetic")
# What a source's `domain` in sources.json says of its kind.
DOMAINS = {
    "synthetic": "^SYNTHETIC",
    "religious": "^Bible",
    "interface": "interface|names and search words|names of emoji",
    "lexicon": "^LEXICON|headwords|keyboard",
}


def read_table(path):
    with path.open(encoding="utf-8", newline="\n") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def kinds_of_text(corpus):
    """By language. evidence.tsv knows each rare label's; for the rest, the sources tell."""
    domains = {name: source.get("domain", "") for name, source in read_credits(corpus).items()}
    path, kinds = corpus / "evidence.tsv", defaultdict(set)
    evidence = {row["label"]: row for row in read_table(path)} if path.exists() else {}
    for name, tag in read_index(corpus).items():
        if name in evidence:
            words = {kind: int(evidence[name].get(kind, 0)) for kind in KINDS}
            enough = min(FEWEST_WORDS, max(words.values()))
            kinds[tag.language] |= {kind for kind in KINDS if words[kind] >= enough}
            continue
        sources = {
            row[0] for part in ("sentences", "words") for row in read_rows(corpus, part, name)
        }
        for source in sources - {"overflow", "unilex"} or sources:  # these two may be of any kind
            fitting = (x for x, sign in DOMAINS.items() if re.search(sign, domains.get(source, "")))
            kinds[tag.language].add(next(fitting, "general"))
    return kinds


def tested(folder, detector, tags):
    """By language: how many texts there are, and how many are answered right."""
    texts, right = Counter(), Counter()
    for path in sorted(folder.rglob("*.tsv")):
        rows = [row for row in read_table(path) if (row["language"], row["script"]) in tags]
        rows = [row for row in rows if len(row["text"].encode()) >= SHORTEST]
        found = detector.detect_batch([row["text"] for row in rows]).languages
        texts.update(row["language"] for row in rows)
        right.update(code for row, code in zip(rows, found, strict=True) if code == row["language"])
    return texts, right


def main(corpus, folder):
    detector, tags = Detector(), dict.fromkeys(read_index(Path(corpus)).values())
    kinds, (texts, right) = kinds_of_text(Path(corpus)), tested(Path(folder), detector, tags)
    lines = []
    for code in detector.languages:
        scripts = " ".join(script for language, script in tags if language == code)
        learnt = ", ".join(kind for kind in KINDS if kind in kinds[code])
        share = f"{right[code] / texts[code]:.0%}" if texts[code] else ""
        share = f"**{share}**" if right[code] < WEAK * texts[code] else share
        cells = (
            f"`{code}`",
            language_name(code),
            scripts,
            learnt,
            f"{texts[code] or 'untested'}",
            share,
        )
        lines.append(f"| {' | '.join(cells)} |\n")
    PAGE.write_text(PAGE.read_text("utf-8").partition("| `")[0] + "".join(lines), "utf-8")
    codes = detector.languages
    print(f"{sum(texts[code] > 0 for code in codes)} of {len(codes)} languages were tested.")
    print(f"{sum('general' in kinds[code] for code in codes)} were learnt from general text.")
    print(f"{sum(kinds[code] == {'religious'} for code in codes)} have only religious text.")


if __name__ == "__main__":
    main(*sys.argv[1:])
