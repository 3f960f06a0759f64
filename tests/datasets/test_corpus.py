import json
import lzma
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id.datasets import read_labelled
from polyglot_id.datasets.corpus import read_credits
from polyglot_id.errors import DataError
from polyglot_id.models.words.train.corpus import read_corpus

INDEX = b"label\tlanguage\tscript\ndeu_Latn\tde\tLatn\n"
each_reader = pytest.mark.parametrize(
    "read",
    [
        lambda folder: read_labelled(folder).texts,
        lambda folder: read_corpus(folder)[0].sentences["web"],
    ],
    ids=["labelled", "words"],
)


def corpus(folder, sentences, index=INDEX):
    (folder / "sentences").mkdir(exist_ok=True)
    (folder / "languages.tsv").write_bytes(index)
    (folder / "sentences" / "deu_Latn.tsv.xz").write_bytes(sentences)
    return folder


@each_reader
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n")), min_size=1),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_any_sentence_comes_back(tmp_path, read, texts, ending):
    lines = "".join(f"web\t{text}{ending}" for text in texts)
    assert read(corpus(tmp_path, lzma.compress(lines.encode(), preset=0))) == texts


@each_reader
@pytest.mark.parametrize(
    ("sentences", "index", "message"),
    [
        (lzma.compress(b"web\tHallo\nWelt\n"), INDEX, "line 2: expected source<tab>sentence"),
        (lzma.compress(b"web\tHallo\n")[:-9], INDEX, "not xz-compressed"),
        (lzma.compress(b"web\tGr\xfc\xdfe\n"), INDEX, "UTF-8"),
        (b"", b"label\tlanguage\ndeu_Latn\tde\n", "needs the columns"),
        (b"", INDEX + b"fra_Latn\n", "needs the columns"),
        (b"", INDEX.decode().encode("utf-16"), "not a table in UTF-8"),
    ],
    ids=["no-source", "cut", "latin-1", "no-column", "short-row", "utf-16"],
)
def test_a_bad_corpus_names_the_cause(tmp_path, read, sentences, index, message):
    with pytest.raises(DataError, match=message):
        read(corpus(tmp_path, sentences, index))


@given(st.text('ab"\t\r\n\0'))
def test_more_rows_in_the_index_are_refused_or_harmless(tmp_path, more):
    corpus(tmp_path, lzma.compress(b"web\tHallo\n", preset=0), INDEX + more.encode())
    with suppress(DataError):
        assert read_labelled(tmp_path).texts == ["Hallo"]


def test_a_corpus_says_which_of_its_files_share_a_language(tmp_path):
    names = {"apc_Arab": "ar", "arb_Arab": "ar", "twi_Latn": "ak"}
    rows = "".join(f"{name}\t{code}\t{name[4:]}\n" for name, code in names.items())
    corpus(tmp_path, sentences := lzma.compress(b"web\tHallo\n"), INDEX + rows.encode())
    for name in names:
        (tmp_path / "sentences" / f"{name}.tsv.xz").write_bytes(sentences)
    expected = ["de", *names.values()]
    assert [material.label.language for material in read_corpus(tmp_path)] == expected
    assert [tag.language for tag in read_labelled(tmp_path).tags()] == expected
    assert read_labelled(tmp_path, languages=["apc"]).labels == ["ar_Arab"] * 2


def test_each_source_of_a_group_has_its_own_credit(tmp_path):
    web, chat = {"licence": "CC0", "also": {"credit": "B"}}, {"licence": "MIT", "credit": "A"}
    (tmp_path / "sources.json").write_text(json.dumps({"web": web, "mixed": {"de-en": chat}}))
    assert read_credits(corpus(tmp_path, b"")) == {"web": web, "mixed/de-en": chat}
