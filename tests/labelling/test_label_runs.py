import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest
from labelling_fixtures import ids, visible

from polyglot_id import Detector, register_backend
from polyglot_id._core import registry
from polyglot_id.labelling import Settings, label_files, workers
from polyglot_id.tables import read_table

COMMAND = [sys.executable, "-m", "polyglot_id.cli", "label"]


def test_a_run_ends_with_a_count_for_each_language(label, write):
    write("in.csv", 9)
    lines = [line.split() for line in label("in.csv -o out.csv").stderr.splitlines()]
    assert lines[:2] == [["en", "English", "3", "33.3%"], ["de", "German", "2", "22.2%"]]
    assert label("in.csv -o quiet.csv -q").output == ""


def test_keep(label, write, small_chunks):
    write("in.csv", 100)
    label("in.csv -o out.csv --keep deu,FR")
    assert ids("out.csv") == [n for n in range(100) if n % 4 in (1, 2)]
    label("in.csv -o none.parquet --keep und")
    assert ids("none.parquet") == []
    assert "Did you mean" in label("in.csv -o x.csv --keep Germn", fails=True).stderr
    with pytest.raises(TypeError, match="keep= takes a list"):
        label_files("in.csv", "x.csv", settings=Settings(keep="fr"))


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_split(label, write, small_chunks, kind):
    write("in.csv", 100)
    label(f"in.csv -o out --split --output-format {kind}")
    assert visible("out") == [f"{code}/in.{kind}" for code in ("de", "en", "es", "fr")]
    assert ids(f"out/fr/in.{kind}") == list(range(2, 100, 4))
    label(f"in.csv -o out --split --output-format {kind} --keep en --overwrite")
    assert visible("out") == [f"en/in.{kind}"]


def test_several_inputs_go_to_one_file_if_they_fit(label, write):
    write("a.csv")
    write("b.csv", first=8)
    label("*.csv -o all.parquet")
    assert ids("all.parquet") == list(range(16))
    Path("c.csv").write_text("text,id\nhello,1\n")
    assert "differ" in label("a.csv c.csv -o all.csv", fails=True).stderr


def test_tsv_files_that_treat_quotes_differently_are_not_mixed(label):
    Path("quoted.tsv").write_text('id\ttext\n1\t"Say ""hi"""\n')
    Path("plain.tsv").write_text("id\ttext\n2\tHi\n")
    Path("raw.tsv").write_text('id\ttext\n3\t"Hi" he said\n')
    label("plain.tsv quoted.tsv -o a.tsv")
    label("plain.tsv raw.tsv -o b.tsv")
    assert "are text in raw.tsv" in label("quoted.tsv raw.tsv -o c.tsv", fails=True).stderr
    label("quoted.tsv raw.tsv -o c.csv")
    assert read_table("c.csv")["text"].to_pylist() == ['Say "hi"', '"Hi" he said']


def test_nothing_is_overwritten_unasked(label, write):
    write("in/a.csv")
    write("out/a.csv", 1)
    write("other/a.csv")
    Path("link.csv").symlink_to("in/a.csv")
    for arguments, cause in {
        "in/a.csv -o out/a.csv": "--overwrite",
        "in -o out": "--overwrite",
        "in -o new.csv --rejects out/a.csv": "--overwrite",
        "in -o new --rejects out/a.csv": "--overwrite",
        "in/a.csv -o link.csv --overwrite": "is an input",
        "in/a.csv -o in --overwrite": "is an input",
        "in -o in --output-format parquet": "is an input",
        "in -o new.csv --rejects in/a.csv --overwrite": "is an input",
        "in -o new.csv --rejects new.csv": "both",
        "in -o new.csv --rejects other": "is a folder",
        "in other -o new": "both",
        "in/a.csv -o new.xls": "no format",
        "in -o new.csv --split": "must be a folder",
    }.items():
        assert cause in label(arguments, fails=True).stderr, arguments
    assert (ids("in/a.csv"), ids("out/a.csv")) == (list(range(8)), [0])
    assert visible(".") == ["in/a.csv", "link.csv", "other/a.csv", "out/a.csv"]


@pytest.mark.parametrize("output", ["out.parquet", "out"])
def test_malformed_rows_stop_the_run_or_are_set_aside(label, write, small_chunks, output):
    write("in/a.csv", 50)
    with Path("in/a.csv").open("ab") as file:
        file.write(b"50,one,two\n51,caf\xe9\n52,fine\n")
    message = label(f"in -o {output}", fails=True).stderr
    assert "a.csv, line 52" in message
    assert "--rejects" in message
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["a.csv"]
    for _ in range(2 if output == "out" else 1):
        assert "2 malformed" in label(f"in -o {output} --rejects bad.jsonl").stderr
        rejects = [json.loads(line) for line in Path("bad.jsonl").read_text().splitlines()]
        rows = [(row["line"], row["row"].encode(errors="surrogateescape")) for row in rejects]
        assert rows == [(52, b"50,one,two\n"), (53, b"51,caf\xe9\n")]
    assert ids("out/a.csv" if output == "out" else output) == [*range(50), 52]


def test_a_stopped_run_goes_on_with_a_rejects_file(label, write):
    write("in/a.csv")
    Path("in/b.csv").write_text("id,text\n8,a\n9,b\n10,c,d\n")
    label("in -o out", fails=True)
    assert "1 finished earlier" in label("in -o out --rejects bad.jsonl").stderr
    assert json.loads(Path("bad.jsonl").read_text())["line"] == 4


def test_splitting_an_output_leaves_it_alone(label, write):
    write("a.csv")
    label("a.csv -o out")
    label("out/a.csv -o out --split --overwrite")
    assert ids("out/a.csv") == list(range(8))


def test_files_of_no_known_format_are_reported(label, write):
    write("in/a.csv")
    write("in/part-0")
    assert "part-0: passed over" in label("in -o one").stderr
    label("in -o both --input-format csv")
    assert visible("both") == ["a.csv", "part-0.csv"]


def test_partitions_stay_folders(label, write):
    write("in/year=2024/a.csv")
    assert "year=2024" in label("in -o out.csv", fails=True).stderr
    label("in -o out")
    assert visible("out") == ["year=2024/a.csv"]


def test_a_run_that_died_while_placing_its_outputs_is_finished(write, monkeypatch):
    write("in.csv")
    replace = Path.replace

    def die_at_french(path, target):
        if "fr" in Path(target).parts:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", die_at_french)
        label_files("in.csv", "out", settings=Settings(split=True))
    assert len(visible("out")) == 2
    label_files("in.csv", "out", settings=Settings(split=True))
    assert sorted(ids(*Path("out").glob("*/in.csv"))) == list(range(8))


def test_a_killed_run_loses_and_repeats_no_row(label, write):
    for number in range(6):
        write(f"in/{number}.csv", 40_000, number * 40_000)
    with subprocess.Popen([*COMMAND, "in", "-o", "out"]) as process:
        while not (Path("out/1.csv").exists() and any(Path("out").rglob("*.partial"))):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    finished = visible("out")
    assert len(finished) < 6
    assert all(len(ids(f"out/{name}")) == 40_000 for name in finished)
    assert "finished earlier" in label("in -o out").stderr
    assert ids(*(f"out/{name}" for name in visible("out"))) == list(range(240_000))
    assert not any(Path("out").rglob("*.partial"))


@pytest.mark.parametrize("output", ["out.csv", "out.csv.zst", "out.parquet", "out.xlsx"])
def test_a_full_disk_leaves_no_partial_output(write, output):
    write("in.csv", 20_000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    result = subprocess.run(
        [*COMMAND, "in.csv", "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1])),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert "No room to write" in message
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_closed_pipe_ends_the_run_quietly(write):
    write("in.csv", 40_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "in.csv", "-o", "-"], **pipes) as process:
        assert process.stdout.readline() == b"id,text,language,language_confidence\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("bytes_worth_a_process", [1, 10**12], ids=["files", "rows"])
def test_processes_give_the_same_rows(write, monkeypatch, bytes_worth_a_process):
    class Where:
        languages = ("en", "de")

        def predict(self, texts):
            confidence = 0.25 if os.getpid() == parent else 0.75
            return [("de" if "ß" in text else "en", confidence) for text in texts]

    parent = os.getpid()
    monkeypatch.setattr(registry, "_registered", {})
    register_backend("where", Where)
    monkeypatch.setattr(
        "polyglot_id.labelling.workers._BYTES_WORTH_A_PROCESS", bytes_worth_a_process
    )
    monkeypatch.setattr("polyglot_id.labelling.workers._spreads_itself", lambda: False)
    write("in/a.csv", 3000)
    write("in/b.csv", 3000, 3000)
    label_files("in", "out", Detector("where"), Settings(output_format="parquet"), cores=2)
    written = pq.read_table("out").to_pydict()
    assert written["id"] == list(map(str, range(6000)))
    assert written["language"] == ["en", "de", "en", "en"] * 1500
    assert set(written["language_confidence"]) == {0.75}


@pytest.mark.parametrize(
    ("keep", "kept"),
    [
        ("zh-Hant", [1]),
        ("zho_Hans", [0]),
        ("srp_Cyrl", [2]),
        ("sr-Latn,zh", [0, 1, 3]),
        ("sr-Latn,sr", [2, 3]),
    ],
)
@pytest.mark.parametrize("split", ["", "--split"])
def test_keep_heeds_a_script(label, keep, kept, split):
    texts = [
        "这个问题我们明天开会的时候再讨论。",
        "這個問題我們明天開會的時候再討論。",
        "Ово је веома лепо време за шетњу поред реке.",
        "Ovo je veoma lepo vreme za šetnju pored reke.",
    ]
    rows = "".join(f"{number},{text}\n" for number, text in enumerate(texts))
    Path("in.csv").write_text("id,text\n" + rows, encoding="utf-8")
    told = label(f"in.csv -o out/ --languages zh,sr --keep {keep} {split}").stderr
    assert sorted(ids(*Path("out").rglob("*.csv"))) == kept
    assert f"wrote {len(kept)}." in told


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "csv.zst"])
def test_a_split_may_have_more_languages_than_open_files(label, python, kind):
    rows = (f"{n},{'hello ' * (n % 80)}world\n" for n in range(160))
    Path("in.csv").write_text("id,text\n" + "".join(rows))
    python(f"""
import resource
from polyglot_id import Detector, register_backend
from polyglot_id.labelling import Settings, label_files
from polyglot_id.tables import lines

@register_backend("numbers")
class Numbers:
    languages = [f"label{{n}}" for n in range(80)]
    def predict(self, texts):
        return [(self.languages[text.count("hello")], 1.0) for text in texts]

lines.CHUNK_BYTES = 4000
resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))
settings = Settings(split=True, output_format={kind!r})
label_files("in.csv", "out", Detector("numbers"), settings, cores=1)
""")
    written = sorted(ids(path) for path in Path("out").glob(f"*/in.{kind}"))
    assert written == [[n, n + 80] for n in range(80)]


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    pool = mock.Mock()
    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(workers, "sys", mock.Mock(platform="win32"))
    with workers._processes(128):
        assert pool.call_args.args[0] == 61


@pytest.mark.parametrize("cores", [0, -1, 1.5])
def test_cores_are_a_whole_number(cores):
    with pytest.raises(ValueError, match="cores must be a whole number"):
        label_files("in.csv", "out.csv", cores=cores)
