"""fastText language models: lid.176, NLLB's, GlotLID, OpenLID or one's own."""

from __future__ import annotations

import ctypes
import os
import struct
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

# All three fastText packages have this module, while each one's own `predict` differs:
# under NumPy 2 they variously raise, repeat the top score or give no scores.
import fasttext_pybind

from polyglot_id import weights
from polyglot_id.backend import Guess
from polyglot_id.errors import ModelError
from polyglot_id.languages import UNDETERMINED

LID_176_URL = "https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.bin"
LID_176_SHA256 = "7e69ec5451bc261cc7844e49e4792a85d7f09c06789ec800fc4a44aec362764e"

_PREFIX = "__label__"
_ALIASES = {"eml": "egl", "no": "nb"}
_ALL = -1
_NO_THRESHOLD = -1.0
# fastText adds 1e-5 to every probability, so below this its scores say nothing.
_NEGLIGIBLE = 1e-6

# Magic number, then `dim` among the settings, then the count of labels in the dictionary.
_HEADER = struct.Struct("<i4xi60xi")
_MAGIC = 793712314
_CENTROIDS = 256
_LONGEST_WINDOWS_PATH = 32768


class FastText:
    """A supervised fastText model.

    Args:
        model: A `.bin` or `.ftz` file, a folder or a Hub repository. By default lid.176.bin.
        revision: The repository's branch, tag or commit.
        filename: The model's file in that folder or repository.
    """

    def __init__(
        self,
        model: weights.ModelSource | None = None,
        revision: str | None = None,
        filename: str = "model.bin",
    ) -> None:
        if model is None and revision is None:
            path = weights.download(LID_176_URL, LID_176_SHA256)
        else:
            path = weights.find_file(model, revision, filename=filename)
        _check_whole(path)
        loaded = fasttext_pybind.fasttext()
        try:
            loaded.loadModel(_name_for_c(path))
            self._predict = loaded.predict
            # fasttext-predict has no call that lists the labels.
            self.languages = sorted(label for label, _ in self._ranking("", _NO_THRESHOLD))
        except (ValueError, RuntimeError, MemoryError) as error:
            raise ModelError(f"fastText could not use {path}: {error}") from error
        codes = {label: label.removeprefix(_PREFIX) for label in self.languages}
        # Wikipedia's `als` is Alemannic; in a model with no `sq` it is ISO's Tosk Albanian.
        aliases = _ALIASES | ({"als": "gsw"} if "sq" in codes.values() else {})
        self.aliases = {label: aliases.get(code, code) for label, code in codes.items()}

    def predict(self, texts: list[str]) -> list[Guess]:
        predict = self._predict
        guesses = []
        for text in texts:
            ((score, label),) = predict(_line(text), 1, 0.0, "replace") or [(0.0, UNDETERMINED)]
            guesses.append((label, score if score < 1 else 1.0))
        return guesses

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        return [self._ranking(text, _NEGLIGIBLE) for text in texts]

    def rank_among(self, texts: list[str], allowed: frozenset[str]) -> list[list[Guess]]:
        return [self._ranking_among(_line(text), allowed) for text in texts]

    def _ranking_among(self, line: str, allowed: frozenset[str]) -> list[Guess]:
        # Scoring every label takes four times as long on a sentence, so it is the second resort.
        for threshold in _NEGLIGIBLE, _NO_THRESHOLD:
            scored = self._predict(line, _ALL, threshold, "replace")
            if kept := [(label, min(score, 1.0)) for score, label in scored if label in allowed]:
                break
        # Only the total of the excluded labels matters, so the best of them stands for all.
        rest = max(1 - sum(score for _, score in kept), 0.0)
        excluded = ((label, rest) for _, label in scored if label not in allowed)
        return [*kept, *islice(excluded, 1)]

    def _ranking(self, text: str, threshold: float) -> list[Guess]:
        scored = self._predict(_line(text), _ALL, threshold, "replace")
        return [(label, score if score < 1 else 1.0) for score, label in scored]


def _line(text: str) -> str:
    """fastText needs a newline at the end, and stops reading at its own token for one."""
    return text.replace("</s>", " ") + "\n"


def _name_for_c(path: Path) -> bytes:
    """The path as C's `fopen` reads it. Given a `str`, fastText would pass on its UTF-8."""
    if sys.platform != "win32":
        return os.fsencode(path)
    # Windows reads the system's code page. Letters outside it leave only the 8.3 short name.
    short = ctypes.create_unicode_buffer(_LONGEST_WINDOWS_PATH)
    ctypes.windll.kernel32.GetShortPathNameW(str(path.absolute()), short, len(short))
    for name in filter(None, (str(path), short.value)):
        with suppress(UnicodeEncodeError):
            return name.encode("mbcs")
    raise ModelError(
        f"fastText can't open {path}, as this system's code page lacks some of those letters. "
        "Copy the file to a path in ASCII, and pass that as model=."
    )


def _check_whole(path: Path) -> None:
    """fastText itself, given a file that was cut short, hangs or answers wrongly.

    A classifier ends with its output matrix, so that matrix's shape lies a known way from the end.
    """
    size = path.stat().st_size
    with path.open("rb") as file:

        def ends_with(shape: bytes, floats: int) -> bool:
            if not 0 < 4 * floats < size - len(shape):
                return False
            file.seek(-len(shape) - 4 * floats, os.SEEK_END)
            return file.read(len(shape)) == shape

        magic, dim, labels = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        if magic != _MAGIC:
            raise ModelError(f"{path} is not a fastText model. Pass a .bin or .ftz file.")
        dense = ends_with(struct.pack("<qq", labels, dim), labels * dim)
        # A quantized matrix ends with the centroids of its rows, or with those of its norms.
        quantized = any(ends_with(struct.pack("<i", n), 3 + _CENTROIDS * n) for n in (dim, 1))
    if not (dense or quantized):
        raise ModelError(
            f"{path} is cut short, or holds word vectors rather than a classifier. "
            "Fetch the language model again."
        )
