import csv
import gzip
import json
import lzma

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot_id.datasets import Labelled, read_labelled
from polyglot_id.errors import DataError, UnknownNameError

TEXTS, LABELS = ["Guten Tag, Welt", "Good day", "Dobrý den"], ["de", "en", "cs"]
EXPECTED = Labelled(TEXTS, LABELS)
COLUMNS = {"text": TEXTS, "language": LABELS}
FILES = {
    "a.csv": 'text,language\n"Guten Tag, Welt",de\nGood day,en\nDobrý den,cs\n',
    "excel.csv": "\ufeffMy data\r\n\r\nLabel;Text\r\nde;Guten Tag, Welt\r\n;\r\n"
    " en. ;Good day\r\nｃｓ;Dobrý den",
    "a.tsv": "labels\tsentence\nde\tGuten Tag, Welt\nen\tGood day\ncs\tDobrý den\n",
    "a.jsonl": "\n".join(
        json.dumps({"label": 1, "lang": label, "text": text})
        for text, label in zip(TEXTS, LABELS, strict=True)
    ),
    "a.train": "__label__de Guten Tag, Welt\n\n__label__en\tGood day\r\nDobrý den __label__cs\n",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def rows(data):
    return sorted(zip(data.texts, data.labels, strict=True))


@pytest.mark.parametrize("name", FILES)
def test_each_format_plain_and_compressed(tmp_path, name):
    write(tmp_path, {name: FILES[name], f"{name}.gz": gzip.compress(FILES[name].encode())})
    assert read_labelled(tmp_path / name) == EXPECTED
    assert read_labelled(f"{tmp_path}/{name}.gz") == EXPECTED


def test_parquet_with_the_hubs_numbered_classes(tmp_path):
    features = {"info": {"features": {"label": {"names": ["cs", "de", "en"]}}}}
    table = pa.table(
        {"text": TEXTS, "label": [1, 2, 0]}, metadata={"huggingface": json.dumps(features)}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    assert read_labelled(tmp_path / "a.parquet") == EXPECTED


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_in_memory(make):
    assert read_labelled(make(COLUMNS)) == EXPECTED
    assert read_labelled(make({"a": LABELS, "b": TEXTS}), "B", "a") == EXPECTED


def test_untidy_columns_in_memory():
    gaps = {"text": ["a\ud800", float("nan")], "label": ["en", "de"]}
    assert read_labelled(gaps) == Labelled(["a\ud800", ""], ["en", "de"])
    numbered = pd.DataFrame([["a", 7], ["", None]])
    assert read_labelled(numbered, "0", "1") == Labelled(["a"], ["7"])
    with pytest.raises(TypeError, match="Row 1 is int"):
        read_labelled(pd.DataFrame({"text": ["a", 1], "label": ["en", "de"]}))
    with pytest.raises(DataError, match="3 texts but 2 labels"):
        read_labelled({"text": TEXTS, "label": LABELS[:2]})


def test_a_path_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(write(tmp_path, {"a.csv": FILES["a.csv"]})))
    assert read_labelled("~/a.csv") == EXPECTED


def test_pairs():
    assert read_labelled(zip(TEXTS, LABELS, strict=True)) == EXPECTED
    with pytest.raises(TypeError, match="Row 0 is not a"):
        read_labelled(TEXTS)


@pytest.mark.parametrize(
    "pattern", ["{}.txt", "{}/news.txt", "dev/{}.txt", "{}/man.txt", "all/{}/1.txt", "{}.csv"]
)
def test_folders_of_files_named_for_their_language(tmp_path, pattern):
    wrap = 'Text\n"{}"\n' if pattern.endswith("csv") else "{}\n\n"
    files = {pattern.format(label): wrap.format(text) for text, label in rows(EXPECTED)}
    write(tmp_path, files | {"README.txt": "About these files"})
    assert rows(read_labelled(tmp_path)) == rows(EXPECTED)


@pytest.mark.parametrize("pattern", ["{}.txt", "{}/news.txt", "{}/man.txt"])
def test_a_folder_of_rare_languages_only(tmp_path, pattern):
    write(tmp_path, {pattern.format(code): "Some words\n" for code in ("haw", "nah")})
    assert read_labelled(tmp_path).labels == ["haw", "nah"]


@pytest.mark.parametrize("suffix", ["txt", "csv"])
def test_one_rare_code_is_told_how_to_show_that_it_is_a_language(tmp_path, suffix):
    write(tmp_path, {f"nah.{suffix}": "text\nNiltze\n"})
    with pytest.raises(ValueError, match=rf"all in Nahuatl.* as in nah_Latn\.{suffix}"):
        read_labelled(tmp_path)
    (tmp_path / f"nah.{suffix}").rename(tmp_path / f"nah_Latn.{suffix}")
    assert set(read_labelled(tmp_path).tags()) == {("nah", "Latn")}


def test_splits_are_not_taken_for_rare_languages(tmp_path):
    write(tmp_path, {"dev.txt": "Some words\n", "val.txt": "Other words\n"})
    with pytest.raises(DataError, match=r"name it as in en\.txt"):
        read_labelled(tmp_path)


def test_a_folder_of_tables(tmp_path):
    write(tmp_path, {"one.csv": FILES["a.csv"], "sub/two.jsonl": FILES["a.jsonl"]})
    assert read_labelled(tmp_path).labels == LABELS * 2


def test_a_corpus_and_a_choice_of_languages(tmp_path):
    names = {"srp_Latn": "sr", "srp_Cyrl": "sr", "deu_Latn": "de"}
    table = [f"{name}\t{code}\t{name[4:]}" for name, code in names.items()]
    write(tmp_path, {"languages.tsv": "\n".join(["label\tlanguage\tscript", *table])})
    for name in names:
        write(tmp_path, {f"sentences/{name}.tsv.xz": lzma.compress(f'web\t"{name}\n'.encode())})
    assert read_labelled(tmp_path, languages=["German"]) == Labelled(['"deu_Latn'], ["de_Latn"])
    assert read_labelled(tmp_path, languages=["sr"]).labels == ["sr_Latn", "sr_Cyrl"]
    assert read_labelled(tmp_path, languages=["sr-Cyrl"]).labels == ["sr_Cyrl"]
    with pytest.raises(DataError, match="no text in 'fr'"):
        read_labelled(tmp_path, languages=["de", "fr"])


def test_texts_without_a_label_are_left_out_aloud(tmp_path):
    write(tmp_path, {"a.csv": FILES["a.csv"] + "No label,\n,\n"})
    with pytest.warns(UserWarning, match="Left out 1 text"):
        assert read_labelled(tmp_path / "a.csv") == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "no labelled text"),
        ("a.csv", "text,language\n", "no labelled text"),
        ("a.csv", "text,tongue\nHello,en\n", "'tongue'.*--label-column"),
        ("dev.csv", "text,tongue\nHello,en\n", "--label-column"),
        ("a.csv", "words,language\nHello,en\n", "'words'.*--text-column"),
        ("a.txt", "__label__en Hello\nHallo\n", "line 2"),
        ("a.txt", "__label__en __label__de Hello\n", "found 2"),
        ("a.txt", "text,language\nHello,en\n", "--input-format"),
        ("a.jsonl", '{"text": "Hello", "label": ["en"]}', "'label' holds list"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises((DataError, UnknownNameError), match=message):
        read_labelled(write(tmp_path, {name: content}) / name)


def test_a_table_saved_as_txt_in_a_folder_is_not_taken_for_a_language(tmp_path):
    write(tmp_path, {"train.txt": FILES["a.tsv"], "test.txt": FILES["a.tsv"]})
    with pytest.raises(DataError, match="--input-format"):
        read_labelled(tmp_path)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_any_text_comes_back_from_a_table(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("any")
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("language", "text"), *(("no", text) for text in texts)])
    write(folder, {"a.jsonl": "\n".join(json.dumps({"text": t, "lang": "no"}) for t in texts)})
    for name in "a.csv", "a.jsonl":
        assert read_labelled(folder / name) == Labelled(texts, ["no"] * len(texts))


def test_a_hub_data_set_gives_one_split(hub):
    files = {
        "train.csv": FILES["a.csv"].encode(),
        "valid.csv": b"labels,text\nit,Buongiorno\n",
        "test.csv": b"labels,text\nfr,Bonjour\n",
        "loader.py": b"raise SystemExit",
    }
    name = "papluca/language-identification"
    hub.repositories[name] = {"private": False, "files": files}
    assert read_labelled(name) == EXPECTED
    assert {path[-1] for path in hub.requests if "resolve" in path} == {"train.csv"}
    assert read_labelled(f"{name}:validation").labels == ["it"]
    assert read_labelled(name, hub_split="test").labels == ["fr"]
    with pytest.raises(UnknownNameError, match="'test'"):
        read_labelled(f"{name}:tests")
    with pytest.raises(DataError, match="could not be loaded from the Hub"):
        read_labelled("owner/missing")


def test_a_mistyped_path_is_not_sent_to_the_hub(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"data/a.csv": FILES["a.csv"]}))
    for path in "data/other", "dta/a.csv", "a.csv":
        with pytest.raises(DataError, match="No file matches"):
            read_labelled(path)
    assert not hub.requests
