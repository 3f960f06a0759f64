"""Any backend as a scikit-learn classifier of texts."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from polyglot_id._core.inputs import as_text, batches
from polyglot_id._core.policy import Policy
from polyglot_id._core.registry import DEFAULT_BACKEND
from polyglot_id.detector import Detector
from polyglot_id.errors import DataError, needs_extra
from polyglot_id.languages import UNDETERMINED, answering_codes, find_tag
from polyglot_id.results import NO_LANGUAGE, Detection, Label
from polyglot_id.training import BACKENDS, train
from polyglot_id.training.folder import WEIGHTS

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_consistent_length, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d

# `train` must test on something, but the caller has a test set of their own.
_SHARES = (85, 15, 0.01)
_MOST_LISTED = 10


class LanguageClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Tells which of the languages in `y` each text is in, and answers with `y`'s own labels.

    Args:
        backend: A name from `list_backends()`.
        train: Whether `fit` trains a new model. By default it trains `charcnn`, `bilstm` and
            `naive-bayes` unless `options` has a model, and `polyglot` if that lacks a label.
        options: Keywords for `Detector`, such as `min_confidence` or `model`.
        settings: Keywords for `polyglot_id.training.train`, such as `epochs`.
        random_state: Seeds the training.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
    """

    def __init__(
        self,
        backend: str = DEFAULT_BACKEND,
        *,
        train: bool | None = None,
        options: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.backend = backend
        self.train = train
        self.options = options
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the labels and, for a backend that is trained, the texts."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        texts = _column(X)
        check_consistent_length(texts, y)
        if not len(y):
            raise DataError("Fitting needs at least one labelled text, but got 0 samples.")
        classes, numbers = np.unique(y, return_inverse=True)
        names = list(map(str, classes))
        if ready := self._ready_detector(names):
            self._weights, self._detector = None, ready
        else:
            names = _trainable(names)
            self._weights = self._trained(texts, [names[number] for number in numbers])
            self._detector = self._loaded(self._weights)
        self._names, self.classes_ = names, classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest label. Text in none of the languages is `und`, if labels are strings."""
        scores = self._scores(X)
        best: NDArray[Any] = self.classes_[scores.argmax(axis=1)]
        if isinstance(self.classes_[0], str) and not (answered := scores.any(axis=1)).all():
            return np.where(answered, best, UNDETERMINED)
        return best

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the backend's confidence. With no answer, the shares are equal."""
        scores = self._scores(X)
        scores[~scores.any(axis=1)] = 1
        shares: NDArray[np.float64] = scores / scores.sum(axis=1, keepdims=True)
        return shares

    def _ready_detector(self, names: list[str]) -> Detector | None:
        """A detector of just these languages, unless one is to be trained."""
        has_model = "model" in (self.options or {})
        may_train = self.train is None and self.backend in BACKENDS and not has_model
        if self.train or (may_train and (self.settings or self.backend != DEFAULT_BACKEND)):
            return None
        whole = self._new_detector()
        known = set(whole.languages)
        codes = {name: _codes(name, known) for name in names if name != UNDETERMINED}
        if lacking := [name for name in codes if not codes[name]]:
            if may_train:
                return None
            message = f"{self.backend} can't answer with the labels {lacking[:_MOST_LISTED]}."
            if len(lacking) == len(codes):
                raise DataError(f"{message} Use language codes, or a backend that can be trained.")
            warnings.warn(message, stacklevel=3)
        return whole.narrowed(Policy(frozenset(code for each in codes.values() for code in each)))

    def _new_detector(self, **options: Any) -> Detector:
        options = {**(self.options or {}), **options, "codes": None}
        return Detector(self.backend, **options)

    def _trained(self, texts: Any, labels: list[str]) -> bytes:
        pairs = [(as_text(text, row), labels[row]) for row, text in enumerate(texts)]
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        settings = {"split": _SHARES, "progress": False, "seed": seed, **(self.settings or {})}
        with TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Labels that name no known language")
            return (train(self.backend, pairs, folder, **settings).model / WEIGHTS).read_bytes()

    def _loaded(self, weights: bytes) -> Detector:
        with TemporaryDirectory() as folder:
            (path := Path(folder) / WEIGHTS).write_bytes(weights)
            return self._new_detector(model=path)

    def _scores(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        depth, known = len(self._detector.languages), set(self._detector.languages)
        classes: dict[Label, int] = {}
        parts = [np.zeros((0, len(self._names) + 1))]
        for batch in batches(_column(X)):
            found = self._detector.select(batch, depth)
            labels = (*found.labels, NO_LANGUAGE)
            used, places = np.unique(found.indices, return_inverse=True)
            for label in {labels[index] for index in used} - classes.keys():
                classes[label] = _class_of(label, self._names, known)
            columns = np.array([classes[labels[index]] for index in used])[places]
            parts.append(np.zeros((len(batch), len(self._names) + 1)))
            np.add.at(parts[-1], (np.arange(len(batch)).repeat(depth), columns), found.confidences)
        return np.concatenate(parts)[:, :-1]

    def __getstate__(self) -> dict[str, Any]:
        """A model that `fit` trained has no file, so its weights travel in place of a detector."""
        state = dict(super().__getstate__())
        if state.get("_weights"):
            del state["_detector"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if weights := state.get("_weights"):
            self._detector = self._loaded(weights)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.string = inputs.one_d_array = inputs.allow_nan = True
        inputs.two_d_array = False
        return tags


def _column(X: Any) -> Any:
    """The texts. A table of one column is that column."""
    shape = getattr(X, "shape", ())
    if len(shape) > 1:
        if tuple(shape[1:]) != (1,):
            raise ValueError(f"X must be one column of texts, but its shape is {shape}.")
        return np.asarray(X, object)[:, 0]
    return X


def _codes(name: str, known: set[str]) -> list[str]:
    tag = find_tag(name)
    return [name] if name in known else answering_codes(tag.language, known) if tag else []


def _trainable(names: list[str]) -> list[str]:
    """The labels, if each is a language of its own. Any others could be merged or left out."""
    tags = list(map(find_tag, names))
    languages = {tag.language for tag in tags if tag} - {UNDETERMINED, "mul", "mis", "zxx"}
    return names if len(languages) == len(names) else [f"class{n}" for n in range(len(names))]


def _class_of(label: Label, names: list[str], known: set[str]) -> int:
    """The class that an answer fits best, or -1. Of `sr_Latn` and `sr_Cyrl`, the script decides."""
    found = Detection(label, 1)
    fitting = [n for n, name in enumerate(names) if label.language in _codes(name, known)]
    return max(fitting, key=lambda n: found == names[n], default=-1)
