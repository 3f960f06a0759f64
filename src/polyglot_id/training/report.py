"""What a run measured, as an object, as JSON and as a page."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyglot_id import __version__
from polyglot_id.evaluation import Scores
from polyglot_id.training import folder as files
from polyglot_id.training.fitting import Fit


@dataclass(frozen=True)
class TrainingRun:
    """`scores` are of the test part. `polyglot` on a whole corpus has no parts, and no scores."""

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

    def config(self) -> dict[str, Any]:
        return {
            "library": files.LIBRARY,
            "library_version": __version__,
            "backend": self.backend,
            "languages": list(self.languages),
            "settings": self.settings,
            "seed": self.seed,
        }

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


def save_report(run: TrainingRun, folder: Path) -> None:
    files.write_json(folder / files.CONFIG, run.config())
    files.write_json(folder / files.REPORT, run.to_dict())
    if run.scores:
        (folder / files.PAGE).write_text(_page(run, run.scores), "utf-8")


def _page(run: TrainingRun, scores: Scores) -> str:
    from polyglot_id.evaluation import html, plots, sections

    curves = [
        plots.embed(plots.curves(run.curves(name.lower()), "Epoch", name), f"{name} by epoch")
        for name in ("Loss", "Accuracy")
        if run.fit.history
    ]
    training = (
        "Both parts are measured on one window of each text, and training with dropout. "
        "The saved model is the epoch with the least validation loss."
        if curves
        else "This model is fitted by counting, in one pass, so it has no curves."
    )
    sizes = ", ".join(f"{count:,} {part}" for part, count in run.texts.items())
    by_length = plots.accuracy_by_length({run.backend: scores})
    return html.page(
        f"Training report: {run.backend}",
        html.paragraph(
            f"{len(run.languages)} languages. Distinct texts: {sizes}. "
            f"Figures are for the test part, on {run.fit.device.upper()}."
        ),
        sections.headline(scores, run.costs()),
        html.section("Languages", sections.language_table(scores.languages)),
        html.section("Confusion matrix", sections.confusion_matrix(scores)),
        html.section("Training", html.paragraph(training), *curves),
        html.section("Accuracy by text length", plots.embed(by_length, "Accuracy by text length")),
        html.section("Worst errors", sections.worst_errors(scores)),
        html.section(
            "Settings",
            html.table(["Setting", "Value"], [*run.settings.items(), ("seed", run.seed)]),
        ),
    )
