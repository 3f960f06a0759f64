"""A language filter for datatrove pipelines."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from polyglot_id._core.keeping import checked_keep, kept_rows
from polyglot_id._core.thresholds import Thresholds
from polyglot_id.detector import Detector
from polyglot_id.errors import needs_extra
from polyglot_id.integrations.shipping import Shipped

with needs_extra("datatrove"):
    from datatrove.pipeline.filters.base_filter import BaseFilter

if TYPE_CHECKING:
    from datatrove.data import Document
    from datatrove.pipeline.writers.disk_base import DiskWriter

__all__ = ["PolyglotFilter"]

Verdict = bool | tuple[bool, str]


class PolyglotFilter(BaseFilter):  # type: ignore[misc]
    """Keeps the documents that are in `languages` with enough confidence.

    Every document, kept or not, gets the best guess in its metadata: `language`,
    `language_script` and `language_score`. A dropped one has the `filter_reason`
    `other_language`, `low_score` or `no_language`.

    Args:
        languages: The languages to keep, in any spelling. By default, all.
        min_confidence: The least score of a document that is kept.
        exclusion_writer: A datatrove writer for the dropped documents.
        thresholds: For some languages, a score that takes the place of `min_confidence`.
        detector: By default, the default model.
        label_only: Keep every document.
        batch_size: How many documents are detected at once.
    """

    name = "Polyglot language filter"

    def __init__(
        self,
        languages: Collection[str] | str | None = None,
        min_confidence: float = 0.65,
        exclusion_writer: DiskWriter | None = None,
        *,
        thresholds: Mapping[str, float] | None = None,
        detector: Detector | None = None,
        label_only: bool = False,
        batch_size: int = 512,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self._detector = Shipped(detector)
        loaded = self._detector.load()
        if loaded.min_confidence:
            raise ValueError(
                "Give min_confidence to the filter, not to its detector, which would hide the "
                "best guess for a dropped document."
            )
        if isinstance(languages, str):
            languages = [languages]
        self.languages = None if languages is None else checked_keep(languages, loaded, "languages")
        self.label_only = label_only
        self._thresholds = Thresholds(thresholds or {}, min_confidence, loaded)

    def filter_batch(self, batch: list[Document]) -> list[Verdict]:
        found = self._detector.load().detect_batch([document.text for document in batch])
        wanted, sure = kept_rows(found, self.languages), self._thresholds.reached(found)
        verdicts: list[Verdict] = []
        for document, guess, is_wanted, is_sure in zip(batch, found, wanted, sure, strict=True):
            document.metadata["language"] = guess.language
            # Not None, from which a Parquet writer would take the column's type.
            document.metadata["language_script"] = guess.script or ""
            document.metadata["language_score"] = guess.confidence
            if self.label_only:
                verdicts.append(True)
            elif not guess:
                verdicts.append(bool(self.languages and is_wanted) or (False, "no_language"))
            elif not is_wanted:
                verdicts.append((False, "other_language"))
            else:
                verdicts.append(bool(is_sure) or (False, "low_score"))
        return verdicts

    def filter(self, doc: Document) -> Verdict:
        return self.filter_batch([doc])[0]
