import json
import os
import shutil
from pathlib import Path

import pytest
from labelling_fixtures import ids, visible

from polyglot_id import DataError, Detector, register_backend
from polyglot_id._core import registry
from polyglot_id.labelling import label_files, planning


def test_a_rerun_skips_the_finished_files(label, write):
    write("in/a.csv")
    write("in/sub/b.csv")
    label("in -o in/out")
    before = Path("in/out/a.csv").stat().st_ino
    Path("in/out/sub/b.csv").unlink()
    write("in/c.csv")
    assert "24 row(s) in 3 file(s), 1 finished earlier" in label("in -o in/out").stderr
    assert visible("in/out") == ["a.csv", "c.csv", "sub/b.csv"]
    assert Path("in/out/a.csv").stat().st_ino == before


def test_a_rerun_does_not_pass_off_other_results_as_finished(label, write):
    write("in/a.csv")
    label("in -o out")
    assert "other settings" in label("in -o out --languages en,de", fails=True).stderr
    write("in/a.csv", 12)
    assert "input changed" in label("in -o out", fails=True).stderr
    label("in -o out --overwrite")
    assert ids("out/a.csv") == list(range(12))


@pytest.mark.parametrize("in_ensemble", [False, True])
def test_a_rerun_notices_a_model_that_was_trained_again(write, monkeypatch, in_ensemble):
    class FromFile:
        languages = ("en", "de", "fr")

        def __init__(self, model):
            self.answer = Path(model, "answer").read_text().strip()

        def predict(self, texts):
            return [(self.answer, 0.9)] * len(texts)

    def run():
        detector = Detector("from-file", model="model")
        if in_ensemble:
            detector = Detector("vote", backends=[detector, detector])
        return label_files("in.csv", "out", detector, cores=1)

    monkeypatch.setattr(registry, "_registered", {})
    register_backend("from-file", FromFile)
    write("in.csv")
    Path("model").mkdir()
    Path("model/answer").write_text("en")
    assert [run().skipped_files, run().skipped_files] == [0, 1]
    Path("model/answer").write_text("de\n")
    with pytest.raises(DataError, match="its model"):
        run()


def all_ids(folder):
    return sorted(ids(*(Path(folder, name) for name in visible(folder))))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("in", "in --split"),
        ("in --split", "in"),
        ("in", "in --output-format parquet"),
        ("in --output-format jsonl.gz --split", "in --split"),
        ("in/sub", "in"),
    ],
)
def test_other_options_never_leave_a_row_twice(label, write, first, second):
    write("in/sub/a.csv")
    for arguments in (first, second, first):
        if before := visible("out"):
            assert "other settings" in label(f"{arguments} -o out/", fails=True).stderr
            assert visible("out") == before
        label(f"{arguments} -o out/ --overwrite")
        assert all_ids("out") == list(range(8))
        assert "1 finished earlier" in label(f"{arguments} -o out/").stderr


def test_a_stale_name_that_another_input_takes_is_not_deleted(label, write):
    write("in/de/z.csv")
    write("in/z.csv", first=8)
    for options in ("--split", "", "--split"):
        label(f"in -o out --overwrite {options}")
        assert all_ids("out") == list(range(16))


def test_only_files_in_the_folder_are_deleted(label, write):
    write("a.csv")
    write("mine.csv")
    label("a.csv -o out/")
    (receipt,) = Path("out/.polyglot-id").iterdir()
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"outputs": ["../mine.csv"]}))
    label("a.csv -o out/ --overwrite")
    assert ids("mine.csv") == list(range(8))


@pytest.mark.parametrize("source", ["in", "in/**/*.csv"])
def test_an_earlier_output_folder_is_no_input(label, write, source):
    write("in/a.csv")
    label("in -o in/first/ --split")
    write("in/first/mine.csv", first=8)
    told = label(f"{source} -o out").stderr
    assert all_ids("out") == list(range(16))
    assert "passed over an earlier run's outputs" in told


@pytest.mark.parametrize("source", ["results", "results/first", "results/*/a.csv"])
def test_outputs_are_read_if_they_are_what_was_named(label, write, source):
    write("a.csv")
    label("a.csv -o results/first/")
    label(f"{source} -o out")
    assert all_ids("out") == list(range(8))


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize(("options", "name"), [("", "a.csv"), ("--split", "de/a.csv")])
def test_a_lost_output_is_made_again(label, write, lose, options, name):
    write("a.csv")
    label(f"a.csv -o out/ {options}")
    lose(Path("out", name))
    assert "finished earlier" not in label(f"a.csv -o out/ {options}").stderr
    assert all_ids("out") == list(range(8))


def test_an_output_that_was_written_empty_is_finished(label):
    Path("a.txt").write_text("12345\n")
    label("a.txt -o out/ --keep de")
    assert "1 finished earlier" in label("a.txt -o out/ --keep de").stderr


def test_a_changed_output_is_neither_trusted_nor_replaced(label, write):
    write("a.csv")
    label("a.csv -o out/")
    os.truncate("out/a.csv", 50)
    assert "cut short or edited" in label("a.csv -o out/", fails=True).stderr
    assert Path("out/a.csv").stat().st_size == 50


@pytest.mark.parametrize("content", [b"", b'{"signature": "', b"\0\0\0", b"[]", b"{}", b"\xff"])
def test_a_damaged_receipt_is_named(label, write, content):
    write("a.csv")
    label("a.csv -o out/")
    (receipt,) = Path("out/.polyglot-id").iterdir()
    receipt.write_bytes(content)
    for options in ("", "--split"):
        assert "receipt is damaged" in label(f"a.csv -o out/ {options}", fails=True).stderr
    Path("out/a.csv").unlink()
    label("a.csv -o out/")
    assert all_ids("out") == list(range(8))


def test_lost_rejects_are_found_again(label):
    Path("a.csv").write_text("id,text\n1,a\n2,b\n3,c,d\n")
    label("a.csv -o out/ --rejects bad.jsonl")
    next(Path("out").rglob("*.rejects")).write_bytes(b"")
    label("a.csv -o out/ --rejects bad.jsonl")
    assert json.loads(Path("bad.jsonl").read_text())["line"] == 4


@pytest.mark.skipif(os.name == "nt", reason="The stored signatures are of POSIX paths.")
class TestFoldersOfRelease020:
    """Release 0.2.0 wrote `in/a.csv` to each folder, as if it lay in /data with a time of 0."""

    OPTIONS = (
        ("plain", ""),
        ("split", "--split --keep German,fr,no --column text --output-format jsonl"),
        ("records", "--records --title-column text -l en,de,fr --prior de=2 --min-confidence 0.5"),
    )

    @pytest.fixture(autouse=True)
    def copied(self, label, monkeypatch):
        shutil.copytree(Path(__file__).parent / "release-0.2.0", ".", dirs_exist_ok=True)
        os.utime("in/a.csv", ns=(0, 0))
        state = planning._state
        monkeypatch.setattr(planning, "_state", lambda path: ("/data" / path, *state(path)[1:]))

    @pytest.mark.parametrize(("folder", "options"), OPTIONS)
    def test_a_run_is_resumed(self, label, write, folder, options):
        before = {name: Path(folder, name).stat().st_ino for name in visible(folder)}
        write("in/b.csv", 2, first=5)
        told = label(f"in -o {folder} {options} --rejects bad.jsonl").stderr
        assert "4 row(s) in 2 file(s), 1 finished earlier" in told
        assert all(Path(folder, name).stat().st_ino == before[name] for name in before)
        assert all_ids(folder) == [1, 2, 5, 6]
        assert json.loads(Path("bad.jsonl").read_text())["row"] == "3,one,too many\n"

    def test_an_emptied_output_is_made_again(self, label):
        Path("plain/a.csv").write_bytes(b"")
        label("in -o plain --rejects bad.jsonl")
        assert all_ids("plain") == [1, 2]

    def test_other_options_are_noticed(self, label):
        assert "other settings" in label("in -o plain --split", fails=True).stderr
        label("in -o plain --split --overwrite --rejects bad.jsonl")
        assert visible("plain") == ["de/a.csv", "fr/a.csv"]
