"""Time `detect_records` beside a plain loop over eldc, the fastest other detector.

    python benchmarks/records.py RECORDS.jsonl OPENALEX_WORKS.jsonl

The answers are compared with eldc on the titles, and with the flags, with eldc on every field.
"""

import json
import random
import sys
import time
from pathlib import Path

import eldc
import pyarrow as pa

from polyglot_id import Detector
from polyglot_id.records import detect_records


def best_time(work, *arguments):
    times = []
    for _ in range(5):
        started = time.process_time()
        work(*arguments)
        times.append(time.process_time() - started)
    return min(times)


def fields(row):
    """What a script of one's own would do with a record or a work."""
    if "primary_location" not in row:
        return row["title"], row["abstract"], row["journal"]
    index = row["abstract_inverted_index"] or {}
    words = sorted((place, word) for word, places in index.items() for place in places)
    source = (row["primary_location"] or {}).get("source") or {}
    return row["title"], " ".join(word for _, word in words), source.get("display_name")


def eldc_on_titles(rows):
    return [eldc.detect(row["title"] or "") for row in rows]


def eldc_on_each_field(rows):
    return [[eldc.detect(text) for text in fields(row) if text] for row in rows]


def answers(data):
    return detect_records(data, DETECTOR).languages


def answers_and_flags(data):
    found = detect_records(data, DETECTOR)
    return found.languages, found.disagree


eldc.init()
DETECTOR = Detector()
print("| Input | Records | µs a record | Speed | µs with flags | Speed |")
print("|---|---:|---:|---:|---:|---:|")
for path in map(Path, sys.argv[1:]):
    lines = path.read_text("utf-8").rstrip("\n").split("\n")
    for size in sorted({min(len(lines), 100), len(lines)}):  # repeats would sit in the cache
        rows = [json.loads(line) for line in random.Random(0).sample(lines, size)]
        peer = best_time(eldc_on_titles, rows), best_time(eldc_on_each_field, rows)
        forms = {"dicts": rows}
        if "journal" in rows[0]:
            forms["Arrow"] = pa.Table.from_pylist(rows)
        for form, data in forms.items():
            ours = best_time(answers, data), best_time(answers_and_flags, data)
            cells = [
                f"{1e6 * a / size:.1f} | {b / a:.2f}x" for a, b in zip(ours, peer, strict=True)
            ]
            print(f"| {path.name}, {form} | {size:,} | {' | '.join(cells)} |")
