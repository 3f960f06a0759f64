import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import DataError

TEXT = "<p>Это очень\nхорошая книга.</p>"


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_file_is_one_row(read, text, encoding):
    assert read("a.md", text.encode(encoding)) == [
        {"path": str(read.folder / "a.md"), "text": text}
    ]


@pytest.mark.parametrize(
    ("declared", "saved"), [("koi8-r", "koi8-r"), ("koi8-r", "utf-8"), ("iso-2022-jp",) * 2]
)
def test_a_page_may_declare_its_encoding(read, declared, saved):
    page = f'<meta charset="{declared}">{TEXT}'
    assert read("a.HTM", page.encode(saved))[0]["text"] == page


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("page", [TEXT, f'<meta charset="utf-8">{TEXT}'])
def test_an_encoding_is_never_guessed(read, page, encoding):
    with pytest.raises(DataError, match=r"a\.html, line 1: .*--encoding"):
        read("a.html", page.encode(encoding))
    for saved in (encoding, "utf-8"):  # a folder may hold both
        assert read("a.html", page.encode(saved), encoding=encoding)[0]["text"] == page


def test_a_stray_zero_is_no_sign_of_another_encoding(read):
    assert read("a.md", f"{TEXT}\0")[0]["text"] == f"{TEXT}\0"


def test_compressed_documents(read):
    assert read("a.txt.gz", gzip.compress(TEXT.encode()), documents=True)[0]["text"] == TEXT
    with pytest.raises(DataError, match="32 MiB"):
        read("a.html.gz", gzip.compress(b"a" * (33 << 20), 1))
