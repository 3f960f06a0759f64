import pytest
from labelling_fixtures import label, sentences, write  # noqa: F401


@pytest.fixture
def small_chunks(monkeypatch):
    """Make a few hundred rows span many chunks."""
    monkeypatch.setattr("polyglot_id.tables.streams.CHUNK_BYTES", 700)
    monkeypatch.setattr("polyglot_id.tables.parquet._MOST_ROWS", 7)
