"""A trained model, and the safetensors file that holds it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.container import Contents, Format, Header, Tensors
from polyglot_id._native.memory import CACHE_LINE, dtype_of
from polyglot_id._text.characters import script_kind
from polyglot_id.languages import UNDETERMINED
from polyglot_id.models.words import layout, profiles
from polyglot_id.models.words.judge import GATE, Judge


def _checksummed(header: Header, tensors: Tensors) -> object:
    content = {name: value for name, value in header.items() if name != "version"}
    return [content, {name: tensor.shape for name, tensor in tensors.items()}]


FORMAT = Format(
    key="polyglot_id.polyglot",
    version=2,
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
    crowding: float = 0.0  # added to the gate's log-odds: rare languages are taken for it


class ProfileLabel(NamedTuple):
    language: str
    script: str
    prior: float
    gram_bias: float  # nats for each trigram, which make its weights a distribution
    size: float  # these four are as in `judge.Fit`
    usual_words: float
    usual_hits: float
    usual_grams: float


class ProfileTables(NamedTuple):
    bounds: NDArray[np.uint32]  # of each bucket's postings
    postings: NDArray[np.uint16]
    grams: NDArray[np.uint8]


class Profiles(NamedTuple):
    labels: list[ProfileLabel]
    tables: ProfileTables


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

    `labels` are the first stage's columns, and a single one needs no tables. A model of format 1
    has no profiles.
    """

    labels: list[ModelLabel]
    tables: tuple[WordTables, GramTables] | None = None
    profiles: tuple[Profiles, ...] = ()

    @cached_property
    def lanes(self) -> list[ProfileLabel]:
        return [label for table in self.profiles for label in table.labels]

    @property
    def rare(self) -> list[ProfileLabel]:
        """The labels that have no column."""
        return self.lanes[len(self.labels) :]

    @property
    def every_label(self) -> list[ModelLabel | ProfileLabel]:
        """The columns, and then the rare labels. The next three follow this order."""
        return [*self.labels, *self.rare]

    @cached_property
    def priors(self) -> NDArray[np.float64]:
        return np.array([label.prior for label in self.every_label])

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, label in enumerate(self.every_label):
            places.setdefault(label.language, []).append(place)
        return places

    @property
    def junk(self) -> list[int]:
        """The columns for text in no language."""
        return self.places.get(UNDETERMINED, [])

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
    gate: list[float] = field(default_factory=list)  # likewise
    judge: dict[str, list[float]] = field(default_factory=dict)  # the fields of `judge.Judge`
    least_gate: float = GATE
    judges_all: bool = False  # a script with no rare label is judged too, for languages it lacks


@dataclass(frozen=True)
class Model:
    scripts: list[Script]
    settings: Fitted
    checksum: int | None = None  # of the file that it was read from

    @cached_property
    def romanised(self) -> set[str]:
        """The languages that are in Latin letters, but clearly likelier in another script."""
        labels = [label for script in self.scripts for label in script.labels]
        labels.sort(key=lambda label: label.prior + (label.script == "Latn"))
        likeliest = {label.language: label.script for label in labels}
        return {x.language for x in labels if x.script == "Latn" != likeliest[x.language]}

    def save(self, path: Path) -> None:
        """Write the model. The same model always gives the same bytes."""
        content, tensors = self.stored()
        FORMAT.save(path, {"checksum": None, **content}, tensors)

    def stored(self) -> tuple[Header, dict[str, NDArray[Any]]]:
        tensors = {}
        for number, script in enumerate(self.scripts):
            groups: dict[str, Any] = dict(
                zip(("words", "grams"), script.tables or (), strict=False)
            )
            for table in script.profiles:  # a file has one
                groups["profiles"] = table.tables
            for group, tables in groups.items():
                for name, array in tables._asdict().items():
                    tensors[f"{number}.{group}.{name}"] = _padded(array)
        content = {
            "labels": [script.labels for script in self.scripts],
            "profiles": [script.lanes for script in self.scripts],
            "settings": asdict(self.settings),
        }
        return content, tensors

    @classmethod
    def load(cls, path: Path, *, shared: bool = False) -> Model:
        """Read and check a model.

        With `shared` the file is mapped, so processes share its memory. It must then never be
        overwritten in place.
        """
        with FORMAT.open(path, shared=shared) as contents:
            return cls.from_contents(contents)

    @staticmethod
    def from_contents(contents: Contents) -> Model:
        for name, spare in contents.bytes_after.items():
            if name.endswith("grams.postings"):  # `spell` reads a vector's worth past a list
                require(spare >= 2 * layout.LANES, "it ends too soon")
        return _assemble(contents.header, contents.tensors)


def _padded(table: NDArray[Any]) -> NDArray[Any]:
    """Repeat the last row up to a multiple of the alignment."""
    rows = max(CACHE_LINE // np.gcd(table[0].nbytes, CACHE_LINE), 1)
    return np.pad(table, ((0, -len(table) % rows), (0, 0)), "edge")


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _assemble(header: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> Model:
    """The kernels check no bounds, so every index in the tables is checked here."""
    settings, scripts = _checked_settings(Fitted(**header["settings"])), []
    for number, rows in enumerate(header["labels"]):
        labels = [ModelLabel(*row) for row in rows]
        lanes = [ProfileLabel(*row) for row in header["profiles"][number]] if settings.gate else []
        require(0 < len(labels) <= layout.MAX_LABELS, "a script has too many labels or none")
        for group in (labels, lanes):
            require(np.isfinite([x[2:] for x in group]).all(), "a label is out of range")

        def read(group: str, kind: Any, number: int = number) -> Any:
            return kind(*(tensors[f"{number}.{group}.{name}"] for name in kind._fields))

        tables = (read("words", WordTables), read("grams", GramTables)) if labels[1:] else None
        if tables:
            _check_tables(*tables, layout.row_width(len(labels)))
        own = (Profiles(lanes, read("profiles", ProfileTables)),) if settings.gate else ()
        for table in own:
            _check_profiles(table, len(labels))
        scripts.append(Script(labels, tables, own))
    require(len({script.kind for script in scripts}) == len(scripts), "a script is listed twice")
    return Model(scripts, settings, header["checksum"])


def _checked_settings(settings: Fitted) -> Fitted:
    lists = {
        "spelling_slopes": (settings.spelling_slopes, len(layout.SPELLING_KNOTS)),
        "familiarity": (settings.familiarity, layout.FAMILIARITY_TERMS),
    }
    if settings.gate:
        lists["gate"] = settings.gate, layout.FAMILIARITY_TERMS
        for name in Judge.__annotations__:
            lists[name] = settings.judge[name], dtype_of(Judge)[name].shape[0]
    for numbers, count in lists.values():
        require(len(numbers) == count, "a setting is missing")
        require(np.isfinite(numbers).all(), "a setting is out of range")
    is_finite = np.isfinite([settings.damping, settings.least_gate]).all()
    require(is_finite and settings.damping >= 0, "a setting is out of range")
    return settings


def _check_profiles(table: Profiles, columns: int) -> None:
    (bounds, postings, grams), lanes = table.tables, len(table.labels)
    require(columns <= lanes <= profiles.MAX_LANES, "a script has too many profiles or too few")
    rare = (label.language for label in table.labels[columns:])
    require(UNDETERMINED not in rare, "a label for no language has no column")
    _check_shape(bounds, np.uint32, 1)
    _check_shape(postings, np.uint16, 1)
    _check_shape(grams, np.uint8, -(-lanes // 2))
    require(len(grams) == profiles.GRAM_ROWS + profiles.SPARE_ROWS, "a table has the wrong shape")
    is_ordered = len(bounds) > 1 and (bounds[1:] >= bounds[:-1]).all()
    require(is_ordered and bounds[-1] <= len(postings), "an index points outside its table")


def _check_shape(table: NDArray[Any], dtype: type, columns: int) -> None:
    fits = table.dtype == dtype and table.shape[1:] == (columns,) and len(table)
    require(fits, "a table has the wrong shape")


def _check_tables(words: WordTables, grams: GramTables, width: int) -> None:
    for table, dtype, columns in (
        (words.buckets, np.uint32, layout.BUCKET_SLOTS),
        (grams.buckets, np.uint32, layout.BUCKET_SLOTS),
        (words.rows, np.uint8, width),
        (grams.rows, np.uint8, width),
        (grams.postings, np.uint8, 2),
    ):
        _check_shape(table, dtype, columns)
    lists = len(grams.postings) // layout.POSTINGS_PER_UNIT
    for buckets, bits, limit in (
        (words.buckets, layout.WORD_PAYLOAD_BITS, len(words.rows)),
        (grams.buckets, layout.GRAM_PAYLOAD_BITS, len(grams.rows) + lists),
    ):
        blocks = np.array_split(buckets, len(buckets) // 4096 + 1)
        highest = max((block & np.uint32((1 << bits) - 1)).max() for block in blocks)
        require(highest < limit, "an index points outside its table")
    require(grams.postings[-1, 1] & 1, "a list of postings has no end")
