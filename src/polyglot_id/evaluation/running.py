"""`evaluate`: run detectors on a labelled sample, timing them and scoring their answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from polyglot_id._core.registry import DEFAULT_BACKEND
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError, PolyglotError
from polyglot_id.evaluation.metrics import MAIN_LANGUAGES, score
from polyglot_id.evaluation.samples import Sample, read_labelled_records, read_sample
from polyglot_id.evaluation.study import Procedure, Study, procedure_name
from polyglot_id.evaluation.timing import Timer
from polyglot_id.records import CORPORA, DEFAULT_CORPUS, PAPER_CORPORA, find_corpus

if TYPE_CHECKING:
    from polyglot_id.tables import ReadOptions

Candidate = str | Detector | Callable[[], Detector]
"""A backend's name, a detector, or a function that builds one so that its loading is timed."""

_CORPUS_SETS = {"all": CORPORA, "paper": tuple(PAPER_CORPORA)}


def evaluate(
    data: Any,
    backends: Candidate | Iterable[Candidate] | Mapping[str, Candidate] = DEFAULT_BACKEND,
    *,
    corpora: str | Iterable[str] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    main: int = MAIN_LANGUAGES,
    options: ReadOptions | None = None,
    save: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Study:
    """Measure each backend on labelled texts, or on each corpus of labelled records.

    A backend that fails is listed in the study's `failures`, and the others go on.

    Args:
        data: A file or folder, a dataframe, (text, label) pairs, or records as dicts.
        backends: Names or detectors. A mapping gives each its name in the results.
        corpora: For records: corpora by name, `"paper"` for its 11, or `"all"` for ours too.
            By default, `weighted`.
        text_column: The column of texts, if its name is not a usual one.
        label_column: The column of gold labels, if its name is not a usual one.
        columns: The column of a record's `title`, `abstract` or `journal`, likewise.
        main: How many of the most frequent languages are left out of the group `other`.
        options: How to read tables.
        save: A JSON file, written after each backend so that an interruption loses only one.
        progress: Show a progress bar on a terminal.
    """
    candidates = _named(backends)
    if main < 1:
        raise DataError(f"main must be 1 or more, not {main!r}.")
    chosen: Sequence[str | None] = _corpora(DEFAULT_CORPUS if corpora is None else corpora)
    if corpora is None and not any((columns or {}).values()):
        sample = read_sample(data, text_column, label_column, options)
        chosen = [None] if sample.groups is None else chosen
    elif text_column:
        raise DataError("Records have no text column. Use --title-column, or leave out --corpus.")
    else:
        sample = read_labelled_records(data, columns, label_column, options)

    study = Study(sample.gold, sample.groups, [], {}, {}, {})
    total = len(candidates) * len(chosen)
    with tqdm(total=total, unit="procedure", disable=None if progress else True) as bar:
        for finished, (name, candidate) in enumerate(candidates.items(), 1):
            bar.set_description(name)
            with _noting_failure(study, name):
                _run_backend(study, name, candidate, sample, chosen, main, bar.update)
            bar.update(finished * len(chosen) - bar.n)
            if save is not None and study.procedures:
                study.save_json(save)
    return study


def _named(
    backends: Candidate | Iterable[Candidate] | Mapping[str, Candidate],
) -> dict[str, Candidate]:
    if isinstance(backends, Mapping):
        named = dict(backends)
    else:
        named = {}
        is_one = isinstance(backends, str) or not isinstance(backends, Iterable)
        for each in [backends] if is_one else backends:  # type: ignore[union-attr]
            name = each.backend if isinstance(each, Detector) else each
            if not isinstance(name, str) or name in named:
                raise DataError(
                    f"Give each backend a name of its own, as in {{'small': ..., 'large': ...}}: "
                    f"{name!r} has none."
                )
            named[name] = each
    if not named:
        raise DataError("Name at least one backend to evaluate.")
    return named


def _corpora(names: str | Iterable[str]) -> list[str]:
    chosen = [
        corpus
        for name in ([names] if isinstance(names, str) else names)
        for corpus in _CORPUS_SETS.get(name.lower()) or [find_corpus(name)]
    ]
    if not chosen:
        raise DataError("Name at least one corpus, or 'all'.")
    return list(dict.fromkeys(chosen))


@contextmanager
def _noting_failure(study: Study, name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:  # some libraries exit when they can't load
        explained = isinstance(error, PolyglotError)
        study.failures[name] = str(error) if explained else f"{type(error).__name__}: {error}"


def _build(candidate: Candidate) -> Detector:
    if isinstance(candidate, str):
        return Detector(candidate)
    return (candidate if isinstance(candidate, Detector) else candidate()).with_codes(None)


def _run_backend(
    study: Study,
    name: str,
    candidate: Candidate,
    sample: Sample,
    corpora: Sequence[str | None],
    main: int,
    advance: Callable[[], object],
) -> None:
    timer = Timer(sample, partial(_build, candidate), corpora[0])
    known = study.languages[name] = list(timer.detector.languages)
    answers = {}
    for corpus in corpora:
        with _noting_failure(study, procedure_name(name, corpus)):
            answers[corpus] = timer.run(corpus)
        advance()
    with _noting_failure(study, name):  # the first pass's results stand if a later one fails
        timer.repeat()
    study.load_seconds[name] = timer.load_seconds
    for corpus, found in answers.items():
        scores = score(sample.texts(corpus), sample.gold, found, known, main=main)
        confidences = found.confidences.round(6).tolist()
        study.procedures.append(
            Procedure(name, corpus, timer.best[corpus], scores, found.languages, confidences)
        )
