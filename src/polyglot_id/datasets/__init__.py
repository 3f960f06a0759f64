"""Labelled text, from wherever users keep it. Importing this loads no extra."""

from polyglot_id.datasets.labelled import Labelled
from polyglot_id.datasets.sources import Source, read_labelled

__all__ = ["Labelled", "Source", "read_labelled"]
