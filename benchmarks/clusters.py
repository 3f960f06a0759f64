"""Time the Spark and Dask calls on two local workers, beside eldc mapped over the same column.

    python benchmarks/clusters.py DATA... [--rows 2000000]

DATA are files with a `text` column. Each run reads Parquet and counts the rows of each language.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
from label import write_input

WORKERS = 2
HOST = "127.0.0.1"


def with_eldc(texts):
    import eldc

    if not hasattr(eldc, "is_loaded"):  # once for each worker, as ours is
        eldc.init()
        eldc.is_loaded = True
    return texts.map(eldc.detect)


def compare(engine, ours, peer, repeats):
    seconds = {ours: [], peer: []}
    for _ in range(repeats):  # the first run loads the models
        for run, times in seconds.items():
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    ours, peer = map(min, seconds.values())
    print(f"| {engine} | {ours:.1f} | {peer:.1f} | {peer / ours:.1f}x |", flush=True)


def on_spark(folder, repeats):
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import pandas_udf

    from polyglot_id.integrations.spark import detect_language

    os.environ.update(SPARK_LOCAL_IP=HOST, PYSPARK_PYTHON=sys.executable)
    options = {"spark.driver.host": HOST, "spark.driver.bindAddress": HOST}
    options["spark.ui.showConsoleProgress"] = "false"
    builder = SparkSession.builder.master(f"local[{WORKERS}]").config("spark.ui.enabled", "false")
    with builder.config(map=options).getOrCreate() as spark:
        frame = spark.read.parquet(folder)

        def count(languages):
            return lambda: frame.groupBy(languages).count().collect()

        peer = pandas_udf(with_eldc, "string")("text")
        compare("Spark", count(detect_language("text")["language"]), count(peer), repeats)


def on_dask(folder, repeats):
    import dask.dataframe as dd
    from distributed import Client

    from polyglot_id.integrations.dask import detect_language

    with Client(n_workers=WORKERS, threads_per_worker=1, host=HOST, dashboard_address=None):
        texts = dd.read_parquet(folder)["text"]
        ours = detect_language(texts)["language"].value_counts()
        peer = texts.map_partitions(with_eldc, meta=texts).value_counts()
        compare("Dask", ours.compute, peer.compute, repeats)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="The quickest run counts.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        whole, parts = Path(scratch, "all.parquet"), str(Path(scratch, "parts"))
        write_input(arguments.data, arguments.rows, whole)
        rows = arguments.rows // (4 * WORKERS)
        pq.write_to_dataset(
            pq.read_table(whole), parts, max_rows_per_file=rows, row_group_size=rows
        )
        print("| Engine | Our seconds | eldc's seconds | Speed |\n|---|---:|---:|---:|")
        on_dask(parts, arguments.repeats)
        on_spark(parts, arguments.repeats)


if __name__ == "__main__":
    main()
