"""With `languages=`, the rest of the data teaches a character model to answer `und`."""

import json
import lzma
import random

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import Detector
from polyglot_id.cli import main
from polyglot_id.datasets.sources import read_with_others
from polyglot_id.errors import ModelError
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.characters.train.others import _allot

FINNISH = "lapset kaupunki tuoretta leipää äidille kävelivät vanhan kanssa myös paljon"
GREEK = "παιδιά πόλη ψωμί μητέρα χθες βράδυ σπίτι καλημέρα"
OWN = ["en", "de", "ru"]


def labelled(words, code, count=100):
    choices = random.Random(code).choices
    return [(" ".join(choices(words.split(), k=6)), code) for _ in range(count)]


@pytest.fixture(scope="module")
def data(pairs):
    return pairs + labelled(FINNISH, "fi") + labelled(GREEK, "el")


@pytest.mark.parametrize("backend", ["charcnn", "bilstm", "naive-bayes"])
def test_the_rest_of_the_data_is_learnt_as_und(train_tiny, data, tmp_path, backend):
    longer = {} if backend == "naive-bayes" else {"epochs": 20, "patience": 20}
    run = train_tiny(backend, tmp_path, data, languages=OWN, **longer)
    assert run.languages == ("de", "en", "ru")
    assert run.texts == {"train": 210, "validation": 45, "test": 45}
    assert run.scores.accuracy > 0.9 and run.others_refused > 0.8
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert report["others_refused"] == run.others_refused
    for page in "README.md", "report.html":
        assert f"for {run.others_refused:.1%} of" in (tmp_path / page).read_text("utf-8")
    # Greek needs no class, and must not become a script that the model reads.
    model = SavedModel.load(tmp_path / "model.safetensors", backend)
    assert [tag.language for tag in model.classes] == ["de", "en", "ru", "und"]
    assert model.scripts == ["Cyrl", "Latn"]


def test_the_command_learns_the_rest_of_a_corpus(data, tmp_path):
    scripts = {"en": "Latn", "de": "Latn", "fi": "Latn", "ru": "Cyrl"}
    rows = "".join(f"{code}\t{code}\t{script}\n" for code, script in scripts.items())
    (tmp_path / "languages.tsv").write_text(f"label\tlanguage\tscript\n{rows}")
    (tmp_path / "sentences").mkdir()
    for code in scripts:
        lines = "".join(f"web\t{text}\n" for text, label in data if label == code)
        (tmp_path / "sentences" / f"{code}.tsv.xz").write_bytes(lzma.compress(lines.encode()))
    model = tmp_path / "model"
    result = CliRunner().invoke(
        main, ["train", "naive-bayes", str(tmp_path), "-o", model, "-len,de"]
    )
    assert "Other languages: 100.0%" in result.stdout
    assert Detector(model=model).detect_batch([FINNISH, "über der straße"]) == ["und", "de"]


def test_a_share_of_0_ignores_the_rest(train_tiny, trained, data, tmp_path):
    run = train_tiny("naive-bayes", tmp_path, data, languages=OWN, other_share=0)
    assert run.others_refused is None
    found, alone = (Detector(model=r.model).detect(FINNISH) for r in (run, trained("naive-bayes")))
    assert found and found.to_dict() == alone.to_dict()


@pytest.mark.parametrize(
    "rest",
    [[], [("kiitos", "fi")], [("123", "fi")], labelled(GREEK, "el")],
    ids=["none", "one-text", "no-letters", "other-script"],
)
def test_any_amount_of_other_text_will_do(train_tiny, pairs, tmp_path, rest):
    data = [*pairs, ("bonjour", "fr"), *rest]
    run = train_tiny("naive-bayes", tmp_path, data, languages=[*OWN, "fr"])
    assert run.languages == ("de", "en", "fr", "ru") and run.scores.accuracy == 1


def test_only_what_is_surely_another_language_counts_as_one():
    labels = ["sr-Cyrl", "sr-Latn", "nb", "no", "nn", "sv", "mul", "eng; fre", "und", "", "noise"]
    rows = [(f"text {label}", label) for label in labels if label] + [("", "")]
    own, others = read_with_others(rows, None, None, ["sr-Cyrl", "nb"], None)
    assert (own.labels, others.labels) == (["sr-Cyrl", "nb"], ["nn", "sv", "noise"])


def test_a_run_with_other_texts_is_not_resumed(train_tiny, interrupt, data, tmp_path):
    interrupt(3)
    with pytest.raises(KeyboardInterrupt):
        train_tiny("charcnn", tmp_path, data, languages=OWN)
    with pytest.raises(ModelError, match="--restart"):
        train_tiny("charcnn", tmp_path, data + labelled(FINNISH, "et", 9), languages=OWN)


@given(
    st.integers(0, 10_000),
    st.lists(st.tuples(st.floats(1e-40, 1e3), st.integers(0, 1000)), min_size=1),
)
def test_the_room_for_other_texts_is_filled_and_never_overfilled(total, labels):
    weights, sizes = zip(*labels, strict=True)
    counts = _allot(total, np.array(weights), list(sizes))
    assert ((counts >= 0) & (counts <= sizes)).all()
    assert min(total, sum(sizes)) - len(sizes) <= counts.sum() <= total
