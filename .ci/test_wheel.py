"""A wheel, in an environment that has nothing else but its core dependencies and pytest."""

import subprocess
import sys
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec

import pytest

from polyglot_id import Detector, detect, detect_batch, detect_spans
from polyglot_id._native.platforms import Platform, platform_name

GERMAN, FRENCH = (
    "Heute ist das Wetter wirklich sehr schön.",
    "Je voudrais un café, s'il vous plaît.",
)
WHEEL = distribution("polyglot-id")


def test_it_answers():
    assert detect(GERMAN) == "de"
    assert detect_batch([FRENCH, "Привет, как у тебя дела?"]).languages == ["fr", "ru"]
    assert [span.language for span in detect_spans(f"{GERMAN} {FRENCH}")] == ["de", "fr"]
    assert Detector("naive-bayes").detect(GERMAN) == "de"


def test_the_command_answers():
    command = [sys.executable, "-m", "polyglot_id.cli", "detect", "Where is the railway station?"]
    assert subprocess.check_output(command, text=True).split()[0] == "en"


@pytest.mark.parametrize("name", ["numba", "llvmlite", "ziglang"])
def test_no_compiler_comes_with_it(name):
    assert find_spec(name) is None


def test_the_default_model_can_be_trained_without_an_extra():
    for name in ("training", "models.words.train.build", "evaluation.report.html"):
        assert import_module(f"polyglot_id.{name}")


def test_it_has_an_unchecked_library_for_each_level():
    platform = Platform.parse(platform_name())
    built = {path.name: path for path in WHEEL.files if path.parent.name == "built"}
    for level in platform.levels:
        # A checked one sends each stray access to a variable of this name.
        assert b"\0sink\0" not in built[platform.file_name(level)].read_binary()
