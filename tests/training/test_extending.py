"""`train(..., base=)`. The new languages are made up, so that no release can know them."""

import json
import pickle
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

from polyglot_id import Detector
from polyglot_id.cli import main
from polyglot_id.errors import DataError, ModelError
from polyglot_id.models.words import backend
from polyglot_id.models.words.format import Model
from polyglot_id.testing import SAMPLES
from polyglot_id.training import push, train

pytestmark = pytest.mark.filterwarnings("ignore:Labels that name no known language")

DATA = Path(__file__).parents[1] / "data"
SYLLABLES = {
    "orcish": "gruk zog nar uzg bol thrak dum ghâ rok maz",
    "elvish": "lae thil wen ia sil mir elo nyë quel ath",
    "dwarvish": "ᚠᚢ ᚦᚨ ᚱᚲ ᚷᚹ ᚺᚾ ᛁᛃ",
    "gnomish": "ᛇᛈ ᛉᛊ ᛏᛒ ᛖᛗ ᛚᛜ ᛞᛟ",
    "trollish": "жук гры зма щод бру цыг",
}


def sentences(language, count, seed=0):
    chance = random.Random(language)
    words = ["".join(chance.choices(SYLLABLES[language].split(), k=1 + n % 3)) for n in range(150)]
    chance, often = random.Random(seed), [1 / rank for rank in range(1, 151)]
    return [" ".join(chance.choices(words, often, k=9)) for _ in range(count)]


def rows_of(*languages, count=40, seed=0):
    return [(text, name) for name in languages for text in sentences(name, count, seed)]


def teach(data, output, base="polyglot"):
    return train("polyglot", data, output, base=base, progress=False)


def recall(detector, language):
    return detector.detect_batch(sentences(language, 100, seed=9)).languages.count(language) / 100


@pytest.fixture(scope="module")
def orcish(tmp_path_factory):
    return teach(rows_of("orcish"), tmp_path_factory.mktemp("orcish"))


def test_a_new_language_joins_the_known_ones(orcish):
    detector, default = Detector(model=orcish.model), Detector()
    assert set(detector.languages) == set(orcish.languages) == {*default.languages, "orcish"}
    assert recall(detector, "orcish") >= 0.97
    assert detector.detect_batch(list(SAMPLES.values())).languages == list(SAMPLES)
    assert orcish.model_bytes < 20_000


def test_it_obeys_limits_and_has_spans(orcish):
    text = sentences("orcish", 1, seed=9)[0]
    detector = Detector(model=orcish.model)
    assert detector.detect(text, languages=["orcish", "en"]) == "orcish"
    assert detector.detect(text, languages=["de", "en"]) != "orcish"
    assert [span.language for span in detector.detect_spans(text)] == ["orcish"]


def test_the_report_compares_with_the_base(orcish):
    before = orcish.extension
    assert (before.scores.accuracy, orcish.scores.accuracy) == (0, 1)
    answers = Detector().detect_batch(sentences("orcish", 40)).languages
    code, share = next(iter(before.taken_for["orcish"].items()))
    assert share == answers.count(code) / 40 == max(map(answers.count, answers)) / 40

    report = json.loads((orcish.model / "report.json").read_text("utf-8"))
    assert report["base"] == {"name": "polyglot", "checksum": before.checksum}
    assert int(before.checksum, 16) == backend.bundled_model().checksum
    assert report["before"]["taken_for"] == before.taken_for
    assert before.lookalikes()["orcish"] in (orcish.model / "report.html").read_text("utf-8")


def test_it_pickles_and_pushes_without_its_words(orcish, hub):
    push(orcish.model, "owner/name")
    for model in orcish.model, "owner/name":
        assert recall(pickle.loads(pickle.dumps(Detector(model=model))), "orcish") >= 0.97
    uploaded = b"".join(hub.repositories["owner/name"]["files"].values())
    words = {word for text in sentences("orcish", 40) for word in text.split() if len(word) > 5}
    assert not any(word.encode() in uploaded for word in words)


def test_it_opens_on_other_bundled_weights(orcish, trained, monkeypatch):
    other = Model.load(trained("polyglot").model / "model.safetensors")
    monkeypatch.setattr(backend, "bundled_model", lambda: other)
    detector = Detector(model=orcish.model)
    assert detector.languages == ("de", "en", "orcish", "ru")
    assert recall(detector, "orcish") >= 0.9


def test_additions_of_format_1_still_open():
    detector = Detector(model=DATA / "additions-1.safetensors")
    assert recall(detector, "orcish") >= 0.97
    assert detector.detect("Skarnholt") == "it"


def test_a_model_is_extended_again_in_place(tmp_path):
    teach(rows_of("orcish"), tmp_path)
    run = teach(rows_of("elvish") + rows_of("orcish", count=5, seed=1), tmp_path, base=tmp_path)
    assert list(run.extension.taken_for) == ["elvish"]
    detector = Detector(model=tmp_path)
    assert min(recall(detector, "orcish"), recall(detector, "elvish")) >= 0.97


def test_an_own_base_travels_in_the_file(trained, pairs, tmp_path):
    base = tmp_path / "private-name.safetensors"
    base.write_bytes((trained("polyglot").model / "model.safetensors").read_bytes())
    run = teach(rows_of("orcish", "trollish", "dwarvish", "gnomish"), tmp_path / "model", base)
    base.unlink()
    detector = Detector(model=run.model)
    # These join a script with several languages, with one, and with none.
    for language in "orcish", "trollish", "dwarvish", "gnomish":
        assert recall(detector, language) >= 0.9, language
    texts, labels = zip(*pairs, strict=True)
    assert detector.detect_batch(texts).languages == list(labels)
    assert not any(b"private-name" in file.read_bytes() for file in run.model.iterdir())


def test_the_command_teaches_known_languages_their_words(tmp_path):
    names = {"nl": "Zorbalux Quentrix Vimbolo", "it": "Skarnholt Brixwell Grundvik"}
    rows = [
        f"{name} {word},{code}"
        for code in names
        for name in names[code].split()
        for word in "XL S M mini pro".split()
    ]
    (tmp_path / "shop.csv").write_text("\n".join(["text,language", *rows]), "utf-8")
    arguments = ["train", "polyglot", tmp_path / "shop.csv", "--base", "polyglot", "-o", tmp_path]
    done = CliRunner().invoke(main, list(map(str, arguments)))
    assert done.exit_code == 0 and "Accuracy before: " in done.output
    detector = Detector(model=tmp_path)
    for code, own in names.items():
        assert detector.detect_batch(own.split()).languages == [code] * 3
        assert Detector().detect_batch(own.split()).languages != [code] * 3
    assert detector.detect("Where is the Zorbalux that I ordered last week?") == "en"
    assert detector.languages == Detector().languages


def test_what_cannot_be_extended_is_refused(trained, tmp_path):
    data, output = rows_of("orcish"), tmp_path / "model"
    with pytest.raises(ValueError, match="Only polyglot"):
        train("naive-bayes", data, output, base="polyglot")
    with pytest.raises(ModelError, match="no model at"):
        teach(data, output, base="polyglott")
    with pytest.raises(ModelError, match="not a model of the polyglot backend"):
        teach(data, output, base=trained("naive-bayes").model)
    with pytest.raises(DataError, match="three distinct texts"):
        teach(data[:2], output)
    with pytest.raises(ModelError, match="Train it again"):
        teach(data, output, base=DATA / "format-1.safetensors")
    assert not output.exists()
