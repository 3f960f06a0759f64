"""A trained model, and the safetensors file that holds it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.container import Format, Header, Tensors
from polyglot_id._native.memory import CACHE_LINE
from polyglot_id._text.characters import script_kind
from polyglot_id.models.words import layout


def _checksummed(header: Header, tensors: Tensors) -> object:
    content = {name: value for name, value in header.items() if name != "version"}
    return [content, {name: tensor.shape for name, tensor in tensors.items()}]


FORMAT = Format(
    key="polyglot_id.polyglot",
    version=1,
    foreign="is not a model of the polyglot backend. Name the backend that it was trained for, "
    "as in Detector('charcnn', model=...).",
    remedy="Copy it again, or rebuild it with `polyglot-id train polyglot`.",
    covered=_checksummed,
    alignment=CACHE_LINE,  # of every table, so that a bucket is one cache line
)

SCRIPT_NETWORK = Path(__file__).parents[2] / "data" / "script-choice.safetensors"
NETWORK_FORMAT = Format(
    key="polyglot_id.script_choice",
    version=1,
    foreign="is not the network that chooses a script.",
    remedy="Reinstall polyglot-id.",
)


@cache
def script_network() -> Tensors:
    """The fields of `script_choice.Network`. One network serves every model."""
    with NETWORK_FORMAT.open(SCRIPT_NETWORK) as contents:
        return contents.tensors


class ModelLabel(NamedTuple):
    language: str
    script: str
    prior: float  # in nats
    unseen: float  # the share of its words that its lexicon lacks
    entropy: float  # the mean surprise of its words, in nats


class GramTables(NamedTuple):
    buckets: NDArray[np.uint32]
    rows: NDArray[np.uint8]
    postings: NDArray[np.uint8]


class WordTables(NamedTuple):
    buckets: NDArray[np.uint32]
    rows: NDArray[np.uint8]


@dataclass(frozen=True)
class Script:
    """The labels that compete for one script's text, in order of language.

    A script with a single label needs no tables.
    """

    labels: list[ModelLabel]
    tables: tuple[WordTables, GramTables] | None = None

    @property
    def kind(self) -> int:
        return script_kind(self.labels[0].script)

    @property
    def likeliest(self) -> int:
        """The column of the label with the highest prior."""
        return int(np.argmax([label.prior for label in self.labels]))


@dataclass(frozen=True)
class Fitted:
    """What training fitted on held-back text."""

    damping: float  # the evidence of n words is multiplied by n ** -damping
    spelling_slopes: list[float]  # one for each of SPELLING_KNOTS
    familiarity: list[float]  # the coefficients of `familiarity.log_odds`


@dataclass(frozen=True)
class Model:
    scripts: list[Script]
    settings: Fitted

    def save(self, path: Path) -> None:
        """Write the model. The same model always gives the same bytes."""
        tensors = {
            f"{number}.{group}.{name}": _padded(array)
            for number, script in enumerate(self.scripts)
            for group, tables in zip(("words", "grams"), script.tables or (), strict=False)
            for name, array in zip(GramTables._fields, tables, strict=False)
        }
        content = {"labels": [s.labels for s in self.scripts], "settings": asdict(self.settings)}
        FORMAT.save(path, {"checksum": None, **content}, tensors)

    @classmethod
    def load(cls, path: Path, *, shared: bool = False) -> Model:
        """Read and check a model.

        With `shared` the file is mapped, so processes share its memory. It must then never be
        overwritten in place.
        """
        with FORMAT.open(path, shared=shared) as (header, tensors, bytes_after):
            for name, spare in bytes_after.items():  # `spell` reads a vector's worth past a list
                if name.endswith("postings"):
                    _require(spare >= 2 * layout.LANES, "it ends too soon")
            return _assemble(header, tensors)


def _padded(table: NDArray[Any]) -> NDArray[Any]:
    """Repeat the last row up to a multiple of the alignment."""
    rows = max(CACHE_LINE // np.gcd(table[0].nbytes, CACHE_LINE), 1)
    return np.pad(table, ((0, -len(table) % rows), (0, 0)), "edge")


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _assemble(header: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> Model:
    """The kernels check no bounds, so every index in the tables is checked here."""
    settings = Fitted(**header["settings"])
    numbers = [settings.damping, *settings.spelling_slopes, *settings.familiarity]
    _require(np.isfinite(numbers).all() and settings.damping >= 0, "a setting is out of range")
    _require(len(settings.spelling_slopes) == len(layout.SPELLING_KNOTS), "a setting is missing")
    _require(len(settings.familiarity) == layout.FAMILIARITY_TERMS, "a setting is missing")
    scripts = []
    for number, rows in enumerate(header["labels"]):
        labels = [ModelLabel(*row) for row in rows]
        _require(0 < len(labels) <= layout.MAX_LABELS, "a script has too many labels or none")
        _require(np.isfinite([label[2:] for label in labels]).all(), "a label is out of range")
        if len(labels) == 1:
            scripts.append(Script(labels))
            continue
        words = WordTables(*(tensors[f"{number}.words.{name}"] for name in WordTables._fields))
        grams = GramTables(*(tensors[f"{number}.grams.{name}"] for name in GramTables._fields))
        _check_tables(words, grams, layout.row_width(len(labels)))
        scripts.append(Script(labels, (words, grams)))
    _require(len({script.kind for script in scripts}) == len(scripts), "a script is listed twice")
    return Model(scripts, settings)


def _check_tables(words: WordTables, grams: GramTables, width: int) -> None:
    for table, dtype, columns in (
        (words.buckets, np.uint32, layout.BUCKET_SLOTS),
        (grams.buckets, np.uint32, layout.BUCKET_SLOTS),
        (words.rows, np.uint8, width),
        (grams.rows, np.uint8, width),
        (grams.postings, np.uint8, 2),
    ):
        fits = table.dtype == dtype and table.shape[1:] == (columns,) and len(table)
        _require(fits, "a table has the wrong shape")
    lists = len(grams.postings) // layout.POSTINGS_PER_UNIT
    for buckets, bits, limit in (
        (words.buckets, layout.WORD_PAYLOAD_BITS, len(words.rows)),
        (grams.buckets, layout.GRAM_PAYLOAD_BITS, len(grams.rows) + lists),
    ):
        blocks = np.array_split(buckets, len(buckets) // 4096 + 1)
        highest = max((block & np.uint32((1 << bits) - 1)).max() for block in blocks)
        _require(highest < limit, "an index points outside its table")
    _require(grams.postings[-1, 1] & 1, "a list of postings has no end")
