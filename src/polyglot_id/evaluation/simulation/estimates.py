"""What a simulation found."""

from __future__ import annotations

import dataclasses
import json
import os
from dataclasses import dataclass
from typing import Any

from polyglot_id.evaluation.report.summaries import simulation_text
from polyglot_id.evaluation.saving import write_text
from polyglot_id.evaluation.simulation.recommendation import recommend


@dataclass(frozen=True)
class Estimate:
    """One procedure's F score at one β and γ. `low` to `high` is its 95% credible interval.

    `threshold` is that of a cascade, and None for any other procedure.
    """

    procedure: str
    beta: float
    gamma: float
    map: float
    mean: float
    low: float
    high: float
    win_ratio: float
    threshold: float | None = None


@dataclass(frozen=True)
class Simulation:
    """An estimate for each procedure, β and γ. `print` shows the winners and the recommendation.

    `coverage` is the share of the `database` that is in languages that the sample has rows for.
    """

    database: str
    coverage: float
    draws: int
    seed: int
    betas: tuple[float, ...]
    gammas: tuple[float, ...]
    estimates: list[Estimate]

    def ranked(self, beta: float = 1, gamma: float = 0) -> list[Estimate]:
        """The procedures at one point of the grid, highest MAP score first."""
        found = [each for each in self.estimates if (each.beta, each.gamma) == (beta, gamma)]
        if not found:
            raise ValueError(f"The grid has β in {self.betas} and γ in {self.gammas} only.")
        return sorted(found, key=lambda each: -each.map)

    def winner(self, beta: float = 1, gamma: float = 0) -> Estimate:
        """The procedure with the highest MAP score at one point of the grid."""
        return self.ranked(beta, gamma)[0]

    @property
    def winners(self) -> list[Estimate]:
        """The winner at each point of the grid."""
        return [self.winner(beta, gamma) for gamma in self.gammas for beta in self.betas]

    @property
    def recommendation(self) -> str:
        """Which procedure to use, in a few sentences."""
        return recommend(self)

    def to_dict(self) -> dict[str, Any]:
        """The recommendation and every estimate, as plain values."""
        return {"recommendation": self.recommendation, **dataclasses.asdict(self)}

    def save_json(self, path: str | os.PathLike[str]) -> None:
        """Write `to_dict()` as JSON."""
        write_text(path, json.dumps(self.to_dict(), indent=1))

    def __str__(self) -> str:
        return simulation_text(self)

    def __repr__(self) -> str:
        return f"<Simulation of {self.database}, {self.draws:,} draws>"
