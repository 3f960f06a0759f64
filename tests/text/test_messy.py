"""The default model on `data/messy.jsonl`. A known miss that starts to pass fails the test."""

import json
from pathlib import Path

import pytest

from polyglot_id import detect, detect_spans

HEDGED = 0.5  # a row that accepts `und` accepts any answer that is no surer
LETTERS_RIGHT = 0.8

# For each cause, how its texts start. A line break stands for the end of one.
KNOWN_MISSES = {
    "too little Japanese without kana in training": ["確定申告書", "第三四半期"],
    "too little short Mandarin in training": ["请勿吸烟", "请勿打扰", "非请勿入"],
    "only UTF-8 read as Windows-1252 is repaired": ["РџРѕРµР·Рґ", "桔", "郴老篮", "袦褘"],
    "spaces inside words are not repaired": ["Th e re sul ts"],
    "reversed text is not repaired": ["دش اضما"],
    "the model does not know the language in Latin letters": [
        "privet, kak",
        "ashita wa",
        "wo mingtian",
        "salam, farda",
        "shte se vidim",
        "spasibo",
        "ya ne mogu",
        "kalimera",
        "en order enga",
    ],
    "the model does not know Vietnamese chat without accents": ["ko bik nua"],
    "the model does not know the language": ["mi wile", "Mi wantem", "ယအဲ"],
    "junk is taken for a language": ["뒙큭뀉", "锟斤拷", "The form would not"],
    "a list of names in three scripts is taken for prose": ["Deutsch English"],
    "the word is also common in Catalan": ["hi\n"],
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
