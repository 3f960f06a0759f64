"""A trained model, and the safetensors file that holds it."""

from __future__ import annotations

import json
import mmap
import os
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from polyglot_id._native.jit import address_of, aligned_zeros
from polyglot_id._text.characters import script_kind
from polyglot_id.errors import ModelError
from polyglot_id.models.words import layout

FORMAT = "polyglot_id.polyglot"
FORMAT_VERSION = 1

_ALIGNMENT = 64  # of every table, so that a bucket is one cache line
_RETRAIN = "Copy it again, or rebuild it with `polyglot-id train polyglot`."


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

    def describe(self, record: NDArray[np.int64]) -> None:
        """Fill in their fields of a script's record."""
        record[layout.WIDTH] = self.rows.shape[1]
        record[layout.GRAM_BUCKETS] = address_of(self.buckets)
        record[layout.GRAM_BUCKET_COUNT] = len(self.buckets)
        record[layout.GRAM_ROWS] = address_of(self.rows)
        record[layout.GRAM_ROW_COUNT] = len(self.rows)
        record[layout.POSTINGS] = address_of(self.postings)


class WordTables(NamedTuple):
    buckets: NDArray[np.uint32]
    rows: NDArray[np.uint8]

    def describe(self, record: NDArray[np.int64]) -> None:
        record[layout.WORD_BUCKETS] = address_of(self.buckets)
        record[layout.WORD_BUCKET_COUNT] = len(self.buckets)
        record[layout.WORD_ROWS] = address_of(self.rows)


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


@dataclass(frozen=True)
class Settings:
    """What training fitted on held-back text."""

    damping: float  # the evidence of n words is multiplied by n ** -damping
    spelling_slopes: list[float]  # one for each of SPELLING_KNOTS
    familiarity: list[float]  # the coefficients of `familiarity.log_odds`


@dataclass(frozen=True)
class Model:
    scripts: list[Script]
    settings: Settings

    def save(self, path: Path) -> None:
        """Write the model. The same model always gives the same bytes."""
        tensors = {
            f"{number}.{group}.{name}": _padded(array)
            for number, script in enumerate(self.scripts)
            for group, tables in zip(("words", "grams"), script.tables or (), strict=False)
            for name, array in zip(GramTables._fields, tables, strict=False)
        }
        content = {"labels": [s.labels for s in self.scripts], "settings": asdict(self.settings)}
        content = json.loads(json.dumps(content))
        header = {"version": FORMAT_VERSION, "checksum": _checksum(content, tensors), **content}
        # One key, since safetensors writes several in a random order.
        text = json.dumps(header)
        gap = -_data_start(save(tensors, {FORMAT: text})) % _ALIGNMENT
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        partial.write_bytes(save(tensors, {FORMAT: text + " " * gap}))
        partial.replace(path)

    @classmethod
    def load(cls, path: Path, *, shared: bool = False) -> Model:
        """Read and check a model.

        With `shared` the file is mapped, so processes share its memory. It must then never be
        overwritten in place.
        """
        try:
            with safe_open(path, "numpy") as file:
                text = (file.metadata() or {}).get(FORMAT)
            if text is None:
                raise ModelError(
                    f"{path} is not a model of the polyglot backend. Name the backend that it "
                    "was trained for, as in Detector('charcnn', model=...)."
                )
            header = json.loads(text)
            if (version := header.pop("version")) != FORMAT_VERSION:
                raise ModelError(
                    f"{path} has format version {version}, and this release reads version "
                    f"{FORMAT_VERSION}. Upgrade polyglot-id."
                )
            tensors = _tensors(path, shared)
            _require(header.pop("checksum") == _checksum(header, tensors), "its checksum is wrong")
            return _assemble(header, tensors)
        except ModelError:
            raise
        except (SafetensorError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is damaged, or not a model: {error}. {_RETRAIN}") from error


def _padded(table: NDArray[Any]) -> NDArray[Any]:
    """Repeat the last row up to a multiple of the alignment."""
    rows = max(_ALIGNMENT // np.gcd(table[0].nbytes, _ALIGNMENT), 1)
    return np.pad(table, ((0, -len(table) % rows), (0, 0)), "edge")


def _data_start(content: Any) -> int:
    return 8 + int.from_bytes(content[:8], "little")


def _checksum(content: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> int:
    shapes = {name: tensor.shape for name, tensor in tensors.items()}
    checksum = zlib.crc32(json.dumps([content, shapes], sort_keys=True).encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, checksum)
    return checksum


def _tensors(path: Path, shared: bool) -> dict[str, NDArray[Any]]:
    """Views into the file's bytes. safetensors' own readers copy, and lose the alignment."""
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(AttributeError, OSError):  # on Linux, lookups then wait less for addresses
        mapped.madvise(mmap.MADV_HUGEPAGE)
    content = np.frombuffer(mapped, np.uint8)
    if not shared:
        content, stored = aligned_zeros(len(content), np.uint8), content
        content[:] = stored
    start = _data_start(content)
    entries = json.loads(content[8:start].tobytes())
    del entries["__metadata__"]
    for name, entry in entries.items():  # `spell` reads a vector's worth past a list
        spare = len(content) - start - entry["data_offsets"][1]
        _require(spare >= 2 * layout.LANES or not name.endswith("postings"), "it ends too soon")
    return {
        name: content[start:][slice(*entry["data_offsets"])]
        .view({"U8": np.uint8, "U32": np.uint32}[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in entries.items()
    }


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _assemble(header: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> Model:
    """The kernels check no bounds, so every index in the tables is checked here."""
    settings = Settings(**header["settings"])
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
