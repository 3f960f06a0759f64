"""The language of scholarly records, from their title, abstract and journal name."""

from polyglot_id.records.answers import RecordDetections
from polyglot_id.records.columns import find_columns
from polyglot_id.records.corpora import CORPORA, DEFAULT_CORPUS, PAPER_CORPORA, find_corpus
from polyglot_id.records.detection import detect_records

__all__ = [
    "CORPORA",
    "DEFAULT_CORPUS",
    "PAPER_CORPORA",
    "RecordDetections",
    "detect_records",
    "find_columns",
    "find_corpus",
]
