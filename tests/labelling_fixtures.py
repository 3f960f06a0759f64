"""Fixtures that the tests of `labelling` and of `integrations` share."""

import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from polyglot_id.cli import main
from polyglot_id.tables import read_table

SENTENCES = {
    "en": "The weather is lovely today, and we are going for a long walk.",
    "de": "Die Straße vor unserem Haus wird nächste Woche endlich repariert.",
    "fr": "Nous avons passé une très bonne journée à la plage avec les enfants.",
    "es": "Mañana vamos a comer con mis abuelos en su casa del pueblo.",
}


@pytest.fixture
def sentences():
    return dict(SENTENCES)


@pytest.fixture
def label(tmp_path, monkeypatch):
    """Run `polyglot-id label` in an empty folder, and check whether it succeeds."""
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)

    def run(arguments, *more, fails=False, stdin=None):
        words = ["label", *arguments.split(), *more]
        result = CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    yield run
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def write(label, sentences):
    """Write a CSV file whose ids count up, and whose texts take turns among the languages."""

    def write(name, rows=8, first=0):
        texts = list(sentences.values())
        lines = [f'{n},"{texts[n % 4]}"\n' for n in range(first, first + rows)]
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("id,text\n" + "".join(lines), encoding="utf-8")

    return write


def ids(*paths):
    return [int(value) for path in paths for value in read_table(path)["id"].to_pylist()]


def visible(folder):
    found = [path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()]
    return sorted(path.as_posix() for path in found if not path.parts[0].startswith("."))
