"""Cleaning as it shows in answers, whichever way a text comes in."""

import base64
import random

import pytest
from hypothesis import given
from text_fixtures import marked_up

from polyglot_id import detect, detect_batch, detect_spans
from polyglot_id._text.batch import StringBatch
from polyglot_id._text.prepare import prepare, prepare_one

SENTENCES = {
    "de": "Die Stadt hat beschlossen, dass die alte Brücke erneuert wird.",
    "es": "Nadie sabe por qué el programa se detiene cada mañana.",
    "ru": "Почему эта программа ничего не выводит на экран?",
    "zh": "这段代码为什么没有输出？",
    "ar": "لماذا لا يطبع هذا البرنامج أي شيء على الشاشة؟",
}
PAGE = f"<p>{SENTENCES['de']}</p>"
SCRIPT = "if (this value is not a function) throw new Error('it must be a function'); " * 10
IMAGE = "data:image/png;base64," + base64.b64encode(random.Random(0).randbytes(90_000)).decode()
CUE = "00:00:01.000 --> 00:00:02.500 align:start position:0%"
TRACE = '  File "main.py", line 12, in load\n    return read(the_file)\n'

FAULTS = {
    "shrug": ("no idea ¯\\_(ツ)_/¯", "en"),
    "stare": ("not again ಠ_ಠ", "en"),
    "script that mentions a script": (f"<script>{SCRIPT} $('<script>');</script>{PAGE}", "de"),
    "script that is cut off": (f"{PAGE}<script>{SCRIPT}", "de"),
    "markdown images": (f"![]({IMAGE})\n\n{SENTENCES['de']}\n\n![]({IMAGE})", "de"),
    "html images": (f'<img src="{IMAGE}">{PAGE}<img src="{IMAGE}">', "de"),
    "cue settings": ("WEBVTT\n\n" + f"{CUE}\nأين كنت أمس؟\n\n" * 9, "ar"),
    "json value": ('{"type": "message", "status": "delivered", "text": "Где мой заказ?"}', "ru"),
    "traceback": (f"{SENTENCES['es']}\nTraceback (most recent call last):\n{TRACE * 9}", "es"),
}


@pytest.mark.parametrize(("text", "language"), FAULTS.values(), ids=FAULTS)
def test_noise_does_not_vote(text, language):
    assert detect(text).language == detect_batch([text]).languages[0] == language
    assert {span.language for span in detect_spans(text)} == {language}


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("fence", ["```", "~~~"])
@pytest.mark.parametrize("lines", [1, 20, 1000], ids=["whole", "sampled", "excerpted"])
def test_fenced_code_does_not_vote_at_any_size(language, fence, lines):
    code = "unless the file is empty then say so\n" * lines
    assert detect(f"{SENTENCES[language]}\n\n{fence}ruby\n{code}{fence}\n").language == language


def test_rows_of_data_are_no_surer_than_one():
    row = "np.float32,0x3f800000,2\n"
    assert detect(row * 20).confidence <= detect(row).confidence < 0.6


def test_wrapped_backends_are_given_only_the_prose():
    text = f"<script>{SCRIPT}</script>{PAGE}\n```\n{SCRIPT}\n```\nಠ_ಠ"
    (in_batch,), (script,) = prepare(StringBatch([text]))
    assert prepare_one(text) == (in_batch, script)
    assert (in_batch.strip(), script) == (SENTENCES["de"], "Latn")


@given(marked_up)
def test_markup_gives_one_answer_and_spans_inside_the_text(text):
    assert detect(text).language == detect_batch(["other text", text]).languages[1]
    bounds = [bound for span in detect_spans(text) for bound in (span.start, span.end)]
    assert [0, *bounds, len(text)] == sorted([0, *bounds, len(text)])
