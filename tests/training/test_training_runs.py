import json
import lzma
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from polyglot_id import Detector
from polyglot_id._core import devices
from polyglot_id.cli import main
from polyglot_id.errors import DataError, ModelError, UnknownNameError
from polyglot_id.models.characters.train import network
from polyglot_id.training import BACKENDS, train
from polyglot_id.training.folder import workspace

NETWORKS = ["charcnn", "bilstm"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_run_saves_a_model_and_its_report(trained, backend):
    run = trained(backend)
    names = {"model.safetensors", "config.json", "README.md", "report.json", "report.html"}
    assert {path.name for path in run.model.iterdir()} == names
    texts = ["they should through the weather", "schön über der straße", "вчера было хорошо"]
    found = Detector(backend, model=run.model).detect_batch([*texts, "Καλημέρα σας"])
    assert found.languages == ["en", "de", "ru", "und"]
    assert found.scripts == ["Latn", "Latn", "Cyrl", None]

    report = json.loads((run.model / "report.json").read_bytes())
    assert report["texts"] == {"train": 210, "validation": 45, "test": 45}
    assert report["scores"]["accuracy"] == run.scores.accuracy > 0.9
    assert {"precision", "recall", "f1"} <= set(report["scores"]["languages"]["de"])
    assert report["model_bytes"] == len(weights(run.model))
    assert report["training_seconds"] > 0 < report["seconds_per_text"]
    page = (run.model / "report.html").read_text("utf-8")
    assert page.count("<img") == (3 if backend in NETWORKS else 1)
    assert all(part in page for part in ("Confusion matrix", "Worst errors", "Time per text"))


def test_polyglot_learns_a_whole_corpus_without_the_readers_or_plots(pairs, tmp_path):
    corpus, model = tmp_path / "corpus", tmp_path / "model"
    (corpus / "sentences").mkdir(parents=True)
    rows = [("eng_Latn", "en", "Latn"), ("deu_Latn", "de", "Latn")]
    table = map("\t".join, [("label", "language", "script"), *rows])
    (corpus / "languages.tsv").write_text("\n".join(table))
    (corpus / "sources.json").write_text('{"web": {"licence": "CC0", "credit": "The web"}}')
    for name, code, _ in rows:
        lines = "".join(f"web\t{text}\n" for text, label in pairs if label == code)
        (corpus / "sentences" / f"{name}.tsv.xz").write_bytes(lzma.compress(lines.encode()))
    extras = ["torch", "sklearn", "scipy", "pyarrow", "matplotlib", "tabulate"]
    code = f"import sys; sys.modules |= dict.fromkeys({extras}); import polyglot_id.cli.__main__"
    command = [sys.executable, "-c", code, "train"]

    subprocess.run([*command, "polyglot", corpus, "-o", model], check=True)
    assert Detector(model=model).detect("schön über der straße") == "de"
    assert "| web | CC0 | The web |" in (model / "README.md").read_text("utf-8")
    refused = subprocess.run([*command, "charcnn", corpus, "-o", model], capture_output=True)
    assert b"[neural,train]" in refused.stderr and b"Traceback" not in refused.stderr
    with pytest.raises(ValueError, match="whole of a corpus"):
        train("polyglot", corpus, model, languages=["en", "de"])


def test_the_command_trains_what_python_does(trained, table, tmp_path):
    arguments = ["train", "charcnn", str(table), "-o", str(tmp_path), "--epochs", "6"]
    settings = ["--set=embedding_size=8", "--set=filters=8", "--set=learning_rate=0.02"]
    result = CliRunner().invoke(main, [*arguments, *settings, "--device=cpu"])
    assert result.exit_code == 0, result.output
    assert "Training: 100%" in result.stderr
    assert "of 45 test texts" in result.stdout
    assert weights(tmp_path) == weights(trained("charcnn").model)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cld2"], "trainable backend"),
        (["charcnn", "--text-column", "txet"], "no column 'txet'"),
        (["charcnn", "--languages", "de"], "only 'de'"),
        (["charcnn", "--set", "filter=3"], "Did you mean 'filters'"),
        (["charcnn", "--set", "dropout=1"], "below 1"),
        (["charcnn", "--set", "kernel_sizes=3"], "takes a list"),
        (["charcnn", "--set", "seed=1"], "its own option"),
        (["bilstm", "--epochs", "0"], "above 0"),
        (["bilstm", "--device", "cuda:99"], "no device"),
        (["naive-bayes", "--split", "80,20"], "three shares"),
        (["naive-bayes", "--split", "a,b,c"], "not a valid float"),
        (["naive-bayes", "--device", "cuda"], "CPU only"),
        (["polyglot", "--epochs", "3"], "no settings"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(table, tmp_path, arguments, message):
    result = CliRunner().invoke(main, ["train", *arguments, str(table), "-o", f"{tmp_path}/m"])
    assert isinstance(result.exception, SystemExit)
    assert message in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no labelled text"),
        ([("", "en"), (" ", "de")], "has none"),
        ([("one", "en"), ("two", "eng")], "only 'en'"),
        ([("one", "en"), ("eins", "de")], "Too little data"),
        ([(str(n), ["en", "de"][n % 2]) for n in range(9)], "No text has a letter"),
        ([(f"text {n}", f"id{n}") for n in range(3000)], "3,000 labels"),
    ],
)
def test_unusable_data_is_refused(tmp_path, data, message):
    with pytest.raises(DataError, match=message):
        train("naive-bayes", data, tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("backend", NETWORKS)
def test_an_interrupted_run_resumes_exactly_and_spares_the_model_there(
    trained, train_tiny, interrupt, tmp_path, backend
):
    uninterrupted = trained(backend)
    for name, data in (before := contents(trained("naive-bayes").model)).items():
        (tmp_path / name).write_bytes(data)
    steps = interrupt(10)
    with pytest.raises(KeyboardInterrupt):
        train_tiny(backend, tmp_path)
    assert contents(tmp_path) == before

    resumed = train_tiny(backend, tmp_path)
    assert len(steps) == 6 * 4 + 1
    assert resumed.fit.history == uninterrupted.fit.history
    assert weights(tmp_path) == weights(uninterrupted.model)
    assert contents(tmp_path / "previous") == before


def test_a_killed_process_leaves_a_run_that_resumes(table, tmp_path, interrupt):
    settings = {"embedding_size": 8, "filters": 8, "epochs": 40, "patience": 40}
    code = f"from polyglot_id.training import train; train('charcnn', *sys.argv[1:], **{settings})"
    process = subprocess.Popen([sys.executable, "-c", f"import sys; {code}", table, tmp_path])
    while process.poll() is None and not list(tmp_path.glob(".*/*/checkpoint.safetensors")):
        time.sleep(0.01)
    process.kill()
    process.wait()
    steps = interrupt(None)
    assert len(train("charcnn", table, tmp_path, progress=False, **settings).fit.history) == 40
    assert len(steps) < 40 * 4


def test_a_run_with_other_data_is_not_resumed(train_tiny, interrupt, pairs, tmp_path):
    interrupt(3)
    with pytest.raises(KeyboardInterrupt):
        train_tiny("charcnn", tmp_path)
    for changed in {"data": pairs[:-9]}, {"filters": 4}, {"seed": 1}:
        with pytest.raises(ModelError, match="--restart"):
            train_tiny("charcnn", tmp_path, **changed)
    assert train_tiny("charcnn", tmp_path, filters=4, restart=True).settings["filters"] == 4


def test_other_files_are_never_replaced(train_tiny, tmp_path):
    (tmp_path / "README.md").write_text("My project")
    for output, message in (tmp_path, "README.md that is not"), (tmp_path / "README.md", "a file"):
        with pytest.raises(ModelError, match=message):
            train_tiny("naive-bayes", output)
    assert contents(tmp_path) == {"README.md": b"My project"}


def test_two_runs_cannot_share_a_folder(train_tiny, tmp_path):
    with workspace(tmp_path, False), pytest.raises(ModelError, match="Another run"):
        train_tiny("naive-bayes", tmp_path)


def test_early_stopping_keeps_the_best_epoch(train_tiny, pairs, tmp_path):
    noise = [(text, ["en", "de"][row // 7 % 2]) for row, (text, _) in enumerate(pairs)]
    stopped = train_tiny("charcnn", tmp_path / "a", noise, epochs=200, patience=3)
    losses = stopped.curves("loss")["validation"]
    best = losses.index(min(losses)) + 1
    assert len(losses) == best + 3
    shorter = train_tiny("charcnn", tmp_path / "b", noise, epochs=best)
    assert stopped.scores == shorter.scores


def test_a_batch_that_does_not_fit_is_learnt_in_pieces(train_tiny, tmp_path, monkeypatch):
    whole = train_tiny("charcnn", tmp_path / "a", dropout=0, epochs=2)
    measure = network.NetworkTrainer._measure

    def small_memory(self, runs, targets):
        if len(targets) > 20:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return measure(self, runs, targets)

    monkeypatch.setattr(network.NetworkTrainer, "_measure", small_memory)
    pieces = train_tiny("charcnn", tmp_path / "b", dropout=0, epochs=2)
    assert pieces.fit.history[-1] == pytest.approx(whole.fit.history[-1], abs=1e-3)


def test_training_in_half_precision_with_a_schedule(train_tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "precision", lambda device: torch.float16)
    schedule = {"decay": True, "max_gradient_norm": 1, "epoch_size": 500, "shortest_window": 9}
    assert train_tiny("charcnn", tmp_path, **schedule).scores.accuracy > 0.9


def test_labels_and_texts_stay_text_in_the_report_and_card(train_tiny, pairs, tmp_path):
    label = "<b>my|dialect</b>"
    data = [(text, label if code == "de" else code) for text, code in pairs]
    data += [(f"<script>{text}", "ru") for text, code in pairs[:30] if code == "en"]
    with pytest.warns(UserWarning, match="no known language"):
        run = train_tiny("naive-bayes", tmp_path, data)
    assert Detector("naive-bayes", model=tmp_path).detect("über der straße").language == label
    page, card = ((tmp_path / name).read_text("utf-8") for name in ("report.html", "README.md"))
    assert run.scores.worst_errors
    assert "<script>" not in page and "<b>" not in page
    assert r"\<b\>my\|dialect\</b\>" in card
    assert "language:\n- en\n- ru\n" in card


def test_damaged_credits_are_refused_before_training(tmp_path):
    (tmp_path / "sentences").mkdir()
    (tmp_path / "languages.tsv").write_text("label\tlanguage\tscript\n")
    for broken in '{"web": ', '["web"]', '{"web": "CC0"}':
        (tmp_path / "sources.json").write_text(broken)
        with pytest.raises(DataError, match=r"sources\.json must be JSON"):
            train("polyglot", tmp_path, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_an_unknown_setting_in_python(pairs, tmp_path):
    with pytest.raises(UnknownNameError, match="'epochs'"):
        train("bilstm", pairs, tmp_path, epoch=1)


def test_numpys_integers_are_whole_numbers(train_tiny, tmp_path):
    train_tiny("naive-bayes", tmp_path, seed=np.int64(3), max_per_label=np.int64(20))
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert (report["seed"], report["texts"]["test"]) == (3, 9)


@pytest.mark.parametrize("backend", ["naive-bayes", "polyglot"])
def test_labels_that_are_not_one_language_are_not_learnt(train_tiny, pairs, tmp_path, backend):
    odd = ["und", "mul", "zxx", "|||", "eng; fre"]
    data = pairs + [(f"{text} too", odd[row % 5]) for row, (text, _) in enumerate(pairs[:50])]
    with pytest.warns(UserWarning, match="Left out 50 texts whose label is not one language"):
        assert train_tiny(backend, tmp_path, data).languages == ("de", "en", "ru")


@pytest.mark.parametrize("backend", ["naive-bayes", "polyglot"])
@pytest.mark.parametrize(
    "labels",
    [("apc", "acm", "aeb"), ("tw", "fat", "ak"), ("quy", "quz", "qu"), ("prs", "fa", "en")],
)
def test_related_languages_are_learnt_apart(train_tiny, pairs, tmp_path, backend, labels):
    renamed = dict(zip(("en", "de", "ru"), labels, strict=True))
    run = train_tiny(backend, tmp_path, [(text, renamed[code]) for text, code in pairs])
    assert set(run.languages) == set(run.scores.languages) == set(labels)
    assert Detector(backend, model=tmp_path).detect("über der straße").language == labels[1]
