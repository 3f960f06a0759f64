"""The tests that every backend must pass, ours and plugins' alike. They run under pytest.

```python
class TestShouty(BackendContract):
    backend = "shouty"
```
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any, ClassVar, TypeVar

from polyglot_id._core.codes import code_in
from polyglot_id.detector import Detector
from polyglot_id.errors import needs_extra
from polyglot_id.languages import UNDETERMINED, Tag, find_tag
from polyglot_id.results import Detection

with needs_extra("testing"):
    import pytest

SAMPLES = {
    "en": "The children walked through the old town and bought fresh bread for their mother.",
    "de": "Die Kinder gingen über die große Straße und kauften frisches Brot für ihre Mutter.",
    "fr": "Les enfants ont traversé la vieille ville et acheté du pain frais pour leur mère.",
    "es": "Los niños caminaron por la ciudad vieja y compraron pan recién hecho para su madre.",
    "ru": "Вчера вечером дети прошли через старый город и купили свежий хлеб для своей мамы.",
    "ja": "子どもたちは古い町を歩いて、お母さんのために焼きたてのパンを買いました。",
}
_LETTERLESS = ["", " ", "\n", "\0", "12345", "?!…", "🙂🎉", "\ud800", None, float("nan")]
_NOISE = ["\r\n", "\0", "\x01\x0b\x7f\x85", "\udfff\ud800", "\ufffe\U0001ffff", "< ", " </s> "]
_THREADS = 4
_LARGEST_PICKLE = 16_384

_Result = TypeVar("_Result")


class BackendContract:
    """Subclass this, under a name that starts with `Test`, and set `backend`."""

    backend: ClassVar[str]
    """The name of the backend to test."""
    options: ClassVar[Mapping[str, Any]] = {}
    """The backend's own options. Override `make` for any that are only known at run time."""
    samples: ClassVar[Mapping[str, str]] = SAMPLES
    """Sentences that it must get right, by language. It must know two of the languages."""
    tolerance: ClassVar[float] = 1e-4
    """How far rounding may move a confidence between batches and processes."""

    @classmethod
    def make(cls, **settings: Any) -> Detector:
        """A new detector, with `Detector`'s own keywords as given."""
        return Detector(cls.backend, **cls.options, **settings)

    @pytest.fixture(scope="class")
    @classmethod
    def detector(cls) -> Detector:
        """The detector that the tests share."""
        return cls.make()

    @pytest.fixture
    def known(self, detector: Detector) -> dict[str, str]:
        """The samples in languages that the backend knows."""
        known = {code: text for code, text in self.samples.items() if code in detector.languages}
        assert len(known) >= 2, "Set `samples` to sentences in two of the backend's languages."
        return known

    def test_codes_are_ours_or_valid_tags(self, detector: Detector) -> None:
        odd = [code for code in detector.languages if find_tag(code) != Tag(code)]
        # BCP 47 keeps qaa to qtz for private use.
        _check([code for code in odd if not (len(code) == 3 and "qaa" <= code <= "qtz")], [])
        assert UNDETERMINED not in detector.languages

    def test_plain_sentences(self, detector: Detector, known: dict[str, str]) -> None:
        for code, text in known.items():
            found = detector.detect(text)
            _check(found.language, code)
            assert 0 < found.confidence <= 1, found
            assert found.script and found.backend, found

    def test_empty_batch(self, detector: Detector) -> None:
        _check(detector.detect_batch([]).languages, [])

    def test_empty_missing_and_letterless_values(self, detector: Detector) -> None:
        texts: list[Any] = _LETTERLESS
        for found in [*detector.detect_batch(texts), *map(detector.detect, texts)]:
            _check((found.language, found.script, found.confidence), (UNDETERMINED, None, 0))
        _check([found.language for found in detector.rank("")], [UNDETERMINED])

    def test_rows_keep_their_places(self, detector: Detector, known: dict[str, str]) -> None:
        texts = [row for text in known.values() for row in (None, text, "")]
        codes = [row for code in known for row in (UNDETERMINED, code, UNDETERMINED)]
        _check(detector.detect_batch(texts).languages, codes)

    @pytest.mark.parametrize("noise", _NOISE, ids=ascii)
    def test_controls_and_surrogates(
        self, detector: Detector, known: dict[str, str], noise: str
    ) -> None:
        texts = [noise + text.replace(" ", f" {noise}", 1) + noise for text in known.values()]
        _check(detector.detect_batch(texts).languages, list(known))

    def test_all_capitals(self, detector: Detector, known: dict[str, str]) -> None:
        texts = [text.upper() for text in known.values()]
        _check(detector.detect_batch(texts).languages, list(known))

    def test_ten_megabytes(self, detector: Detector, known: dict[str, str]) -> None:
        (_, opening), (code, text), *_ = known.items()
        long = f"{opening} " * 200 + f"{text} " * (10_000_000 // len(text))
        _check(detector.detect(long).language, code)

    def test_batch_and_order_change_nothing(
        self, detector: Detector, known: dict[str, str]
    ) -> None:
        texts = [part for text in known.values() for part in (text, text[:12])]
        singly = [detector.detect(text) for text in texts]
        self._check_same(detector.detect_batch(texts), singly)
        self._check_same(detector.detect_batch(texts[::-1]), singly[::-1])

    def test_candidate_limits(self, detector: Detector, known: dict[str, str]) -> None:
        allowed = list(known)[:2]
        limited = self.make(languages=allowed)
        _check(set(limited.languages), set(allowed))
        _check(limited.detect_batch(known.values()).languages[:2], allowed)
        for text in known.values():
            answers = {found.language for found in [limited.detect(text), *limited.rank(text)]}
            _check(answers - {*allowed, UNDETERMINED}, set())
        # Making that detector must have left the first one as it was.
        _check(detector.detect_batch(known.values()).languages, list(known))

    def test_rank(self, detector: Detector, known: dict[str, str]) -> None:
        for text in [part for whole in known.values() for part in (whole, whole[:12])]:
            ranked = detector.rank(text, k=3)
            confidences = [found.confidence for found in ranked]
            assert 1 <= len(ranked) <= 3, ranked
            assert len({found.language for found in ranked}) == len(ranked), ranked
            assert confidences == sorted(confidences, reverse=True), ranked
            assert sum(confidences) <= 1 + self.tolerance, ranked
            self._check_same(ranked[:1], [detector.detect(text)])

    def test_hints(self, detector: Detector, known: dict[str, str]) -> None:
        texts, others = list(known.values()), [*list(known)[1:], next(iter(known))]
        _check(detector.detect_batch(texts, hint=list(known)).languages, list(known))
        found = detector.detect_batch(texts, hint=others)
        pairs = zip(texts, others, strict=True)
        self._check_same(found, [detector.detect(text, hint=hint) for text, hint in pairs])

    def test_codes(self, detector: Detector, known: dict[str, str]) -> None:
        coded, (code, text) = detector.with_codes("flores"), next(iter(known.items()))
        expected = code_in("flores", code, detector.detect(text).script)
        answers = coded.detect(text), coded.rank(text)[0], *coded.detect_batch([text])
        _check({*map(str, answers), coded.detect_spans(text)[0].language}, {expected})

    def test_spans(self, detector: Detector, known: dict[str, str]) -> None:
        (code, text), *_ = known.items()
        _check([span.language for span in detector.detect_spans(text)], [code])

    def test_threads_share_a_new_detector(self, detector: Detector, known: dict[str, str]) -> None:
        new, texts = self.make(), list(known.values())
        expected = detector.detect_batch(texts)
        for found in _at_once(lambda: new.detect_batch(texts)):
            self._check_same(found, expected)

    def test_four_cold_threads_in_a_new_process(
        self, detector: Detector, known: dict[str, str]
    ) -> None:
        texts = list(known.values())
        worker = subprocess.run(
            [sys.executable, "-c", f"from {__name__} import _work; _work()"],
            input=pickle.dumps((pickle.dumps(detector), texts)),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
        )
        assert worker.returncode == 0, worker.stderr.decode(errors="replace")
        expected = detector.detect_batch(texts)
        for found in pickle.loads(worker.stdout):
            self._check_same(found, expected)

    def test_pickling_before_and_after_use(self, known: dict[str, str]) -> None:
        new = self.make(languages=list(known)[:2], min_confidence=0.1)
        before = pickle.dumps(new)
        expected = new.detect_batch(known.values())
        for pickled in before, pickle.dumps(new):
            assert len(pickled) <= _LARGEST_PICKLE, f"A recipe of {len(pickled)} bytes"
            self._check_same(pickle.loads(pickled).detect_batch(known.values()), expected)

    def _check_same(self, found: Iterable[Detection], expected: Iterable[Detection]) -> None:
        for one, other in zip(found, expected, strict=True):
            _check((one.language, one.script), (other.language, other.script))
            _check(one.confidence, pytest.approx(other.confidence, abs=self.tolerance))


def _check(found: object, expected: object) -> None:
    """pytest explains a failed `assert` only in test files, so this one explains itself."""
    assert found == expected, f"Expected {expected!r}, found {found!r}"


def _at_once(task: Callable[[], _Result]) -> list[_Result]:
    start = Barrier(_THREADS)

    def run(_: int) -> _Result:
        start.wait()
        return task()

    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(run, range(_THREADS)))


def _work() -> None:
    """In a new process, load a pickled detector and use it, from several threads at once."""
    pickled, texts = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # whatever the backend prints must not land among the answers
        pickle.dump(_at_once(lambda: pickle.loads(pickled).detect_batch(texts)), answers)
