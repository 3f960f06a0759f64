"""The parts of speed.py that time whole processes, by the clock."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from speed_timing import print_table

ROWS, BYTES = 2_000_000, 300_000_000  # the most that the command is given
FIRST_ANSWER = """
import time
start = time.perf_counter()
import polyglot_id
imported = time.perf_counter()
polyglot_id.detect("Bonjour tout le monde")
answered = time.perf_counter()
polyglot_id.detect_batch(["Bonjour tout le monde"] * 100_000)
memory = dict(line.split()[:2] for line in open("/proc/self/status") if line.endswith("kB\\n"))
print(imported - start, answered - start, memory["VmHWM:"], memory["RssAnon:"])
"""
ELDC_START = "import eldc; eldc.init(); eldc.detect('Bonjour tout le monde')"
OUR_START = "import polyglot_id; polyglot_id.detect('Bonjour tout le monde')"
ELDC_LINES = """
import sys, eldc
eldc.init()
sys.stdout.writelines(eldc.detect(line) + "\\n" for line in sys.stdin)
"""


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], check=True, **options)


def start():
    def measure():
        done = python("-c", FIRST_ANSWER, capture_output=True)
        return [float(number) for number in done.stdout.split()]

    python("-c", OUR_START)  # a checkout may have to compile its kernels
    imported, answered, peak, private = map(
        median, zip(*(measure() for _ in range(7)), strict=True)
    )
    ours, peer = (
        median(seconds(python, "-c", p) for _ in range(5)) for p in (OUR_START, ELDC_START)
    )
    rows = [
        ["`import polyglot_id`", f"{imported:.2f} s"],
        ["First answer, with the import", f"{answered:.2f} s"],
        ["A whole process with one answer, against eldc's", f"{peer / ours:.2f}x"],
        ["Peak memory", f"{peak / 1000:.0f} MB"],
        ["Memory that processes don't share", f"{private / 1000:.0f} MB"],
    ]
    print_table(["New process", "Measured"], rows)


def detect_command(scripts):
    """Each kind of text in all scripts, with a number on each line so that no two are equal."""
    rows = []
    for kind in next(iter(scripts.values())):
        texts = [text for kinds in scripts.values() for text in kinds[kind]]
        count = min(ROWS, BYTES * len(texts) // sum(len(text.encode()) for text in texts))
        with tempfile.TemporaryFile("w+", encoding="utf-8") as lines:
            drawn = random.Random(0).choices(texts, k=count)
            lines.writelines(f"{text} {row}\n" for row, text in enumerate(drawn))
            times = []
            for arguments in (("-m", "polyglot_id.cli", "detect"), ("-c", ELDC_LINES)):
                lines.seek(0)
                times.append(seconds(python, *arguments, stdin=lines, stdout=subprocess.DEVNULL))
        rows.append([f"{count:,} {kind}", f"{times[0]:.1f} s", times[1] / times[0]])
    print_table(["`polyglot-id detect`", "Time", "Against an eldc loop"], rows)


def beside(script, sentences):
    """Run another of the benchmarks on the sentences."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sentences.txt")
        path.write_text("".join(f"{text}\n" for text in sentences), "utf-8")
        print(
            python(Path(__file__).with_name(script), path, stdout=subprocess.PIPE, text=True).stdout
        )
