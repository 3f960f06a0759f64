"""Spans for backends that have none of their own: one answer for each sentence."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, tee

from polyglot_id.results import Detection, Span, Spans

# Up to a line break, a closing mark that needs no space after it, or one that does.
_SENTENCE = re.compile(r"\S.*?(?:[。！？।॥።]+|[.!?…؟۔։][\"'”’»)]*(?=\s)|(?<=\S)(?=\s*?$))", re.M)


def sentence_spans(text: str, detect: Callable[[Iterable[str]], Iterator[Detection]]) -> Spans:
    """Join neighbouring sentences that `detect` gives the same language and script."""
    places, sentences = tee(_SENTENCE.finditer(text))
    answers = zip(places, detect(match[0] for match in sentences), strict=True)
    answered = ((match.span(), found) for match, found in answers if found)
    spans = Spans()
    for (language, script), group in groupby(answered, lambda a: (a[1].language, a[1].script)):
        parts = [(start, end, found.confidence) for (start, end), found in group]
        weight = sum(end - start for start, end, _ in parts)
        confidence = sum((end - start) * sure for start, end, sure in parts) / weight
        spans.append(Span(parts[0][0], parts[-1][1], language, script, confidence))
    return spans
