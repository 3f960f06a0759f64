"""What a run measured, as an object, as JSON, as a page and as a model card."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyglot_id import __version__
from polyglot_id.evaluation import Scores
from polyglot_id.languages import find_tag
from polyglot_id.training import folder as files
from polyglot_id.training.extension import Extension
from polyglot_id.training.fitting import Fit

_TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class TrainingRun:
    """What `train` made and measured. `model` is its folder, and `texts` counts each part.

    `scores` are of the test part. `polyglot` on a whole corpus has no parts, and no scores.
    `others_refused` is the share of test texts in other languages that it answers with `und`, or
    None if it was given no such texts.
    A run with a `base` has an `extension`.
    """

    backend: str
    model: Path
    languages: tuple[str, ...]
    settings: dict[str, Any]
    seed: int
    texts: dict[str, int]
    fit: Fit
    model_bytes: int
    scores: Scores | None
    seconds_per_text: float | None
    others_refused: float | None = None
    extension: Extension | None = None

    def config(self) -> dict[str, Any]:
        """What `config.json` holds."""
        added = self.extension
        return {
            "library": files.LIBRARY,
            "library_version": __version__,
            "backend": self.backend,
            "languages": list(self.languages),
            "settings": self.settings,
            "seed": self.seed,
        } | ({"base": {"name": added.base, "checksum": added.checksum}} if added else {})

    def to_dict(self) -> dict[str, Any]:
        """What `report.json` holds."""
        return self.config() | {
            "texts": self.texts,
            "device": self.fit.device,
            "training_seconds": self.fit.seconds,
            "training_cpu_seconds": self.fit.cpu_seconds,
            "model_bytes": self.model_bytes,
            "seconds_per_text": self.seconds_per_text,
            "history": self.fit.history,
            "scores": self.scores and self.scores.to_dict(),
            "others_refused": self.others_refused,
            "before": self.extension and self.extension.to_dict(),
        }

    def costs(self) -> dict[str, str]:
        """Training time, size and time per text, as people read them."""
        seconds = self.fit.seconds
        costs = {
            "Training time": f"{seconds:.3g} s" if seconds < 120 else f"{seconds / 60:.0f} min",
            "Model size": f"{self.model_bytes / 1e6:.3g} MB",
        }
        if self.seconds_per_text is not None:
            costs["Time per text"] = f"{self.seconds_per_text * 1000:.2g} ms"
        return costs

    def curves(self, measure: str) -> dict[str, list[float]]:
        """The `loss` or the `accuracy` of each epoch, in training and in validation."""
        parts = ("train", "validation")
        return {part: [epoch[f"{part}_{measure}"] for epoch in self.fit.history] for part in parts}


def save_report(run: TrainingRun, credits: Mapping[str, Mapping[str, str]], folder: Path) -> None:
    """`credits` has the `licence` and the `credit` of each source of the data."""
    from huggingface_hub import ModelCardData

    from polyglot_id.evaluation.report.html import render

    files.write_json(folder / files.CONFIG, run.config())
    files.write_json(folder / files.REPORT, run.to_dict())
    metadata = ModelCardData(
        language=[code for code in run.languages if find_tag(code)],  # the Hub refuses others
        library_name=files.LIBRARY,
        pipeline_tag="text-classification",
        tags=["language-identification", run.backend],
    )
    card = render(_TEMPLATES / "card.md", run=run, credits=credits, metadata=metadata.to_yaml())
    (folder / files.CARD).write_text(card, "utf-8")
    if run.scores:
        from polyglot_id.evaluation.report.page import report_page  # loads Matplotlib

        (folder / files.PAGE).write_text(report_page(_TEMPLATES / "report.html", run=run), "utf-8")
