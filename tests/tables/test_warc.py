import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from web_fixtures import record, response

from polyglot_id import DataError
from polyglot_id.tables import open_table

RUSSIAN = "<p>Сегодня хорошая погода, и мы идём гулять в парк всей семьёй.</p>"
PAGE = RUSSIAN.encode()


def chunked(body):
    return b"5\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


def texts(rows):
    return [row["text"] for row in rows]


@given(st.lists(st.text() | st.just("\r\n\r\nWARC/1.0\r\n"), max_size=5), st.booleans())
def test_a_wet_file_has_a_row_for_each_page(read, pages, is_packed):
    records = [record("software: x", "warcinfo"), *map(record, pages)]
    content = b"".join(map(gzip.compress, records) if is_packed else records)
    assert texts(read("a.warc.wet" + ".gz" * is_packed, content)) == pages


def test_the_columns(read):
    assert read("a.warc", response(b"hi", url="<http://example.com/a>")) == [
        {
            "id": "<urn:x:1>",
            "url": "http://example.com/a",
            "date": "2024-02-01T00:00:00Z",
            "text": "hi",
        }
    ]


STORED = {
    "plain": response(PAGE),
    "bom": response(b"\xef\xbb\xbf" + PAGE),
    "gzip": response(gzip.compress(PAGE), "Content-Encoding: gzip"),
    "chunks": response(chunked(PAGE), "transfer-encoding: chunked"),
    "both": response(
        chunked(gzip.compress(PAGE)), "Content-Encoding: gzip", "Transfer-Encoding: chunked"
    ),
    "stored joined": response(
        gzip.compress(PAGE), "Content-Encoding: gzip", "Transfer-Encoding: chunked"
    ),
    "stored unpacked": response(PAGE, "Content-Encoding: gzip", "Transfer-Encoding: chunked"),
    "false coding": response(PAGE, "Content-Encoding: UTF-8"),
    "charset": response(RUSSIAN.encode("koi8-r"), content_type="TEXT/HTML; charset=KOI8-R"),
    "false charset": response(PAGE, content_type="text/html; charset=ISO-8859-1"),
    "no charset": response(RUSSIAN.encode("cp1251")),
    "utf-16": response(RUSSIAN.encode("utf-16")),
    "cut in a letter": response(PAGE + b"\xd0", more="WARC-Truncated: length\n"),
    "resource": record(PAGE, "resource", "text/html"),
}


@pytest.mark.parametrize("name", STORED)
def test_a_page_is_read_however_it_was_sent(read, name):
    assert texts(read("a.warc", STORED[name] * 2)) == [RUSSIAN] * 2


def test_a_stray_zero_does_not_lose_a_page(read):
    assert texts(read("a.warc", response(PAGE + b"\0"))) == [f"{RUSSIAN}\0"]


def test_what_is_no_page_is_counted(tmp_path):
    others = [
        record("GET / HTTP/1.1\r\n\r\n", "request"),
        response(b"\x89PNG", content_type="image/png"),
        response(b"\x89PNG\0\0\0"),
        response(b"Not found", status="404 Not Found"),
        record("", "revisit"),
    ]
    (tmp_path / "a.warc").write_bytes(b"".join(others))
    with open_table(tmp_path / "a.warc") as table:
        assert not list(table.batches())
    assert table.notes == [
        "left out 2 record(s) that are not text",
        "left out 1 redirect(s) and error page(s)",
        "left out 1 revisit record(s)",
        "found no page in it",
    ]


def test_an_archive_that_is_cut_short_is_refused(read):
    whole = record("first") + record("second")
    for size in range(len(record("first")) + 1, len(whole) - len("\r\n\r\n")):
        with pytest.raises(DataError, match="record 2, is damaged or cut short"):
            read("a.wet", whole[:size])
    with pytest.raises(DataError, match="damaged or cut short"):
        read("a.wet.gz", gzip.compress(whole)[:-3])


@pytest.mark.parametrize(
    "content", [b"id,text\n", gzip.compress(record("a")), record("a").replace(b"\r", b"")]
)
def test_what_is_no_archive_is_refused(read, content):
    with pytest.raises(DataError, match="does not start with a WARC record"):
        read("a.wet", content)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (record("café".encode("cp1252")), "not UTF-8"),
        (response(b"\x1f\x8b\0\1\2" * 9, "Content-Encoding: gzip"), "can't be unpacked"),
        (response(gzip.compress(b"a" * (33 << 20), 1), "Content-Encoding: gzip"), "32 MiB"),
    ],
    ids=["encoding", "packing", "size"],
)
def test_a_bad_page_can_be_set_aside(read, bad, reason):
    with pytest.raises(DataError, match=f"record 2: .*example.com.*{reason}"):
        read("a.warc", record("a") + bad + record("b"))
    aside = []
    with open_table(read.folder / "a.warc", on_malformed=aside.append) as table:
        assert [batch["text"].to_pylist() for batch in table.batches()] == [["a", "b"]]
    assert [row.row in bad for row in aside] == [True]
