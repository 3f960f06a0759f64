"""What the spans of every backend share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import tee

from polyglot_id._text.batch import excerpt
from polyglot_id._text.clean import clean_one
from polyglot_id.languages import UNDETERMINED
from polyglot_id.results import Detection, Span, Spans

# Up to a line break, a closing mark that needs no space after it, or one that does.
_SENTENCE = re.compile(r"\S.*?(?:[。！？।॥።]+|[.!?…؟۔։][\"'”’»)]*(?=\s)|(?<=\S)(?=\s*?$))", re.M)


def sentence_spans(
    text: str, detect: Callable[[Iterable[str]], Iterator[Detection]]
) -> Iterator[Span]:
    """A span for each sentence, for backends that have none of their own.

    Prose in a language that the backend lacks is `und`, which keeps its neighbours apart.
    """
    places, sentences = tee(_SENTENCE.finditer(text))
    for match, found in zip(places, detect(match[0] for match in sentences), strict=True):
        if found or clean_one(excerpt(match[0]))[1]:
            yield Span(*match.span(), found.language, found.script, found.confidence)


def joined(spans: Iterable[Span]) -> Spans:
    """Join neighbours that have the same language and script, and leave out what is `und`."""
    if type(spans) is list and len(spans) < 2:
        return Spans(spans)
    merged = Spans()
    for span in spans:
        if merged and merged[-1].language == span.language and merged[-1].script == span.script:
            last = merged.pop()
            share = (span.end - span.start) / (span.end - last.start)
            confidence = last.confidence + share * (span.confidence - last.confidence)
            span = Span(last.start, span.end, span.language, span.script, confidence)
        merged.append(span)
    return Spans(span for span in merged if span.language != UNDETERMINED)
