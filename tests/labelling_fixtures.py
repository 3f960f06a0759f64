"""Fixtures that the tests of `labelling` and of `integrations` share."""

import signal

import pytest
from click.testing import CliRunner

from polyglot_id.cli import main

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
