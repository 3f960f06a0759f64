import io
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import DataError, __version__
from polyglot_id.cli import lines, main

FRENCH, GERMAN = "Bonjour tout le monde, comment allez-vous ?", "Das ist ein sehr schöner Tag."
COMMAND = [sys.executable, "-m", "polyglot_id.cli", "detect"]


def run(*arguments, stdin=None, code=0):
    result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output.splitlines()


def test_plain():
    assert [line.split()[:2] for line in run("detect", FRENCH, GERMAN)] == [
        ["fr", "French"],
        ["de", "German"],
    ]


def test_tsv_keeps_a_row_for_each_line():
    rows = run("detect", "-f", "tsv", stdin=f"\ufeff{FRENCH}\r\n\n\0\u2028\r\n{GERMAN}")
    assert [row.split("\t")[0] for row in rows] == ["language", "fr", "und", "und", "de"]


def test_json_lines():
    (found,) = map(json.loads, run("detect", "-f", "jsonl", FRENCH))
    assert found == {
        "language": "fr",
        "script": "Latn",
        "name": "French",
        "confidence": pytest.approx(1, abs=0.02),
    }
    (ranked,) = map(json.loads, run("detect", "-f", "jsonl", "-k", "2", "-l", "fr,de", FRENCH))
    assert [candidate["language"] for candidate in ranked["candidates"]] == ["fr", "de"]


def test_spans():
    text = f"{FRENCH} {GERMAN}"
    (found,) = map(json.loads, run("detect", "--spans", "-f", "jsonl", text))
    assert [text[span["start"] : span["end"]] for span in found["spans"]] == [FRENCH, GERMAN]
    assert run("detect", "--spans", "-f", "tsv", text)[2].startswith("1\t44\t73\tde\t")


def test_other_encodings():
    stdin = f"one\n{GERMAN}\n".encode("cp1252")
    assert "Line 2" in run("detect", stdin=stdin, code=1)[-1]
    assert run("detect", "--encoding", "cp1252", stdin=stdin)[1].startswith("de ")
    assert run("detect", "--skip-invalid-bytes", stdin=stdin)[1].startswith("de ")


def test_listings_and_mistakes():
    assert "de\tGerman" in run("languages")
    assert any(line.startswith("polyglot ") for line in run("backends"))
    assert __version__ in run("--version")[0]
    assert "'German'" in run("detect", "-l", "Germn", "text", code=2)[-1]


class Trickle(io.BytesIO):
    def read1(self, size):
        return super().read1(3)


@given(
    st.lists(st.text(st.characters(exclude_characters="\n", codec="utf-8"))),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_lines_survive_any_chunking(texts, encoding):
    stream = Trickle("".join(f"{text}\n" for text in texts).encode(encoding))
    assert [
        line for batch in lines.line_batches(stream, encoding, "strict") for line in batch
    ] == texts


@given(st.lists(st.sampled_from([0, 3, 2047, 2048, 9000]), max_size=6))
def test_long_and_short_lines_mix(sizes):
    stream = io.BytesIO(b"".join(b"a" * size + b"\n" for size in sizes))
    found = [line for batch in lines.line_batches(stream, "utf-8", "strict") for line in batch]
    assert list(map(len, found)) == sizes


def test_a_long_line_is_checked_all_through_and_answered_as_a_string_is():
    page = f"{GERMAN} " * 2000
    assert run("detect", stdin=f"{FRENCH}\n{page}") == run("detect", FRENCH, page)
    stdin = f"{FRENCH}\n{page}".encode() + b"\xff" + page.encode()
    assert "Line 2" in run("detect", stdin=stdin, code=1)[-1]


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 100)
    with pytest.raises(DataError, match="Line 2"):
        list(lines.line_batches(Trickle(b"short\n" + b"a" * 200), "utf-8", "strict"))


def test_it_answers_as_lines_come_and_is_quiet_on_a_closed_pipe():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, bufsize=0, **pipes) as process:
        process.stdin.write(f"{FRENCH}\n".encode())
        assert process.stdout.readline().startswith(b"fr French")
        process.stdout.close()
        process.stdin.write(f"{GERMAN}\n".encode())
        assert process.stderr.read() == b""


def test_a_file_name_gets_a_hint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "README.md").write_text(FRENCH)
    hint, _ = run("detect", "README.md")
    assert hint.endswith('polyglot-id detect < "README.md"')
    assert len(run("detect", "README", "a\0", FRENCH * 100)) == 3


def test_a_pipe_gets_utf8_whatever_the_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    listed = subprocess.check_output([*COMMAND[:-1], "languages"], env=environment)
    assert "mi\tMāori" in listed.decode().splitlines()


def test_windows_arguments_are_taken_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").touch()
    monkeypatch.setattr(sys, "argv", ["polyglot-id", "detect", "*", "$PATH", "~", "~/a"])
    windows = mock.Mock(wraps=os, environ={})
    windows.name = "nt"
    for module in ("click.core", "polyglot_id.cli"):
        monkeypatch.setattr(f"{module}.os", windows, raising=False)
    with mock.patch("polyglot_id.cli.detect.command.callback") as detect:
        main(prog_name="polyglot-id", standalone_mode=False)
    assert detect.call_args.kwargs["texts"] == ("*", "$PATH", "~", f"{Path.home()}/a")
