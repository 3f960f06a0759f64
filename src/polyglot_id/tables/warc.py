"""Web archives, WARC and WET, as a table with a row for each page."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import pyarrow as pa
from fastwarc.warc import ArchiveIterator, WarcHeader, WarcRecord, WarcRecordType
from w3lib.encoding import html_to_unicode

from polyglot_id._core.utf8 import first_fault
from polyglot_id.errors import DataError
from polyglot_id.tables.compression import READ_ERRORS, unreadable
from polyglot_id.tables.pages import TEXT, Page, PageTable, is_plain_utf8
from polyglot_id.tables.streams import ENCODING_HELP, codec_name
from polyglot_id.tables.table import MAX_ROW_BYTES, MalformedRow, OnMalformed, read_row

# A header is found five times quicker by these than by its name.
_COLUMNS = (WarcHeader.WARC_RECORD_ID, WarcHeader.WARC_TARGET_URI, WarcHeader.WARC_DATE)
_PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "text/markdown")
_ABOUT_THE_CRAWL = (WarcRecordType.warcinfo, WarcRecordType.request, WarcRecordType.metadata)
_WITH_CONTENT = (WarcRecordType.conversion, WarcRecordType.response, WarcRecordType.resource)
_MOST_HEADER_BYTES = 1 << 20
_LONGEST_CHARACTER = 4
# As the MIME Sniffing Standard tells text from other data, by its first bytes.
_BINARY, _SNIFFED = re.compile(rb"[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]"), 1445


class _NoPageError(Exception):
    """A sound record that is left out. The argument says what it is."""


class _MalformedError(Exception):
    pass


class WarcTable(PageTable):
    kind = "warc"

    def __init__(
        self, name: str, stream: pa.NativeFile, encoding: str, on_malformed: OnMalformed
    ) -> None:
        super().__init__(name)
        self.names = ["id", "url", "date", TEXT]
        self._stream = stream
        self._encoding = codec_name(encoding)
        self._on_malformed = on_malformed

    def pages(self) -> Iterator[Page]:
        left_out: Counter[str] = Counter()
        has_pages = False
        for number, (record, block) in enumerate(self._records(), 1):
            if (kind := record.record_type) in _ABOUT_THE_CRAWL:
                continue
            key, url, date = (record.headers.get(name) or "" for name in _COLUMNS)
            url = url[1:-1] if url.startswith("<") else url  # as Wget writes it
            try:
                text = self._text(record, kind, block, url)
            except _NoPageError as reason:
                left_out[str(reason)] += 1
            except _MalformedError as reason:
                told = f"the page {url!r} {reason}"
                self._on_malformed(MalformedRow(self.name, number, told, block, "record"))
            else:
                has_pages = True
                yield key.encode(), url.encode(), date.encode(), text
        self.notes += [f"left out {number:,} {what}" for what, number in left_out.items()]
        if not has_pages:
            self.notes.append("found no page in it")

    def _records(self) -> Iterator[tuple[WarcRecord, bytes]]:
        """Each with the start of its block. FastWARC takes a record that is cut short as whole."""
        records = ArchiveIterator(
            self._stream, parse_http=False, stream_detect=False, max_header_len=_MOST_HEADER_BYTES
        )
        for number in count(1):
            try:
                if (record := next(records, None)) is None:
                    return
                size, reader = record.content_length, record.reader
                if not (size or record.headers.get("Content-Length") == "0"):
                    raise OSError("Invalid WARC header")
                block = reader.read(min(size, MAX_ROW_BYTES + 1))
                if len(block) < size and len(block) + reader.consume() < size:
                    raise OSError("it ends before its Content-Length.")
            except READ_ERRORS as error:
                if "WARC header" not in str(error):
                    raise unreadable(f"{self.name}, at record {number},", error) from error
                if number == 1:
                    raise DataError(
                        f"{self.name} does not start with a WARC record. If it is compressed, add "
                        ".gz to its name or to --input-format. If an editor saved it, its line "
                        "ends or its encoding may have changed: use the original."
                    ) from error
                raise DataError(
                    f"{self.name}, at record {number}, is damaged or cut short: no whole header "
                    "follows the record before. If it was edited, a Content-Length no longer fits."
                ) from error
            yield record, block

    def _text(self, record: WarcRecord, kind: WarcRecordType, block: bytes, url: str) -> bytes:
        if kind not in _WITH_CONTENT:
            raise _NoPageError(f"{record.headers.get('WARC-Type')} record(s)")
        body, content_type = block, record.headers.get(WarcHeader.CONTENT_TYPE)
        if kind == WarcRecordType.response and block.startswith(b"HTTP/"):
            body, content_type = _response(block)
        _check_type(content_type)
        if max(len(block), len(body)) > MAX_ROW_BYTES:
            raise _MalformedError(f"is over the limit of {MAX_ROW_BYTES >> 20} MiB.")
        if kind == WarcRecordType.conversion:
            return self._extracted(body)
        fault = first_fault(body) if WarcHeader.WARC_TRUNCATED in record.headers else None
        if fault and len(body) - fault < _LONGEST_CHARACTER:
            body = body[:fault]
        if is_plain_utf8(body):
            return body.removeprefix(codecs.BOM_UTF8)
        text = html_to_unicode(content_type, body, url=url)[1]
        if "\0" in text[:_SNIFFED]:
            raise _NoPageError("record(s) that are not text")
        return text.encode()

    def _extracted(self, text: bytes) -> bytes:
        if first_fault(text) is None:
            return text
        try:
            return text.decode(self._encoding).encode()
        except UnicodeError:
            raise _MalformedError(f"is not {self._encoding.upper()}. {ENCODING_HELP}") from None


def _check_type(content_type: str | None) -> None:
    if content_type and not content_type.lstrip().lower().startswith(_PAGE_TYPES):
        raise _NoPageError("record(s) that are not text")


def _response(block: bytes) -> tuple[bytes, str | None]:
    """The body of an HTTP response, and its Content-Type."""
    try:
        stored = _parsed(block, "none")
    except OSError as error:
        raise _MalformedError(f"has damaged HTTP headers: {error}.") from error
    headers = stored.http_headers
    if (headers.status_code or 200) // 100 != 2:
        raise _NoPageError("redirect(s) and error page(s)")
    _check_type(content_type := headers.get("Content-Type"))
    # Some crawlers store the body decoded, and leave the headers that say it is not.
    if "Content-Encoding" in headers or "Transfer-Encoding" in headers:
        for layers in ("all", "content", "transfer"):
            with suppress(OSError):
                body = read_row(_parsed(block, layers).reader.read)
                if layers == "all" or not _BINARY.search(body, 0, _SNIFFED):
                    return body, content_type
        if _BINARY.search(body := stored.reader.read(), 0, _SNIFFED):
            raise _MalformedError("can't be unpacked as its HTTP headers say.")
        return body, content_type
    return stored.reader.read(), content_type


def _parsed(block: bytes, layers: str) -> WarcRecord:
    """A record of its own, since a fault in decoding one of the archive's would end the archive."""
    record = WarcRecord()
    record.init_headers(WarcRecordType.response)
    record.set_bytes_content(block)
    record.is_http = True
    record.parse_http(layers, _MOST_HEADER_BYTES, quirks_mode=True)  # type: ignore[arg-type]
    return record
