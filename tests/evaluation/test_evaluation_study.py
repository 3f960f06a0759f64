import json
import os
import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from polyglot_id import DataError, Detector, UnknownNameError, register_backend
from polyglot_id.cli import main
from polyglot_id.evaluation import Study, evaluate, simulate, timing
from polyglot_id.records import CORPORA

TEXTS = [("Straße", "deu"), ("road", "English"), ("Weg", "de-AT"), ("", "EN"), ("tie", "fin")]
RECORDS = [
    {"title": "Straße", "abstract": "A road", "journal": None, "language": "de"},
    {"title": "Roads", "abstract": None, "journal": "Straße", "language": "en"},
    {"title": "Ways", "abstract": None, "journal": None, "language": "en"},
]


@register_backend("eszett", replace=True)
class Eszett:
    languages = ("en", "de")

    def __init__(self, letter="ß"):
        self.letter = letter

    def predict(self, texts):
        return [("de", 0.995) if self.letter in text else ("en", 0.995) for text in texts]


@register_backend("fails-on-roads", replace=True)
class FailsOnRoads(Eszett):
    def predict(self, texts):
        if any("road" in text for text in texts):
            raise SystemExit("no dictionary")
        return super().predict(texts)


@pytest.fixture(autouse=True)
def one_repeat(monkeypatch):
    monkeypatch.setattr(timing, "_MOST_PASSES", 1)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(TEXTS, columns=["text", "language"]).to_csv("texts.csv", index=False)
    pd.DataFrame(RECORDS).to_json("records.jsonl", orient="records", lines=True)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_texts():
    study = evaluate(TEXTS, {"plain": "eszett", "w": Detector("eszett", letter="W")})
    assert study["plain"].answers == ["de", "en", "en", "und", "en"]
    assert study["w"].answers == ["en", "en", "de", "und", "en"]
    assert study["plain"].scores.accuracy == 0.4
    assert max(map(study.speed, study.procedures)) == 1
    assert "plain lacks fi" in str(study)


def test_records_on_every_corpus():
    study = evaluate(RECORDS, "eszett", corpora="all")
    assert [each.corpus for each in study.procedures] == list(CORPORA)
    errors = {each.corpus: each.scores.errors for each in study.procedures}
    assert [errors[name] for name in ("weighted", "T", "AeT", "Greedy", "AeJeT")] == [0, 0, 1, 1, 2]
    assert study.groups == ["title_abstract", "title_journal", "title"]
    assert [each.name for each in study.only(["*/t"]).procedures] == ["eszett/T"]
    with pytest.raises(UnknownNameError, match="Did you mean"):
        study.only(["eszet/T"])


def test_a_table_of_titles_is_records_without_being_told(run):
    assert re.search(r"eszett/weighted +100.00%", run("evaluate records.jsonl -b eszett").stdout)


def test_records_without_a_label_are_left_out_aloud():
    with pytest.warns(UserWarning, match="Left out 1 records"):
        study = evaluate([{"title": "Maß", "language": None}, *RECORDS], "eszett", corpora="T")
    assert (study.gold, study["eszett/T"].scores.errors) == (["de", "en", "en"], 0)


@pytest.mark.parametrize("column", ["text", "title"])
def test_labels_that_are_not_one_language_move_no_figure(column):
    rows = [{column: text, "language": label} for text, label in TEXTS]
    odd = [{column: "Opus", "language": x} for x in ("und", "mul", "zxx", "|||", "eng; fre")]
    with pytest.warns(UserWarning, match=r"Left out 5 .* not one language: 'und' \(1\), 'mul'"):
        study = evaluate(odd + rows, "eszett")
    assert study.procedures[0].scores == evaluate(rows, "eszett").procedures[0].scores
    simulations = [simulate(study, {"en": 9, label: 1}, draws=100) for label in ("unknown", "|||")]
    assert simulations[0] == simulations[1]


def test_a_failure_loses_no_other_result():
    study = evaluate(RECORDS, ["no-such", "fails-on-roads", "eszett"], corpora=["T", "AeT"])
    names = [each.name for each in study.procedures]
    assert names == ["fails-on-roads/T", "eszett/T", "eszett/AeT"]
    assert list(study.failures) == ["no-such", "fails-on-roads/AeT"]
    assert "no dictionary" in study.failures["fails-on-roads/AeT"]


def test_an_interruption_keeps_the_finished_backends(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(TEXTS, {"first": "eszett", "second": interrupt}, save=tmp_path / "study.json")
    assert Study.load(tmp_path / "study.json")["first"].scores.errors == 3


class Clock:
    """Stands in for the `time` module."""

    wall = busy = 0.0

    def pass_time(self, seconds, busy=True):
        self.wall += seconds
        self.busy += seconds * busy

    def perf_counter(self):
        return self.wall

    def process_time(self):
        return self.busy


def test_loading_is_timed_apart_even_when_it_is_lazy(monkeypatch):
    monkeypatch.setattr(timing, "time", clock := Clock())

    @register_backend("lazy", replace=True)
    class Lazy(Eszett):
        def __init__(self):
            super().__init__()
            clock.pass_time(100)
            self.loaded = False

        def predict(self, texts):
            if "Straße" in texts and not self.loaded:
                clock.pass_time(20)
                self.loaded = True
            clock.pass_time(len(texts) > 2)
            return super().predict(texts)

    study = evaluate(TEXTS, "lazy")
    assert (study.load_seconds["lazy"], study["lazy"].seconds) == (120, 1)


def test_a_web_service_is_not_sent_the_sample_again(monkeypatch):
    monkeypatch.setattr(timing, "time", clock := Clock())
    sent = []

    @register_backend("remote", replace=True)
    class Remote(Eszett):
        def predict(self, texts):
            sent.extend(texts)
            clock.pass_time(0.1, busy=False)
            return super().predict(texts)

    evaluate(TEXTS, "remote")
    assert sent.count("Straße") == 1


def test_json_round_trip(tmp_path):
    study = evaluate(RECORDS, ["eszett", "no-such"], corpora=["T", "weighted"])
    study.save_json(tmp_path / "study.json")
    assert Study.load(tmp_path / "study.json") == study


def test_a_study_in_format_1_still_opens(tmp_path):
    """Version 0.2.0 saved this file. Never rebuild it."""
    stored = Path(__file__).parent / "format-1" / "study.json"
    study = Study.load(stored)
    assert (study["eszett/T"].scores.accuracy, list(study.failures)) == (0.4, ["broken"])
    simulation = simulate(stored, draws=2000)
    assert simulation.winner().procedure == "eszett/T"
    study.save_html(tmp_path / "report.html", simulation)
    assert "Wege &lt;alt&gt;" in (tmp_path / "report.html").read_text("utf-8")
    study.save_json(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == stored.read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,language", "not a saved study"),
        ("[]", "not a saved"),
        ('{"format_version": 9}', "newer"),
    ],
)
def test_loading_another_file(tmp_path, content, message):
    (tmp_path / "study.json").write_text(content)
    with pytest.raises(DataError, match=message):
        Study.load(tmp_path / "study.json")


def test_users_text_stays_text_in_the_report(tmp_path):
    odd = "<script>$\\x{$\x1b"
    study = evaluate([(f"{odd} ß", "en"), ("a", odd), ("b", "中文?")], {odd: "eszett"})
    study.save_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "\x1b" not in str(study)


def test_command_on_records_then_simulate(run, tmp_path):
    result = run(
        "evaluate records.jsonl -b eszett -b w=eszett --option w.letter=W --corpus T,greedy "
        "--json out/study.json --html out/report.html"
    )
    assert result.exit_code == 0
    assert re.search(r"eszett/T +100.00% +0 ", result.stdout)
    saved = json.loads((tmp_path / "out/study.json").read_text())
    assert {each["name"]: each["errors"] for each in saved["procedures"]} == {
        "eszett/T": 0,
        "eszett/Greedy": 1,
        "w/T": 2,
        "w/Greedy": 2,
    }
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 5
    assert "<strong>Use eszett/T. It is right on 100.0%" in page
    assert "OpenAlex" not in page and "β" not in page

    result = run("simulate out/study.json --gamma 0 --beta 1,2 --draws 2000 --json s.json")
    assert "Use eszett/T. It scores highest at every β and γ." in result.stdout
    assert len(json.loads((tmp_path / "s.json").read_text())["estimates"]) == 4 * 2

    result = run("simulate out/study.json --cascade w/T eszett/T --draws 500 --html c.html")
    assert result.exit_code == 0
    assert "w/T, then eszett/T below 0.999" in (tmp_path / "c.html").read_text("utf-8")


def test_command_with_a_failing_backend(run, tmp_path):
    result = run("evaluate texts.csv -b fails-on-roads -b eszett --json s.json --html r.html")
    assert result.exit_code == 1
    assert re.search(r"eszett +40.00%", result.stdout)
    assert "no dictionary" in (tmp_path / "r.html").read_text("utf-8")
    assert Study.load(tmp_path / "s.json")["eszett"].scores.errors == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("records.jsonl --text-column body", "no column 'body'"),
        ("texts.csv --corpus T", "--title-column"),
        ("records.jsonl --corpus gredy", "Did you mean 'Greedy'"),
        ("records.jsonl --corpus T --label-column gold", "--label-column"),
        ("texts.csv --json ./texts.csv", "is an input"),
        (". --json texts.csv", "is an input"),
        ("texts.csv --html texts.csv/report.html", "can't be written"),
        ("texts.csv --option cld2.model=x", "names none of: eszett"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_command_refusals(run, line, message):
    result = run(f"evaluate -b eszett {line}")
    assert result.exit_code != 0
    assert message in result.stderr


@pytest.mark.parametrize("container", [list, iter])
def test_dicts_are_records_or_texts_by_their_keys(container):
    nested = {"title": "Maß", "abstract_inverted_index": {"A": [0]}, "language": "de"}
    assert evaluate(container([*RECORDS, nested]), "eszett")["eszett/weighted"].scores.errors == 0
    rows = [{"text": text, "language": label} for text, label in TEXTS]
    assert evaluate(container(rows), "eszett")["eszett"].scores.accuracy == 0.4


def test_records_labels_are_spelt_as_freely_as_texts():
    labels = ["de.", "__label__en", " English "]
    records = [record | {"language": label} for record, label in zip(RECORDS, labels, strict=True)]
    assert evaluate(records, "eszett", corpora="T").gold == ["de", "en", "en"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"title": {"a": 1}, "language": "en"}', "'title' must hold text"),
        ('{"title": "Roads", "language": null}', "no labelled record"),
        ('{"post": "Roads", "language": "en"}', "--text-column"),
    ],
)
def test_a_fault_in_records_is_not_blamed_on_the_text_column(run, tmp_path, content, message):
    (tmp_path / "odd.jsonl").write_text(content)
    assert message in run("evaluate odd.jsonl -b eszett").stderr


def test_names_that_differ_only_in_case():
    study = evaluate(TEXTS, {"w": "eszett", "W": Detector("eszett", letter="W")})
    assert [study[name].name for name in "wW"] == ["w", "W"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_a_private_report_stays_private(tmp_path):
    (path := tmp_path / "study.json").touch(0o600)
    evaluate(TEXTS, "eszett", save=path)
    assert (path.stat().st_mode & 0o777, len(Study.load(path).gold)) == (0o600, 5)


def test_a_damaged_study_is_refused_on_loading(tmp_path):
    saved = evaluate(TEXTS, "eszett").to_dict()
    saved["procedures"][0]["accuracy"] = "high"
    (tmp_path / "study.json").write_text(json.dumps(saved))
    with pytest.raises(DataError, match="not a saved study"):
        Study.load(tmp_path / "study.json")


def test_a_warning_is_one_plain_line(run, tmp_path):
    (tmp_path / "gaps.csv").write_text("text,language\nroad,en\nway,\n")
    stderr = run("evaluate gaps.csv -b eszett").stderr
    assert stderr == "Warning: Left out 1 texts that have no label.\n"
