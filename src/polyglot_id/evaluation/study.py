"""What `evaluate` measured, and its JSON form, which is all that `simulate` needs."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyglot_id.errors import DataError, unknown_name
from polyglot_id.evaluation.metrics import credited
from polyglot_id.evaluation.report.advice import advise
from polyglot_id.evaluation.report.summaries import study_text
from polyglot_id.evaluation.saving import write_text
from polyglot_id.evaluation.scores import Scores

if TYPE_CHECKING:
    from polyglot_id.evaluation.simulation.estimates import Simulation

FORMAT_VERSION = 1
_TEMPLATE = Path(__file__).parent / "report" / "templates" / "study.html"


@dataclass(frozen=True)
class Procedure:
    """One backend on one corpus (None for plain texts), with its answer for each row."""

    backend: str
    corpus: str | None
    seconds: float
    scores: Scores
    answers: list[str]
    confidences: list[float]

    @property
    def name(self) -> str:
        """`backend`, or `backend/corpus` for records."""
        return procedure_name(self.backend, self.corpus)

    def __repr__(self) -> str:
        return f"<Procedure {self.name!r}, accuracy {self.scores.accuracy:.2%}>"


def procedure_name(backend: str, corpus: str | None) -> str:
    return backend if corpus is None else f"{backend}/{corpus}"


@dataclass(frozen=True)
class Study:
    """The procedures that ran on one sample. `study["cld2/T"]` finds one; `print` shows all.

    `groups` says which fields each record has, and is None for plain texts. `load_seconds`
    and `languages` are by backend. `failures` has the error of each backend or procedure that
    did not finish.
    """

    gold: list[str]
    groups: list[str] | None
    procedures: list[Procedure]
    load_seconds: dict[str, float]
    languages: dict[str, list[str]]
    failures: dict[str, str]

    def __getitem__(self, name: str) -> Procedure:
        for procedure in sorted(self.procedures, key=lambda each: each.name != name):
            if procedure.name.lower() == name.lower():
                return procedure
        raise unknown_name("procedure", name, [each.name for each in self.procedures])

    @property
    def recommendation(self) -> str:
        """Which procedure to use and why, in a few plain sentences."""
        return advise(self)

    def speed(self, procedure: Procedure) -> float:
        """The fastest procedure's time over this one's, so 1 is the fastest."""
        return min(each.seconds for each in self.procedures) / procedure.seconds

    def credited(self, procedure: Procedure) -> list[str]:
        """A procedure's answers, with the gold code in place of each right one."""
        return credited(self.gold, procedure.answers, self.languages[procedure.backend])

    def ranked(self) -> list[Procedure]:
        """The procedures, most accurate first."""
        return sorted(self.procedures, key=lambda each: (each.scores.errors, each.seconds))

    def best_of_each_backend(self) -> list[Procedure]:
        """Each backend's most accurate procedure, in the order that the backends ran."""
        best = {each.backend: each for each in reversed(self.ranked())}
        return [best[backend] for backend in self.load_seconds if backend in best]

    def only(self, patterns: Iterable[str]) -> Study:
        """The procedures whose name or backend matches a pattern such as `cld2` or `*/T`."""
        names = set()
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            matches = {
                each.name
                for each in self.procedures
                for name in (each.name, each.backend)
                if fnmatchcase(name.lower(), pattern.lower())
            }
            names |= matches or {self[pattern].name}  # which explains that there is none
        return replace(self, procedures=[each for each in self.procedures if each.name in names])

    def to_dict(self) -> dict[str, Any]:
        """Every figure and each row's answers, as plain values."""
        return {
            "format_version": FORMAT_VERSION,
            "texts": len(self.gold),
            "load_seconds": self.load_seconds,
            "languages": self.languages,
            "failures": self.failures,
            "procedures": [
                {
                    "name": each.name,
                    "backend": each.backend,
                    "corpus": each.corpus,
                    "seconds": each.seconds,
                    "speed": self.speed(each),
                    "unsupported": each.scores.unsupported,
                    **each.scores.to_dict(),
                }
                for each in self.procedures
            ],
            "rows": {
                "gold": self.gold,
                "groups": self.groups,
                "answers": {each.name: each.answers for each in self.procedures},
                "confidences": {each.name: each.confidences for each in self.procedures},
            },
        }

    def save_json(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load` and `simulate` read."""
        write_text(path, json.dumps(self.to_dict(), separators=(",", ":")))

    def save_html(self, path: str | os.PathLike[str], simulation: Simulation | None = None) -> None:
        """One self-contained page, which ends with the `simulation` if there is one."""
        from polyglot_id.evaluation.report.page import report_page  # loads Matplotlib

        best = {each.name: each.scores for each in self.best_of_each_backend()}
        page = report_page(_TEMPLATE, study=self, simulation=simulation, best_scores=best)
        write_text(path, page)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Study:
        """Read what `save_json` wrote."""
        try:
            saved = json.loads(Path(path).read_bytes())
            version = saved["format_version"]
            if version <= FORMAT_VERSION:
                return cls._from_dict(saved)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise DataError(
                f"{path} is not a saved study. Make one with: "
                "polyglot-id evaluate DATA --backend ... --json study.json"
            ) from error
        raise DataError(f"{path} is a study in the newer format {version}. Upgrade polyglot-id.")

    @classmethod
    def _from_dict(cls, saved: dict[str, Any]) -> Study:
        rows = saved["rows"]
        procedures = [
            Procedure(
                each["backend"],
                each["corpus"],
                float(each["seconds"]),
                Scores.from_dict(each),
                rows["answers"][each["name"]],
                rows["confidences"][each["name"]],
            )
            for each in saved["procedures"]
        ]
        if any(len(each.answers) != len(rows["gold"]) or each.seconds <= 0 for each in procedures):
            raise ValueError("Its procedures do not fit its rows.")
        by_backend = (saved["load_seconds"], saved["languages"], saved["failures"])
        return cls(rows["gold"], rows["groups"], procedures, *by_backend)

    def __str__(self) -> str:
        return study_text(self)

    def __repr__(self) -> str:
        return f"<Study of {len(self.procedures)} procedures on {len(self.gold):,} rows>"
