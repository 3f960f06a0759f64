"""The OpenAlex paper's ways to make one text of a record (its Appendix B)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from polyglot_id.errors import unknown_name

if TYPE_CHECKING:
    import pyarrow as pa

    from polyglot_id.records.fields import Records

# A record's text is the first choice whose abstract (A) and journal name (J) it has.
PAPER_CORPORA = {
    "T": ("T",),
    "TAeT": ("TA", "T"),
    "AeT": ("A", "T"),
    "TJeT": ("TJ", "T"),
    "JeT": ("J", "T"),
    "AeJeT": ("A", "J", "T"),
    "JeAeT": ("J", "A", "T"),
    "AJeT": ("AJ", "T"),
    "TAeTJeT": ("TA", "TJ", "T"),
    "TJeTAeT": ("TJ", "TA", "T"),
    "Greedy": ("TAJ", "TA", "TJ", "T"),
}
WEIGHTED = "weighted"
"""Our own strategy, which joins no texts: see `weighing`."""

DEFAULT_CORPUS = WEIGHTED
CORPORA = (WEIGHTED, *PAPER_CORPORA)

_FIELD_BY_LETTER = {"T": "title", "A": "abstract", "J": "journal"}
_SENTENCE_ENDS = ".?!…。．？！؟।"


def find_corpus(name: str) -> str:
    """One of `CORPORA`, from its name in any letter case."""
    by_lower = {corpus.lower(): corpus for corpus in CORPORA} | {"title": "T", "titles": "T"}
    if corpus := by_lower.get(str(name).strip().lower()):
        return corpus
    raise unknown_name("corpus", name, CORPORA)


def build_corpus(records: Records, corpus: str) -> pa.Array:
    """Each record's text in one of `PAPER_CORPORA`. Every field ends as a sentence does."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from polyglot_id._core.arrays import from_numpy, from_strings, to_mask

    used = {letter: np.zeros(len(records), bool) for letter in _FIELD_BY_LETTER}
    left = np.ones(len(records), bool)
    for choice in PAPER_CORPORA[corpus]:
        chosen = left.copy()
        for letter in choice.replace("T", ""):
            chosen &= records.has(_FIELD_BY_LETTER[letter])
        for letter in choice:
            used[letter] |= chosen
        left &= ~chosen
    marks = from_strings(["", ".", " ", *_SENTENCE_ENDS]).cast(records.title.type)
    nothing, period, space, ends = marks[0], marks[1], marks[2], marks[3:]

    def where(mask: NDArray[np.bool_], texts: pa.Array | pa.Scalar) -> pa.Array:
        return pc.if_else(from_numpy(mask), texts, nothing)

    pieces, started = [], np.zeros(len(records), bool)
    for letter, field in _FIELD_BY_LETTER.items():
        present = used[letter] & records.has(field)
        if present.any():
            texts = records[field] if present.all() else where(present, records[field])
            closed = to_mask(pc.is_in(pc.utf8_slice_codeunits(texts, -1), ends))
            pieces += [where(present & started, space)] if started.any() else []
            pieces += [texts, where(present & ~closed, period)]
            started |= present
    if not pieces:
        return pa.repeat(nothing, len(records))
    return pc.binary_join_element_wise(*pieces, nothing)
