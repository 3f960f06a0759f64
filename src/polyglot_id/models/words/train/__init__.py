"""Train the default model. `docs/model-card.md` describes the method."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polyglot_id.models.words.format import Model


def train_on_corpus(corpus: Path, *, progress: bool = True) -> Model:
    """Train on a folder of `languages.tsv`, `sentences/` and `words/`."""
    from polyglot_id.models.words.train.build import build
    from polyglot_id.models.words.train.corpus import read_corpus
    from polyglot_id.models.words.train.junk import with_junk

    return build(with_junk(read_corpus(corpus)), progress)


def train_on_texts(texts: Sequence[str], labels: Sequence[str], *, progress: bool = True) -> Model:
    """Train on labelled texts. A label that is no language's spelling is kept as it is."""
    from polyglot_id.models.words.train.build import build
    from polyglot_id.models.words.train.corpus import group_texts

    return build(group_texts(texts, labels), progress)
