"""Time `polyglot-id label`, start to finish, beside pandas with eldc.

    python benchmarks/label.py DATA... [--rows 2000000] [--formats parquet,csv] [--no-peer]

DATA are files with a `text` column. Their texts are shuffled and repeated to fill the rows,
each with a number of its own, so that no two rows are equal.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LABEL = [sys.executable, "-m", "polyglot_id.cli", "label", "--quiet", "--overwrite"]
PEER = """
import sys, eldc, pandas
source, target, kind = sys.argv[1:]
eldc.init()
frame = getattr(pandas, f"read_{kind}")(source)
frame["language"] = frame["text"].map(eldc.detect)
getattr(frame, f"to_{kind}")(target, index=False)
"""
ROWS_AT_ONCE = 1_000_000


def write_input(data, rows, path):
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv
    import pyarrow.parquet

    from polyglot_id.tables import read_table

    texts = pa.concat_arrays([read_table(file)["text"].combine_chunks() for file in data])
    random = np.random.default_rng(0)
    schema = pa.schema({"id": pa.int64(), "text": pa.string()})
    kind = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with kind(path, schema) as writer:
        for first in range(0, rows, ROWS_AT_ONCE):
            ids = pa.array(np.arange(first, min(first + ROWS_AT_ONCE, rows)))
            drawn = texts.take(random.integers(len(texts), size=len(ids)))
            numbered = pc.binary_join_element_wise(drawn, ids.cast(pa.string()), " ")
            writer.write_table(pa.table([ids, numbered], schema=schema))


def measure(command):
    """Seconds by the clock, CPU seconds, and peak memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--formats", default="parquet,csv")
    parser.add_argument("--repeats", type=int, default=3, help="The quickest run counts.")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    subprocess.run([*LABEL, "-", "-o", os.devnull], input=b"Warm the disk cache", check=True)
    print("| Format | Rows | Program | Seconds | CPU seconds | Peak MB | Speed |")
    print("|---|---:|---|---:|---:|---:|---:|")
    for kind in arguments.formats.split(","):
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, f"in.{kind}"), Path(folder, f"out.{kind}")
            # In another process, since a child's peak memory starts at its parent's.
            writing = multiprocessing.Process(
                target=write_input, args=(arguments.data, arguments.rows, source)
            )
            writing.start()
            writing.join()
            commands = {"label": [*LABEL, source, "-o", target]}
            if not arguments.no_peer:
                commands["pandas, eldc"] = [sys.executable, "-c", PEER, source, target, kind]
            runs = {name: [] for name in commands}
            for _ in range(arguments.repeats):
                for name, command in commands.items():
                    runs[name].append(measure(command))
                    target.unlink()
            base = min(list(runs.values())[-1])[0]
            for name, (seconds, cpu, peak) in zip(runs, map(min, runs.values()), strict=True):
                figures = f"{seconds:.1f} | {cpu:.1f} | {peak:.0f} | {base / seconds:.1f}x"
                print(f"| {kind} | {arguments.rows:,} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
