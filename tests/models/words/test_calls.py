"""No call can reach into another: not an earlier one, a signal handler's or another thread's."""

import os
import signal

import pytest
from hypothesis import given
from samples import changing_scripts, mixed_text

from polyglot_id import Detector, detect, detect_batch, detect_spans

any_texts = mixed_text | changing_scripts


def everything(text):
    answers = [*Detector().rank(text), *detect_batch([text])]
    return [found.to_dict() for found in answers], detect_spans(text)


@given(any_texts, any_texts)
def test_no_answer_depends_on_an_earlier_call(text, other):
    before = everything(text)
    everything(other)
    assert everything(text) == before


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs Unix timers")
def test_a_signal_handler_that_detects_leaves_the_interrupted_call_alone():
    detector, handled = Detector(), []

    def handle(*_):
        handled.append(detector.rank("Привет всем"))
        if len(handled) < 500:  # set only now, or a slow handler would interrupt itself
            signal.setitimer(signal.ITIMER_REAL, 2e-4)

    previous = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 2e-4)
    try:
        while len(handled) < 500:
            assert detector.rank("Bonjour tout le monde")[0] == "fr"
            assert detect_spans("Wo ist der Bahnhof?")[0].language == "de"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert all(ranked[0] == "ru" for ranked in handled)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("wait", [0, 0.002, 0.01, 0.03])
def test_a_child_that_is_forked_during_the_first_call_can_detect(python, wait):
    program = f"""
import os, signal, threading, time, warnings
from polyglot_id import detect, detect_batch, detect_spans
warnings.simplefilter("ignore")
def use():
    return detect("Bonjour à tous"), *detect_batch(["Guten Morgen"]), len(detect_spans("Hola"))
threading.Thread(target=use).start()
time.sleep({wait})
if os.fork() == 0:
    signal.alarm(60)
    print(*use(), flush=True)
    os._exit(0)
os.wait()
"""
    assert python(program) == "fr de 1"


def test_detections_from_the_library_are_like_any_other():
    found = detect("Guten Morgen")
    assert found.to_dict() == detect_batch(["Guten Morgen"])[0].to_dict()
    assert (type(found), hash(found), f"{found}") == (type(detect_batch([""])[0]), hash("de"), "de")
