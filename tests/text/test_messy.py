"""The default model on `data/messy.jsonl`. A known miss that starts to pass fails the test."""

import json
from pathlib import Path

import pytest

from polyglot_id import detect, detect_spans

HEDGED = 0.5  # a row that accepts `und` accepts any answer that is no surer
LETTERS_RIGHT = 0.8

# For each cause, how its texts start. A line break stands for the end of one.
KNOWN_MISSES = {
    "too little Japanese without kana in training": ["確定申告書"],
    "Korean that is misread as Chinese has only common characters": ["郴老篮"],
    "spaces inside words are not repaired": ["Th e re sul ts"],
    "the model does not know Vietnamese chat without accents": ["ko bik nua"],
    "a list of names in three scripts is taken for prose": ["Deutsch English"],
}


def read_cases():
    content = (Path(__file__).parents[1] / "data" / "messy.jsonl").read_text(encoding="utf-8")
    for number, line in enumerate(content.rstrip("\n").split("\n"), 1):
        case = json.loads(line)
        text = case["text"] + "\n"
        causes = [cause for cause, starts in KNOWN_MISSES.items() if text.startswith(tuple(starts))]
        marks = [pytest.mark.xfail(reason=cause, strict=True) for cause in causes]
        yield pytest.param(case, id=f"{number} {case['kind']}", marks=marks)


def share_right(text, part, language):
    found = {at: s.language for s in detect_spans(text) for at in range(s.start, s.end)}
    start = text.index(part)
    letters = [at for at in range(start, start + len(part)) if text[at].isalpha()]
    return sum(found.get(at, "und") == language for at in letters) / len(letters)


@pytest.mark.parametrize("case", list(read_cases()))
def test_messy_text_is_answered_as_labelled(case):
    text = case["text"]
    if "spans" in case:
        assert min(share_right(text, *span) for span in case["spans"]) >= LETTERS_RIGHT
    else:
        found, expected = detect(text), case["expect"]
        assert found.language in expected or ("und" in expected and found.confidence <= HEDGED)
