"""Real engines on this machine, reachable only through 127.0.0.1."""

import json
import os
import re
import signal
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from polyglot_id import DataError, Detector, detect_batch, register_backend
from polyglot_id._core import registry
from polyglot_id.records import detect_records


@pytest.fixture
def texts(sentences):
    return [*sentences.values(), None, "", "Привет, как дела у тебя сегодня?"] * 30


@pytest.fixture
def works(sentences):
    def work(number, title, abstract):
        index = abstract and {word: [at] for at, word in enumerate(abstract.lower().split())}
        location = {"source": {"display_name": "Annals of Examples"} if number else None}
        fields = {"title": title, "abstract_inverted_index": index, "primary_location": location}
        return {"id": number, **fields}

    pairs = [(sentences["fr"], sentences["en"]), (None, sentences["de"]), (sentences["es"], None)]
    return [work(number, *pair) for number, pair in enumerate(pairs * 3)]


@pytest.fixture
def driver_only(tmp_path, monkeypatch):
    """A detector whose class no worker can import. Each load adds a line to `loads`."""
    loads, driver = tmp_path / "loads", os.getpid()
    monkeypatch.setattr(registry, "_registered", {})

    @register_backend("driver-only")
    class DriverOnly:
        languages = ("en", "de")

        def __init__(self):
            with loads.open("a") as file:
                file.write(f"{os.getpid()}\n")

        def predict(self, texts):
            is_pooled = threading.current_thread().name.startswith("ThreadPoolExecutor")
            assert os.getpid() == driver or not is_pooled
            return [("de", 0.9) if "ß" in text else ("en", 0.6) for text in texts]

    def check_loads():
        processes = loads.read_text().split()
        assert len(processes) == len(set(processes)) > 1

    detector = Detector("driver-only", threads=4)
    return detector, check_loads


class TestDask:
    @pytest.fixture(scope="class")
    @classmethod
    def client(cls):
        from distributed import Client, LocalCluster

        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        )
        with cluster, Client(cluster) as client:
            yield client

    def test_a_series(self, client, texts):
        import dask.dataframe as dd

        from polyglot_id.integrations.dask import detect_language

        series = pd.Series(texts, index=range(5, 5 + len(texts)))
        detector = Detector(codes="flores")
        found = detect_language(dd.from_pandas(series, npartitions=5), detector)
        assert found.known_divisions
        expected = detector.detect_batch(series).to_pandas()
        assert "rus_Cyrl" in set(expected["language"])
        pd.testing.assert_frame_equal(found.compute(), expected)
        assert found.dtypes.equals(expected.dtypes)

    def test_a_dataframe_and_a_backend_of_the_driver(self, client, texts, driver_only):
        import dask.dataframe as dd

        from polyglot_id.integrations.dask import detect_language

        detector, check_loads = driver_only
        frame = dd.from_pandas(pd.DataFrame({"Text": texts, "n": range(len(texts))}), 12)
        labelled = detect_language(frame, detector)
        assert labelled["language"].compute().tolist() == detector.detect_batch(texts).languages
        assert list(labelled.compute()) == ["Text", "n", "language", "language_confidence"]
        check_loads()
        with pytest.raises(DataError, match="output_column"):
            detect_language(labelled, detector)

    def test_records(self, client, label, works):
        Path("in").mkdir()
        for name in "ab":
            Path(f"in/{name}.jsonl").write_text("\n".join(map(json.dumps, works)))
        label("in --records -o out --output-format parquet --scheduler", client.scheduler.address)
        assert pq.read_table("out")["language"].to_pylist() == detect_records(works * 2).languages

    def test_a_malformed_row_is_named(self, client, label):
        Path("a.csv").write_text("id,text\n1,a\n2,b\n3,c,d\n")
        result = label("a.csv -o out --scheduler", client.scheduler.address, fails=True)
        assert "a.csv, line 4" in result.stderr

    def test_a_killed_worker_loses_and_repeats_no_row(self, client, label, texts):
        Path("in").mkdir()
        rows = len(texts) * 200
        for number in range(8):
            frame = pd.DataFrame({"id": range(number * rows, (number + 1) * rows)})
            frame.assign(text=texts * 200).to_parquet(f"in/{number}.parquet")
        victim = next(iter(client.run(os.getpid).values()))

        def kill_in_mid_run():
            while not any(Path("out").rglob("*.partial")):
                time.sleep(0.001)
            os.kill(victim, signal.SIGKILL)

        killer = threading.Thread(target=kill_in_mid_run, daemon=True)
        killer.start()
        label("in -o out --scheduler", client.scheduler.address)
        assert not killer.is_alive()
        again = label("in -o out --scheduler", client.scheduler.address)
        assert "8 finished earlier" in again.stderr
        written = pq.read_table("out")
        assert written["id"].to_pylist() == list(range(8 * rows))
        assert written["language"].to_pylist() == detect_batch(texts).languages * 1600
        assert not any(Path("out").rglob("*.partial"))


class TestSpark:
    @pytest.fixture(scope="class")
    @classmethod
    def spark(cls, tmp_path_factory):
        from pyspark.sql import SparkSession

        options = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
            patch.setenv("PYSPARK_PYTHON", sys.executable)
            with SparkSession.builder.master("local[2]").config(map=options).getOrCreate() as spark:
                yield spark

    @pytest.fixture
    def frame(self, spark, texts, tmp_path):
        pd.DataFrame({"id": range(len(texts)), "text": texts}).to_parquet(tmp_path / "in.parquet")
        return spark.read.parquet(str(tmp_path / "in.parquet")).repartition(6)

    @staticmethod
    def answers(frame, expression):
        rows = frame.select("id", expression.alias("found")).collect()
        return [row.found.asDict() for row in sorted(rows, key=lambda row: row.id)]

    def test_a_column(self, frame, texts):
        from polyglot_id.integrations.spark import detect_language

        expected = detect_batch(texts).to_arrow().to_pylist()
        assert self.answers(frame, detect_language("text")) == expected
        coded = self.answers(frame, detect_language("text", Detector(codes="iso639-3")))
        assert coded[-1] == expected[-1] | {"language": "rus"}

    def test_a_backend_of_the_driver(self, frame, texts, driver_only):
        from polyglot_id.integrations.spark import detect_language

        detector, check_loads = driver_only
        expected = detector.detect_batch(texts).to_arrow().to_pylist()
        assert self.answers(frame, detect_language(frame.text, detector)) == expected
        check_loads()

    @pytest.mark.parametrize(
        "schema",
        [
            None,
            "id long, title string, abstract_inverted_index map<string, array<int>>, "
            "primary_location struct<source: struct<display_name: string>>",
        ],
        ids=["inferred", "map"],
    )
    def test_records(self, spark, works, tmp_path, schema):
        from polyglot_id.integrations.spark import detect_record_language

        (tmp_path / "works.jsonl").write_text("\n".join(map(json.dumps, works)))
        frame = spark.read.json(str(tmp_path / "works.jsonl"), schema)
        expected = detect_records(works).to_arrow().to_pylist()
        assert self.answers(frame, detect_record_language(frame)) == expected

    def test_the_manuals_snippet(self, spark, texts, works, tmp_path):
        page = Path(__file__).parents[2] / "docs" / "dataframes-and-clusters.md"
        snippet = re.search(r"## Spark.*?```python(.*?)```", page.read_text("utf-8"), re.DOTALL)[1]
        for name, rows in {"posts": {"text": texts}, "works": works}.items():
            pd.DataFrame(rows).to_parquet(tmp_path / name)
            snippet = snippet.replace(f'"{name}"', repr(str(tmp_path / name)))
        names = {"spark": spark, "Detector": Detector}
        exec(snippet, names)
        assert names["posts"].first().found.language == "en"
        assert names["works"].first().found.language == "fr"

    def test_spark_reads_its_own_files_after_label(self, spark, label, sentences):
        query = f"select '{sentences['fr']}' as text, timestamp'9999-12-31 00:00:00' as until"
        spark.sql(query).write.parquet(str(Path("in").absolute()))
        label("in -o out")
        written = spark.read.parquet(str(Path("out").absolute()))
        (row,) = written.selectExpr("language", "cast(until as string)").collect()
        assert tuple(row) == ("fr", "9999-12-31 00:00:00")
        assert dict(written.dtypes)["until"] == "timestamp"
