"""The cases of speed.py that time whole processes, by the clock, with their start-up."""

import gzip
import os
import random
import subprocess
import sys
import time
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

from label import LABEL, PEER, write_input
from speed_timing import Timing

ROWS, BYTES = 2_000_000, 300_000_000  # the most that a command is given
WET_PAGES, WET_PAGE_BYTES = 20_000, 6000
DETECT = [sys.executable, "-m", "polyglot_id.cli", "detect"]
PYTHON = [sys.executable, "-c"]

ELDC_START = "import eldc; eldc.init(); eldc.detect('Bonjour tout le monde')"
OUR_START = "import polyglot_id; polyglot_id.detect('Bonjour tout le monde')"
MEMORY = """
import polyglot_id
polyglot_id.detect_batch(["Bonjour tout le monde"] * 100_000)
memory = dict(line.split()[:2] for line in open("/proc/self/status") if line.endswith("kB\\n"))
peak, private = (int(memory[name]) // 1000 for name in ("VmHWM:", "RssAnon:"))
print(f"  After a batch: {peak} MB at the peak, and {private} MB that processes don't share")
"""
ELDC_LINES = """
import sys, eldc
eldc.init()
sys.stdout.writelines(eldc.detect(line) + "\\n" for line in sys.stdin)
"""
CLD2_WET = """
import sys, pyarrow, pyarrow.parquet, pycld2
from fastwarc.warc import ArchiveIterator, WarcRecordType
columns = {"url": [], "text": [], "language": []}
with open(sys.argv[1], "rb") as file:
    for record in ArchiveIterator(file, record_types=WarcRecordType.conversion, parse_http=False):
        text = record.reader.read()
        try:
            language = pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1]
        except pycld2.error:
            language = "un"
        columns["url"].append(record.headers["WARC-Target-URI"])
        columns["text"].append(text.decode())
        columns["language"].append(language)
pyarrow.parquet.write_table(pyarrow.table(columns), sys.argv[2])
"""


def microseconds(command, source):
    with Path(source).open("rb") as given:
        start = time.perf_counter()
        subprocess.run(command, stdin=given, stdout=subprocess.DEVNULL, check=True)
        return (time.perf_counter() - start) * 1e6


def compare(name, count, ours, peer_name, peer, rounds, source=os.devnull, **targets):
    """The quickest run of each counts, since the first may wait for the disk."""
    runs = [[microseconds(command, source) for command in (ours, peer)] for _ in range(rounds)]
    our_time, peer_time = (min(times) / count for times in zip(*runs, strict=True))
    return Timing(name, our_time, peer_name, peer_time, **targets)


def wet_record(number, text):
    body = text.encode()
    header = (
        f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: https://example.org/{number}\r\n"
        f"WARC-Date: 2024-01-01T00:00:00Z\r\nWARC-Record-ID: <{uuid.UUID(int=number).urn}>\r\n"
        f"Content-Type: text/plain\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    # As in Common Crawl's files, each record is compressed by itself.
    return gzip.compress(header.encode() + body + b"\r\n\r\n", compresslevel=1)


def wet(data):
    """polyglot-id label from a WET file to Parquet, beside FastWARC with CLD2."""
    pages = data.joined(WET_PAGE_BYTES, WET_PAGES, "\n")
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "in.warc.wet.gz"), Path(folder, "out.parquet")
        source.write_bytes(b"".join(wet_record(*page) for page in enumerate(pages)))
        ours, peer = [*LABEL, source, "-o", target], [*PYTHON, CLD2_WET, source, f"{target}.peer"]
        rounds, name = data.rounds(2), "FastWARC and CLD2"
        yield compare("label, WET", len(pages), ours, name, peer, rounds, least_speed=5)


def label(data):
    """polyglot-id label on sentences in Parquet, beside pandas with eldc."""
    rows = data.size(ROWS)
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "in.parquet"), Path(folder, "out.parquet")
        write_input([data.table("sentences")], rows, source)
        ours = [*LABEL, source, "-o", target]
        peer, name = [*PYTHON, PEER, source, f"{target}.peer", "parquet"], "pandas and eldc"
        yield compare("label, Parquet", rows, ours, name, peer, data.rounds(2), least_speed=4)


def command(data):
    """polyglot-id detect on standard input, beside a loop over eldc."""
    for kind, target in {"sentences": None, "pages": 2}.items():
        texts = [text for kinds in data.by_script.values() for text in kinds[kind]]
        size = sum(len(text.encode()) for text in texts)
        count = data.size(min(ROWS // 2, BYTES * len(texts) // size))
        with TemporaryDirectory() as folder:
            source = Path(folder, "lines.txt")
            with source.open("w", encoding="utf-8") as lines:
                drawn = random.Random(0).choices(texts, k=count)
                lines.writelines(f"{text} {row}\n" for row, text in enumerate(drawn))
            name, peer, rounds = f"detect command, {kind}", [*PYTHON, ELDC_LINES], data.rounds(2)
            yield compare(name, count, DETECT, "eldc", peer, rounds, source, least_speed=target)


def start(data):
    """A new process that answers once, and the memory that one takes."""
    ours, peer = [*PYTHON, OUR_START], [*PYTHON, ELDC_START]
    yield compare("first answer", 1, ours, "eldc", peer, data.rounds(7))
    if sys.platform == "linux":
        subprocess.run([*PYTHON, MEMORY], check=True)
