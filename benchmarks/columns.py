"""Time `detect_batch` on each kind of column, beside the same texts in a list.

    python benchmarks/columns.py DATA... [--rows 400000]

DATA are files with a `text` column.
"""

import argparse
import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from polyglot_id import Detector
from polyglot_id.tables import read_table

CASES = [
    ("list", 1, pa.Array.to_pylist),
    ("NumPy objects", 1, lambda texts: texts.to_numpy(zero_copy_only=False)),
    ("pandas", 1, lambda texts: texts.to_pandas(types_mapper=pd.ArrowDtype)),
    ("Polars", 1, pl.Series),
    ("Arrow", 1, lambda texts: texts),
    ("Arrow", 2, lambda texts: texts),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--repeats", type=int, default=5, help="The quickest run counts.")
    arguments = parser.parse_args()
    texts = pa.concat_arrays([read_table(file)["text"].combine_chunks() for file in arguments.data])
    texts = texts.take(np.random.default_rng(0).integers(len(texts), size=arguments.rows))
    detectors = {threads: Detector(threads=threads) for threads in (1, 2)}
    detectors[1].detect_batch(texts[:1000])
    runs = [[] for _ in CASES]
    for _ in range(arguments.repeats):
        for (_, threads, convert), times in zip(CASES, runs, strict=True):
            column = convert(texts)
            start = np.array([time.perf_counter(), time.process_time()])
            detectors[threads].detect_batch(column)
            times.append([time.perf_counter(), time.process_time()] - start)
    best = np.min(runs, axis=1) * 1e6 / len(texts)
    print("| Column | Threads | µs a text | CPU µs a text | Speed |\n|---|---:|---:|---:|---:|")
    for (name, threads, _), (clock, cpu) in zip(CASES, best, strict=True):
        print(f"| {name} | {threads} | {clock:.2f} | {cpu:.2f} | {best[0, 0] / clock:.2f}x |")


if __name__ == "__main__":
    main()
