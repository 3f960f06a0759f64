"""The cases of speed.py that time calls within one process."""

import json
import random

import eldc
import pyarrow as pa
import pycld2
from speed_timing import Timing, race

from polyglot_id import Detector
from polyglot_id.records import detect_records

# A call that reads all of a text gets about this many bytes a round.
MOST_BYTES = 1_000_000
HINTED_TEXTS = 3000
FIELDS = ("title", "abstract", "journal")

detector = Detector()
eldc.init()


def each(function):
    return lambda texts: list(map(function, texts))


def cld2(**options):
    def answer(text):
        try:
            return pycld2.detect(text, bestEffort=True, **options)
        except pycld2.error:  # it refuses control characters
            return None

    return each(answer)


def in_a_list(texts):
    return detector.detect_batch(texts).languages


ELDC = "eldc", each(eldc.detect)


def compare(data, name, texts, ours, peer=ELDC, rounds=9, **targets):
    times = race({"ours": ours, "theirs": peer[1]}, texts, data.rounds(rounds))
    return Timing(name, times["ours"], peer[0], times["theirs"], **targets)


def batch(data):
    """detect_batch on a list, for each table in DATA."""
    targets = {"sentences": 3.5, "flores": 3.5, "titles": 2, "words": 1.5, "queries": 1.5}
    for name in data.table_names():
        texts, target = data.texts(name), targets.get(name)
        yield compare(data, f"detect_batch, {name}", texts, in_a_list, least_speed=target)


def arrow(data):
    """detect_batch from Arrow to Arrow. eldc still gets a list."""
    ours = pa.array, lambda array: detector.detect_batch(array).to_arrow()
    for name, target in {"sentences": None, "words": 2, "queries": 2}.items():
        yield compare(data, f"Arrow, {name}", data.texts(name), ours, least_speed=target)


def rare(data):
    """detect_batch on sentences in rare languages, which eldc does not know."""
    yield compare(data, "detect_batch, rare languages", data.texts("rare"), in_a_list, most_time=10)


def scripts(data):
    """detect_batch on texts of each length, in each script."""
    for script, kinds in data.by_script.items():
        for kind, texts in kinds.items():
            target = 3 if script == "CJK" and kind in ("sentences", "pages") else None
            name = f"detect_batch, {script} {kind}"
            yield compare(data, name, texts, in_a_list, rounds=7, least_speed=target)


def detect(data):
    """detect, with one text a call."""
    for name, target in {"sentences": 1.5, "words": 1, "queries": 1}.items():
        ours = each(detector.detect)
        yield compare(data, f"detect, {name}", data.texts(name), ours, least_speed=target)


def rank(data):
    """rank, with one text a call, beside eldc's detect_details."""
    ours, peer = each(detector.rank), ("eldc", each(eldc.detect_details))
    for name, target in {"sentences": 1.2, "words": 0.6}.items():
        yield compare(data, f"rank, {name}", data.texts(name), ours, peer, least_speed=target)


def hint(data):
    """detect with an Accept-Language header that changes from call to call, beside no hint."""

    def hinted(calls):
        return [detector.detect(text, hint=header) for text, header in calls]

    def plain(calls):
        return [detector.detect(text) for text, _ in calls]

    for name in "sentences", "words", "queries":
        rows = list(data.texts(name).items())
        languages = dict(random.Random(0).sample(rows, min(len(rows), HINTED_TEXTS)))

        def with_headers(texts, languages=languages):
            codes = [languages[text.encode().decode()] for text in texts]  # caches no hash in text
            return list(zip(texts, [f"{code},en;q=0.8,*;q=0.1" for code in codes], strict=True))

        ours, peer = (with_headers, hinted), ("no hint", (with_headers, plain))
        yield compare(data, f"hint, {name}", languages, ours, peer, 7, least_speed=1 / 1.5)


def spans(data):
    """detect_spans, beside CLD2 with returnVectors."""
    ours, peer = each(detector.detect_spans), ("CLD2", cld2(isPlainText=True, returnVectors=True))
    for script, kinds in data.by_script.items():
        for kind, target in {"sentences": None, "abstracts": 2, "pages": 2}.items():
            texts, name = kinds[kind], f"detect_spans, {script} {kind}"
            share = min(MOST_BYTES / sum(len(text.encode()) for text in texts), 1)
            some = random.Random(0).sample(texts, max(int(len(texts) * share), 1))
            yield compare(data, name, some, ours, peer, rounds=5, least_speed=target)


def records(data):
    """detect_records, beside eldc on each field that a record has."""
    rows = map(json.loads, filter(None, data.file("records.jsonl").read_bytes().splitlines()))
    lines = {json.dumps({field: row.get(field) for field in FIELDS}) for row in rows}
    dicts = each(json.loads)
    peer = "eldc on each field", (dicts, each(lambda row: ELDC[1](filter(None, row.values()))))

    def answers(given):
        return detect_records(given, detector).languages

    one = dicts, each(answers)
    yield compare(data, "detect_records, one record", lines, one, peer, most_time=20)
    yield compare(data, "detect_records, dicts", lines, (dicts, answers), peer)
    table = lambda lines: pa.Table.from_pylist(dicts(lines)), answers
    yield compare(data, "detect_records, Arrow", lines, table, peer)


def html(data):
    """detect_batch on raw HTML pages, beside CLD2, which strips markup too."""
    name, peer = "detect_batch, HTML pages", ("CLD2", cld2(isPlainText=False))
    yield compare(data, name, data.html_pages(200), in_a_list, peer, rounds=5, least_speed=5)
