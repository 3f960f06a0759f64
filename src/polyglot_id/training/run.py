"""A training run from start to finish: read, split, fit, test, report and save."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from polyglot_id._core.registry import DEFAULT_BACKEND
from polyglot_id.datasets import Labelled, Source, read_labelled
from polyglot_id.datasets.corpus import has_sentences, read_credits
from polyglot_id.datasets.sources import read_with_others
from polyglot_id.detector import Detector
from polyglot_id.errors import needs_extra, unknown_name
from polyglot_id.evaluation import Scores
from polyglot_id.evaluation.metrics import score
from polyglot_id.languages import UNDETERMINED
from polyglot_id.results import Detections
from polyglot_id.training import folder as files
from polyglot_id.training.extension import Base
from polyglot_id.training.fitting import Fitter, fit_additions
from polyglot_id.training.report import TrainingRun, save_report
from polyglot_id.training.split import DEFAULT_SHARES, Splitter
from polyglot_id.weights import ModelSource

if TYPE_CHECKING:
    from polyglot_id.tables import ReadOptions

BACKENDS = (DEFAULT_BACKEND, "charcnn", "bilstm", "naive-bayes")
_TEST_BATCH = 2048


def train(
    backend: str,
    data: Source,
    output: str | os.PathLike[str],
    *,
    base: ModelSource | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    languages: Iterable[str] | None = None,
    max_per_label: int | None = None,
    split: Sequence[float] = DEFAULT_SHARES,
    seed: int = 0,
    device: str = "auto",
    restart: bool = False,
    progress: bool = True,
    reading: ReadOptions | None = None,
    **settings: Any,
) -> TrainingRun:
    """Train a model, test it on held-out text, and save it with its report.

    Args:
        backend: `polyglot`, `charcnn`, `bilstm` or `naive-bayes`.
        data: Anything that `polyglot_id.datasets.read_labelled` reads.
        output: The model's folder. A model already there is kept in `previous/` in it,
            once the new one is complete.
        base: A `polyglot` model to learn the data on top of: `"polyglot"` for the default one,
            or a folder, file or Hub repository.
        text_column: The column of texts, if its name is not a usual one.
        label_column: The column of labels, if its name is not a usual one.
        languages: Train on only these. The character models learn to answer `und` for the
            data's other languages.
        max_per_label: Use at most this many texts of each label.
        split: The shares of the training, validation and test parts.
        seed: Fixes the split, the first weights and the order of batches.
        device: `auto`, `cpu`, `cuda`, `cuda:1` or `mps`.
        restart: Discard an interrupted run in `output`, rather than resume it.
        progress: Show progress bars.
        reading: How to read tables.
        **settings: The model's own settings, such as `epochs=`.
    """
    if backend not in BACKENDS:
        raise unknown_name("trainable backend", backend, BACKENDS)
    splitter = Splitter(tuple(split), seed, max_per_label)
    seed = int(seed)  # NumPy's integers are not JSON
    fitter = Fitter(backend, settings, device, seed, progress)
    start = None if base is None else Base(backend, base)
    folder = Path(output).expanduser()
    files.check_output(folder)
    path = Path(data).expanduser() if isinstance(data, str | os.PathLike) else None
    credits = read_credits(path) if path else {}

    is_corpus = backend == DEFAULT_BACKEND and not start and path and has_sentences(path)
    whole_corpus = path if is_corpus else None
    with needs_extra("train"):  # found out now, not after hours of training
        for module in ["jinja2"] if whole_corpus else ["jinja2", "sklearn", "matplotlib"]:
            import_module(module)

    others = None
    if whole_corpus:
        if languages is not None or splitter != Splitter():
            raise ValueError(
                "polyglot learns from the whole of a corpus, so it takes no languages, "
                "max_per_label, split or seed. To limit its answers, use Detector(languages=)."
            )
        parts = None
    elif languages is not None and fitter.learns_others:
        own, rest = read_with_others(data, text_column, label_column, languages, reading)
        parts, others = splitter.split(own), splitter.split_others(rest)
        del own, rest  # a corpus is far larger than its split
    else:
        rows = read_labelled(data, text_column, label_column, languages=languages, options=reading)
        parts = splitter.split(rows, has_base=start is not None)

    with files.workspace(folder, restart) as work:
        if start and parts:
            fit = fit_additions(start.additions, parts[:2], work)
        elif parts:
            fit = fitter.fit(parts, others, work)
        else:
            fit = fitter.fit_corpus(Path(path or ""), work)
        detector = Detector(backend, model=work / files.WEIGHTS, **fitter.detector_options)
        scores, seconds = _test(detector, parts.test, progress) if parts else (None, None)
        if start and parts:  # a few texts may be all there are of a language, so none is spared
            fit = fit_additions(start.additions, parts, work)
            detector = Detector(backend, model=work / files.WEIGHTS)
        run = TrainingRun(
            backend=backend,
            model=folder,
            languages=detector.languages,
            settings=fitter.settings,
            seed=seed,
            texts={name: len(part) for name, part in parts._asdict().items()} if parts else {},
            fit=fit,
            model_bytes=(work / files.WEIGHTS).stat().st_size,
            scores=scores,
            seconds_per_text=seconds,
            others_refused=_refused(detector, others.test, scores) if others and scores else None,
            extension=start.compare(parts) if start and parts else None,
        )
        save_report(run, credits, work)
    return run


def _test(detector: Detector, data: Labelled, progress: bool) -> tuple[Scores, float]:
    """The scores, and the seconds that `detect_batch` took for each text."""
    detector.detect_batch(data.texts[:8])  # compiling is no part of the time
    parts, seconds = [], 0.0
    with tqdm(desc="Testing", total=len(data), unit="text", disable=not progress) as bar:
        for first in range(0, len(data), _TEST_BATCH):
            start = time.perf_counter()
            parts.append(detector.detect_batch(data.texts[first : first + _TEST_BATCH]))
            seconds += time.perf_counter() - start
            bar.update(len(parts[-1]))
    found = Detections.concat(parts)
    return score(data.texts, data.labels, found, detector.languages), seconds / len(data)


def _refused(detector: Detector, others: Labelled, scores: Scores) -> float | None:
    """The share of `others` that is answered `und`, on no more texts than `scores` are of."""
    if not others:
        return None
    found = detector.detect_batch(others.texts[:: math.ceil(len(others) / scores.texts)])
    return found.languages.count(UNDETERMINED) / len(found)
