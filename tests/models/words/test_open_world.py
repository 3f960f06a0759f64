"""Rare and romanised languages, and text in none. The texts are model-written."""

import random
from pathlib import Path

import pytest
from samples import RARE, SENTENCES

import polyglot_id
from polyglot_id import Detector, detect, detect_batch, detect_spans
from polyglot_id.models.words.backend import bundled_model

LATIN = [x.language for x in bundled_model().scripts[0].rare]


@pytest.mark.parametrize(("language", "text"), RARE.items())
def test_a_rare_language_is_found_by_every_call(language, text):
    assert detect(text) == detect_batch([text] * 40)[39] == Detector().rank(text)[0] == language
    assert [(span.language, span.end) for span in detect_spans(text)] == [(language, len(text))]


def test_a_rare_language_beside_a_common_one_has_its_own_span():
    text = f"{SENTENCES['de']} {RARE['hil']}"
    assert [span.language for span in detect_spans(text)] == ["de", "hil"]


@pytest.mark.parametrize("text", ["hi", "ok", "thanks", "hello", "yes please"])
def test_everyday_words_are_english(text):
    assert detect(text) == "en"


@pytest.mark.parametrize("code", LATIN[::70])
def test_a_limit_reaches_any_rare_language(code):
    found = Detector().rank("mama na baba", languages=[code])
    assert [(each.language, each.script) for each in found] == [(code, "Latn")]


def test_priors_and_hints_reach_a_rare_language():
    assert detect("salamat") != "hil"
    assert Detector(priors={"hil": 1e5}).detect("salamat") == "hil"
    assert Detector(languages=["hil", "en"]).detect("salamat gid") == "hil"
    assert detect("maayong aga sa imo", hint="hil-PH") == "hil"
    assert detect(RARE["hil"], languages=["ceb", "en"]).confidence < 0.9


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("spasibo bolshoe, vse rabotaet", "ru"),
        ("kalimera, ti kaneis simera?", "el"),
        ("mujhe kal subah jaldi uthna hai", "hi"),
        ("ashita wa tomodachi to issho ni ikimasu", "ja"),
    ],
)
def test_romanised_text(text, language):
    assert (detect(text).language, detect(text).script) == (language, "Latn")


@pytest.mark.parametrize(
    ("first", "last"),
    [(0xAC00, 0xD7A3), (0x4E00, 0x9FA5), (0x0E01, 0x0E2E), (0x0B95, 0x0BB9), (0x0561, 0x0586)],
    ids=["Hangul", "Han", "Thai", "Tamil", "Armenian"],
)
def test_random_letters_are_no_language(first, last):
    chance, letters = random.Random(0), [chr(code) for code in range(first, last + 1)]
    words = ["".join(chance.choices(letters, k=6)) for _ in range(200)]
    found = detect_batch([" ".join(words[at : at + 4]) for at in range(0, 200, 4)])
    assert found.languages.count("und") >= 45


@pytest.mark.parametrize(
    ("language", "encoding", "misreading"),
    [("ru", "utf-8", "cp1251"), ("ru", "cp1251", "koi8-r"), ("ru", "cp1251", "latin-1")],
)
def test_mojibake_is_no_language(language, encoding, misreading):
    assert detect(SENTENCES[language].encode(encoding).decode(misreading, "replace")) == "und"


def test_source_files_are_no_language():
    files = Path(polyglot_id.__file__).parent.rglob("*.py")
    texts = [text for path in files if len(text := path.read_text("utf-8")) > 1000]
    assert detect_batch(texts).languages.count("und") > 0.9 * len(texts)


PROGRAM = '''"""Add up the items of an order, and return what the customer has to pay."""
import math

def total(items):
    # Every item has a price, and some of them have a discount as well.
    amount = sum(price(item) for item in items)
    return math.ceil(amount)
'''
CODE = PROGRAM.partition("\n")[2]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (PROGRAM, "und"),
        (
            "/* Read the whole file\n and count its lines. */\nint n = 0;\nopen(f);\nclose(f);",
            "und",
        ),
        ("let truth = false;", "und"),
        (f"Warum rundet diese Funktion immer auf?\n\n{CODE}", "de"),
        (f"{CODE}\nPourquoi cette fonction ne marche pas ?", "fr"),
        (f"# Zaokrąglanie kwoty zamówienia\n\n```python\n{PROGRAM}```", "pl"),
    ],
)
def test_a_program_is_no_language_unless_prose_quotes_it(text, language):
    assert detect(text) == language


@pytest.mark.parametrize(
    "parts",
    [
        [("mujhe kal tak ye", "hi"), ("homework", "en"), ("khatam karna hai", "hi")],
        [("yaar main bahut", "hi"), ("disappointed", "en"), ("hoon tumse", "hi")],
    ],
)
def test_one_switched_word_is_a_span(parts):
    text = " ".join(part for part, _ in parts)
    assert [(text[span.start : span.end], span.language) for span in detect_spans(text)] == parts
