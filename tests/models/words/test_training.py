import json
import lzma
import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from polyglot_id import DataError, Detector, ModelError
from polyglot_id.models.words.format import Model
from polyglot_id.models.words.train import train_on_corpus, train_on_texts

SYLLABLES = {"de": "sch ein ung ach ber", "made-up": "zu ka mo li pa", "ru": "ра бо та ни ко"}
SAMPLES = ["scheinung achber", "zukamo lipa", "работа нико"]


def sentences(label, count):
    chance, syllables = random.Random(label), SYLLABLES[label].split()
    return [
        " ".join("".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(8))
        for _ in range(count)
    ]


def train(count):
    texts = [text for label in SYLLABLES for text in sentences(label, count)]
    return train_on_texts(
        texts, [label for label in SYLLABLES for _ in range(count)], progress=False
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    train(200).save(path)
    return path


def test_a_users_model_loads_from_a_file_or_folder(saved):
    for model in (saved, str(saved.parent)):
        assert Detector(model=model).detect_batch(SAMPLES).languages == list(SYLLABLES)
    assert Detector(model=saved, languages=["made-up"]).languages == ("made-up",)
    assert Detector(model=saved).detect("ελληνικά") == "und"


def test_training_is_reproducible(saved, tmp_path):
    train(200).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_one_text_a_label_is_enough(tmp_path):
    train(1).save(tmp_path / "tiny")
    assert Detector(model=tmp_path / "tiny").detect_batch(SAMPLES).languages == list(SYLLABLES)


def test_a_label_with_no_words_is_refused():
    with pytest.raises(DataError, match="'de' has any words"):
        train_on_texts(["hello there", "123"], ["en", "de"], progress=False)


def test_a_corpus_folder(tmp_path):
    for folder in ("sentences", "words"):
        (tmp_path / folder).mkdir()
    (tmp_path / "languages.tsv").write_text(
        "label\tlanguage\tscript\ndeu_Latn\tde\tLatn\nswh_Latn\tsw\tLatn\n"
    )
    lines = "".join(f"news\t{text}\n" for text in sentences("de", 200))
    (tmp_path / "sentences/deu_Latn.tsv.xz").write_bytes(lzma.compress(lines.encode()))
    with pytest.raises(DataError, match="swh_Latn"):
        train_on_corpus(tmp_path, progress=False)
    (tmp_path / "words/swh_Latn.tsv.xz").write_bytes(lzma.compress(b"list\toften\tzuka\n"))
    with pytest.raises(DataError, match="'often' for a frequency"):
        train_on_corpus(tmp_path, progress=False)
    word_list = f"list\t1000000\t{' '.join(sentences('made-up', 50))}\n"
    (tmp_path / "words/swh_Latn.tsv.xz").write_bytes(lzma.compress(word_list.encode()))
    train_on_corpus(tmp_path, progress=False).save(tmp_path / "model")
    found = Detector(model=tmp_path / "model").detect_batch([*SAMPLES[:2], "sdfghj jklsdf"])
    assert found.languages == ["de", "sw", "und"]


def test_a_script_holds_more_labels_than_a_row(tmp_path):
    chance, texts, labels = random.Random(0), [], []
    for number in range(300):
        words = ["".join(chance.choices("abdeiklmnoprstu", k=5)) for _ in range(12)]
        texts += [" ".join(chance.sample(words, 8)) for _ in range(5)]
        labels += [f"made-up-{number}"] * 5
    train_on_texts(texts, labels, progress=False).save(tmp_path / "wide")
    found = Detector(model=tmp_path / "wide").detect_batch(texts)
    assert np.equal(found.languages, labels).mean() > 0.98


def test_a_model_of_format_1_opens():
    path = Path(__file__).parents[2] / "data" / "format-1.safetensors"
    assert Detector(model=path).detect_batch(SAMPLES).languages == list(SYLLABLES)


@given(place=st.floats(0, 1, exclude_max=True), change=st.integers(0, 255))
def test_damage_is_an_error_or_harmless(saved, place, change):
    content = bytearray(saved.read_bytes())
    at = int(place**4 * len(content))  # mostly in the header
    if change:
        content[at] ^= change
    else:
        del content[at:]
    damaged = saved.with_name("damaged.safetensors")
    damaged.write_bytes(content)
    with suppress(ModelError):
        assert Detector(model=damaged).detect_batch(SAMPLES) == Detector(model=saved).detect_batch(
            SAMPLES
        )


def test_an_index_out_of_range_is_refused_despite_its_checksum(saved, tmp_path):
    model = Model.load(saved)
    words, grams = model.scripts[0].tables
    broken = replace(model.scripts[0], tables=(words._replace(rows=words.rows[:2]), grams))
    replace(model, scripts=[broken]).save(tmp_path / "broken")
    with pytest.raises(ModelError, match="outside its table"):
        Detector(model=tmp_path / "broken")


def test_a_profile_out_of_range_is_refused_despite_its_checksum(saved, tmp_path):
    model = Model.load(saved)
    (table,) = model.scripts[0].profiles
    short = table._replace(tables=table.tables._replace(postings=table.tables.postings[:32]))
    replace(model, scripts=[replace(model.scripts[0], profiles=(short,))]).save(tmp_path / "broken")
    with pytest.raises(ModelError, match="outside its table"):
        Detector(model=tmp_path / "broken")


@pytest.mark.parametrize(
    ("metadata", "message"),
    [({"polyglot_id.polyglot": json.dumps({"version": 99})}, "Upgrade"), (None, "not a model of")],
)
def test_newer_and_foreign_files(tmp_path, metadata, message):
    save_file({"weights": np.zeros(4)}, tmp_path / "other", metadata)
    with pytest.raises(ModelError, match=message):
        Detector(model=tmp_path / "other")
