"""`Detector`: one interface, with one set of checks and options, over every backend."""

from __future__ import annotations

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain, islice
from numbers import Real
from pathlib import Path
from typing import Any

from polyglot_id._core.adapter import Adapter
from polyglot_id._core.codes import checked_codes, codes_in
from polyglot_id._core.coding import with_codes
from polyglot_id._core.hinting import Hinting, Job, jobs_for, remember
from polyglot_id._core.hints import MOST_ENTRIES
from polyglot_id._core.inputs import as_text, batches, row_index
from polyglot_id._core.policy import Policy, language_list
from polyglot_id._core.registry import Entry, backend_for, create_backend, find_entry, loading
from polyglot_id._core.spans import joined, sentence_spans
from polyglot_id._text.batch import Batch, excerpt
from polyglot_id._text.limits import MAX_CHARACTERS
from polyglot_id.backend import ArrayBackend, Selector
from polyglot_id.errors import ModelError, whole_number
from polyglot_id.results import NO_ANSWER, Detection, Detections, Spans
from polyglot_id.weights import _pinning

_OWN_OPTIONS = ("languages", "priors", "min_confidence", "threads", "codes")
_KEPT_HINTS = 512
# Each list of languages has a bound model and hints of its own.
_KEPT_LIMITS, _KEPT_HINTS_PER_LIMIT = 32, 16


class Detector:
    """Tells which language texts are in. It is immutable and thread-safe.

    It pickles as its settings and the version of its model, so equal detectors give equal bytes.
    A worker that can't get that version raises `ModelError` when it uses the detector.

    Args:
        backend: A name from `list_backends()`. By default it is the one that `model=` was trained
            for, or else `polyglot`.
        languages: The only languages that it may answer with, besides `und`.
        priors: For each language, a number that multiplies its prior odds.
        min_confidence: Below this, the answer is `und`.
        threads: How many threads work on a batch.
        codes: The form of its answers: `bcp47` (`de`, the default), `iso639-3` (`deu`), `marc`
            (`ger`), `flores` (`deu_Latn`) or `langdetect` (`no`, `zh-cn`).
        **options: The backend's own options, such as `model=`.
    """

    __slots__ = (
        "_backend",
        "_entry",
        "_hinted",
        "_hinting",
        "_languages",
        "_limited",
        "_min_confidence",
        "_pins",
        "_recipe",
        "_select_one",
        "_selector",
    )

    def __init__(
        self,
        backend: str | None = None,
        *,
        languages: Iterable[str] | None = None,
        priors: Mapping[str, float] | None = None,
        min_confidence: float = 0.0,
        threads: int = 1,
        codes: str | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(backend, str | None):
            raise TypeError(
                f"The first argument is a backend's name, not {backend!r}. "
                "To limit the candidates, pass languages=[...]."
            )
        if not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence!r}.")
        model = options.get("model")
        if isinstance(model, str | os.PathLike) and Path(model).exists():
            options["model"] = str(Path(model).absolute())  # workers start in other folders
        threads = whole_number("threads", threads)
        with loading():
            backend = backend_for(options) if backend is None else backend
            recipe = {
                "backend": backend,
                "languages": languages,
                "priors": priors,
                "min_confidence": float(min_confidence),
                "threads": threads,
                "options": options,
            }
            self._build(find_entry(backend), _with_codes(recipe, codes), {})

    def _build(self, entry: Entry, recipe: dict[str, Any], expected: dict[str, str]) -> None:
        with _pinning(recipe["options"].get("model"), expected) as pins:
            created = create_backend(recipe["backend"], entry, recipe["options"], _OWN_OPTIONS)
        backend = created if isinstance(created, ArrayBackend) else Adapter(created)
        policy = Policy.parse(recipe["languages"], recipe["priors"], frozenset(backend.languages))
        # An ensemble swaps its members' names for detectors, which workers can rebuild.
        options = recipe["options"] | getattr(created, "pinned_options", {})
        self._bind(entry, backend, policy, recipe | {"options": options}, pins, _KEPT_HINTS)

    def _bind(
        self,
        entry: Entry,
        backend: ArrayBackend,
        policy: Policy,
        recipe: dict[str, Any],
        pins: dict[str, str],
        kept_hints: int,
    ) -> None:
        self._entry = entry
        self._backend = backend
        self._pins = pins
        self._languages = tuple(sorted(policy.allowed or backend.languages))
        self._min_confidence: float = recipe["min_confidence"]
        policy = replace(policy, codes=recipe.get("codes"))
        self._selector = with_codes(backend.bind(policy, recipe["backend"]), policy.codes)
        self._select_one: Callable[[str], Detection] = self._selector.select_one
        self._hinting = Hinting(self._selector, self._languages, kept_hints)
        self._hinted = self._hinting.select_ones
        self._limited: dict[tuple[str, ...], Detector] = {}
        self._recipe: dict[str, Any] = recipe | {
            "languages": policy.allowed and list(self._languages),
            "priors": dict(policy.priors),
        }

    @property
    def backend(self) -> str:
        """The backend's name."""
        return str(self._recipe["backend"])

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes that it can answer with, besides `und`, in the form that `codes=` names."""
        if codes := self.codes:
            return tuple(sorted({code for x in self._languages for code in codes_in(codes, x)}))
        return self._languages

    @property
    def codes(self) -> str | None:
        """The form of its answers, or None for BCP 47."""
        return self._recipe.get("codes")

    @property
    def min_confidence(self) -> float:
        """Below this confidence, the answer is `und`."""
        return self._min_confidence

    @property
    def threads(self) -> int:
        """How many threads work on a batch."""
        return int(self._recipe["threads"])

    @property
    def recipe(self) -> dict[str, Any]:
        """The settings that it was made with, by name; the backend's own are under `options`."""
        return {key: copy(value) for key, value in self._recipe.items()}

    def with_threads(self, threads: int) -> Detector:
        """The same loaded detector, with another number of threads."""
        other = Detector.__new__(Detector)
        for slot in Detector.__slots__:
            setattr(other, slot, getattr(self, slot))
        other._limited = {}  # they have this detector's threads
        other._recipe = self._recipe | {"threads": whole_number("threads", threads)}
        return other

    def with_codes(self, codes: str | None) -> Detector:
        """The same loaded detector, with its answers in another form. None is BCP 47."""
        if checked_codes(codes) == self.codes:
            return self
        recipe = _with_codes(self._recipe, codes)
        policy = Policy(recipe["languages"] and frozenset(self._languages), recipe["priors"])
        other = Detector.__new__(Detector)
        other._bind(self._entry, self._backend, policy, recipe, self._pins, _KEPT_HINTS)
        return other

    def detect(
        self, text: str | None, languages: Iterable[str] | None = None, hint: object = None
    ) -> Detection:
        """The language of most of `text`, or `und` if it has none.

        Args:
            text: A string. A missing value is `und`.
            languages: The only answers besides `und`, for this call.
            hint: A locale, a list of them or an `Accept-Language` header. It tips doubtful text.
                What can't be read as one is ignored.
        """
        # The options are not keyword-only, as that would slow every call.
        if type(text) is not str or len(text) > MAX_CHARACTERS:
            text = excerpt(as_text(text))
        if languages is not None:
            return self._limited_to(languages).detect(text, None, hint)
        if hint is None:
            select_one = self._select_one
        else:
            try:
                if (type(hint) is list or type(hint) is tuple) and len(hint) <= MOST_ENTRIES:
                    hint = ",".join(hint)
                select_one = self._hinted[hint]
            except Exception:  # new, or of no type that a dictionary takes
                select_one = self._hinting.select_one(hint)
        found = select_one(text)
        if self._min_confidence and found.confidence < self._min_confidence:
            return NO_ANSWER
        return found

    def rank(
        self,
        text: str | None,
        k: int = 5,
        languages: Iterable[str] | None = None,
        hint: object = None,
    ) -> list[Detection]:
        """Up to `k` candidates, best first. Just `und` if none reaches `min_confidence`."""
        if languages is not None:
            return self._limited_to(languages).rank(text, k, None, hint)
        if type(k) is not int or k < 1:  # the full check takes a tenth of the call
            k = whole_number("k", k)
        if type(text) is not str or len(text) > MAX_CHARACTERS:
            text = excerpt(as_text(text))
        selector = self._selector if hint is None else self._hinting.selector(hint)
        ranked = selector.rank_one(text, min(k, len(self._languages)))
        if self._min_confidence:
            ranked = [found for found in ranked if found.confidence >= self._min_confidence]
        return ranked or [NO_ANSWER]

    def detect_batch(
        self,
        texts: Iterable[str | None],
        languages: Iterable[str] | None = None,
        hint: object = None,
    ) -> Detections:
        """The language of each text, in order. Far quicker than `detect` in a loop.

        `hint` is one string for all the texts, or a list or column with a hint for each.
        """
        found = Detections.concat(list(self._answers(texts, languages, hint)))
        return found.with_index(row_index(texts))

    def detect_stream(
        self,
        texts: Iterable[str | None],
        languages: Iterable[str] | None = None,
        hint: object = None,
    ) -> Iterator[Detection]:
        """As `detect_batch`, but lazy and in bounded memory, so `texts` can be endless."""
        return chain.from_iterable(self._answers(texts, languages, hint))

    def detect_spans(
        self, text: str | None, languages: Iterable[str] | None = None, hint: object = None
    ) -> Spans:
        """The stretches of each language in `text`. Offsets index the string as given."""
        if languages is not None:
            return self._limited_to(languages).detect_spans(text, None, hint)
        if type(text) is not str:
            text = as_text(text)
        selector = self._selector if hint is None else self._hinting.selector(hint)
        spans = selector.spans(text)
        if spans is None:
            spans = sentence_spans(text, partial(self._stream, selector))
        elif self._min_confidence:
            spans = (span for span in spans if span.confidence >= self._min_confidence)
        return joined(spans)

    def select(self, batch: Batch, k: int = 1) -> Detections:
        """The `k` best languages of each text of a checked batch. Ensembles build on this."""
        return self._sure(self.candidates(batch, k))

    def candidates(self, batch: Batch, k: int) -> Detections:
        """As `select`, but before `min_confidence`."""
        return self._selector.select(batch, k)

    def narrowed(self, policy: Policy) -> Detector | None:
        """The same loaded backend under `policy` as well. None if that leaves it no language."""
        if policy.is_neutral:
            return self
        allowed = frozenset(filter(policy.permits, self._languages))
        if not allowed:
            return None
        own = self._recipe["priors"]
        favoured = allowed & {*own, *policy.priors}
        priors = {code: own.get(code, 1.0) * policy.odds(code) for code in favoured}
        limited = self._recipe["languages"] or policy.allowed
        narrowed = Detector.__new__(Detector)
        both = Policy(allowed if limited else None, priors)
        narrowed._bind(
            self._entry, self._backend, both, self._recipe, self._pins, _KEPT_HINTS_PER_LIMIT
        )
        return narrowed

    def _limited_to(self, languages: Iterable[str]) -> Detector:
        names = language_list(languages)
        if limited := self._limited.get(names):
            return limited
        limited = self.narrowed(Policy.parse(names, None, frozenset(self._backend.languages)))
        if limited is None:
            raise ValueError(
                f"This detector was made for other languages than {list(names)}. "
                "A call can only narrow those that Detector.languages lists."
            )
        return remember(self._limited, names, limited, _KEPT_LIMITS)

    def _sure(self, found: Detections) -> Detections:
        return found.at_least(self._min_confidence) if self._min_confidence else found

    def _answers(
        self, texts: Iterable[str | None], languages: Iterable[str] | None, hint: object
    ) -> Iterator[Detections]:
        detector = self if languages is None else self._limited_to(languages)
        pending = batches(texts, detector._selector.batch_rows)
        if hint is None:
            return self._run(jobs_for(detector._selector, pending))
        return self._run(detector._hinting.jobs(pending, hint))

    def _stream(self, selector: Selector, texts: Iterable[str]) -> Iterator[Detection]:
        return chain.from_iterable(
            self._run(jobs_for(selector, batches(texts, selector.batch_rows)))
        )

    def _run(self, jobs: Iterator[Job]) -> Iterator[Detections]:
        threads = max(self.threads, self._selector.least_threads)
        first = list(islice(jobs, 2 if threads > 1 else 0))
        jobs = chain(first, jobs)
        if len(first) < 2:
            yield from (self._sure(job()) for job in jobs)
            return
        with ThreadPoolExecutor(threads) as pool:
            running: deque[Future[Detections]] = deque()
            for job in jobs:
                running.append(pool.submit(job))
                if len(running) > 2 * threads:
                    yield self._sure(running.popleft().result())
            for future in running:
                yield self._sure(future.result())

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # carries a backend's class by value if workers can't import it

        # The order in which keywords and priors were given makes no other detector.
        ordered = {key: dict(sorted(self._recipe[key].items())) for key in ("priors", "options")}
        parts = _canonical((vars(self._entry), self._recipe | ordered, self._pins))
        return _restore, (cloudpickle.dumps(parts),)

    def __repr__(self) -> str:
        return f"<Detector {self.backend!r}, {len(self._languages)} languages>"


def _with_codes(recipe: dict[str, Any], codes: str | None) -> dict[str, Any]:
    """The usual codes leave no mark, for `label` knows its finished outputs by the recipe."""
    others = {key: value for key, value in recipe.items() if key != "codes"}
    return others | {"codes": codes} if checked_codes(codes) else others


def _canonical(value: Any) -> Any:
    """`value`, rebuilt so that its pickle depends on its content alone.

    Pickle also records which of its parts are one object, and each process orders sets its own way.
    """
    kind = type(value)
    if kind is str:
        return sys.intern(value)
    if kind is dict:
        return dict(map(_canonical, value.items()))
    if kind in (list, tuple):
        return kind(map(_canonical, value))
    if kind in (set, frozenset):
        return _Reduced(kind, sorted(map(_canonical, value), key=repr))
    return _Reduced(_restore, *value.__reduce__()[1]) if kind is Detector else value


class _Reduced:
    """Unpickles as `make(argument)`."""

    def __init__(self, make: Any, argument: object) -> None:
        self._call = make, (argument,)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class _Unloaded(Detector):
    """A pickled detector whose model could not be loaded. It says so when it is used.

    A `multiprocessing.Pool` would wait for ever for a task that failed to unpickle.
    """

    def __init__(self, pickled: bytes, error: ModelError) -> None:
        self._pickled, self._error = pickled, error

    def __getattr__(self, name: str) -> Any:
        if name in Detector.__slots__:
            raise ModelError(*self._error.args) from self._error.__cause__
        raise AttributeError(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._pickled,)

    def __repr__(self) -> str:
        return f"<Detector without its model: {self._error}>"


def _restore(pickled: bytes) -> Detector:
    try:
        return _load(pickled)
    except ModelError as error:
        return _Unloaded(pickled, error)


@lru_cache(maxsize=8)
def _load(pickled: bytes) -> Detector:
    """Cached, so that a worker which is sent a detector with every task loads it once."""
    detector = Detector.__new__(Detector)
    with loading():
        entry, recipe, pins = pickle.loads(pickled)
        detector._build(Entry(**entry), recipe, pins)
    return detector


@cache
def _default_detector() -> Detector:
    return Detector()


def detect(
    text: str | None, languages: Iterable[str] | None = None, hint: object = None
) -> Detection:
    """The language of most of `text`, by the default model.

    Empty, missing or letterless text is `und`. `Detector.detect` describes the options.
    """
    return _default_detector().detect(text, languages, hint)


def detect_batch(
    texts: Iterable[str | None], languages: Iterable[str] | None = None, hint: object = None
) -> Detections:
    """The language of each text, in order, by the default model.

    `texts` is any iterable or dataframe column. It is far quicker than `detect` in a loop.
    """
    return _default_detector().detect_batch(texts, languages, hint)


def detect_spans(
    text: str | None, languages: Iterable[str] | None = None, hint: object = None
) -> Spans:
    """The stretches of each language in `text`, by the default model.

    Offsets index the string as given.
    """
    return _default_detector().detect_spans(text, languages, hint)
