"""What a run is asked to do, and what it did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields

import pyarrow as pa

from polyglot_id.labelling.labellers import Labeller, TextLabeller
from polyglot_id.tables import ReadOptions

SHARES = pa.map_(pa.string(), pa.float64())


@dataclass(frozen=True)
class Settings:
    """Everything besides the detector that decides what an output holds.

    Args:
        output_format: By default, as the output's suffix says, or else as the input is.
        output_column: The name of the language column, and the start of the others' names.
        overwrite_column: Replace columns that have those names.
        keep: Write only the rows in these languages, and in a script if one is named.
        split: Write each language's rows to a folder of their own.
        script: Add a column with the script.
        shares: Add a column with each language's share of the text.
        thresholds: For some languages, what takes the place of the detector's `min_confidence`.
        text: Whether to write the text of a page. By default an archive's is, and a document's not.
    """

    labeller: Labeller = field(default_factory=TextLabeller)
    reading: ReadOptions = field(default_factory=ReadOptions)
    output_format: str | None = None
    output_column: str | None = None
    overwrite_column: bool = False
    keep: Collection[str] | None = None
    split: bool = False
    script: bool = field(default=False, repr=False)
    shares: bool = field(default=False, repr=False)
    thresholds: Mapping[str, float] | None = field(default=None, repr=False)
    text: bool | None = field(default=None, repr=False)

    @property
    def suffixes(self) -> dict[str, pa.DataType]:
        """The type of each added column, by the end of its name."""
        asked = [("_script", pa.string())] * self.script + [("_shares", SHARES)] * self.shares
        return self.labeller.suffixes | dict(asked)

    @property
    def description(self) -> str:
        """Goes into the receipts, so it must never change for settings that a release had.

        A field that came after 0.2.0 is therefore left out of `repr`, and named here if it is set.
        """
        later = [
            f" {option.name}={value!r}"
            for part in (self, self.reading)
            for option in fields(part)
            if not option.repr and (value := getattr(part, option.name)) != option.default
        ]
        return repr(self) + "".join(later)


@dataclass
class Summary:
    """What a run did, with what earlier runs did for the files that it skipped.

    Attributes:
        languages: Counts every row that was labelled, kept or not.
        guarded_cells: Cells that got a `'` so that no spreadsheet runs them as formulas.
        damaged_fields: Fields of records that were treated as missing, as their JSON is broken.
    """

    languages: Counter[str] = field(default_factory=Counter)
    written: int = 0
    rejected: int = 0
    blank: int = 0
    files: int = 0
    skipped_files: int = 0
    notes: list[str] = field(default_factory=list)
    guarded_cells: int = 0
    damaged_fields: int = 0

    def add(self, other: Summary) -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value
