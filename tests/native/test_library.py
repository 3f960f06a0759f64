import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from polyglot_id._native import library
from polyglot_id._text.characters import TABLE

TEXT = b"one <b>two</b>"
LOAD_FROM = """
import pathlib, sys
sys.modules["polyglot_id._native.checkout"] = None  # as in a wheel
from polyglot_id._native import library
library._BUILT = pathlib.Path({folder!r})
import polyglot_id
try:
    print(polyglot_id.detect("Where is the railway station?").language)
except (ImportError, polyglot_id.PolyglotError) as error:
    print(ascii(error))
"""


@pytest.fixture
def built(tmp_path):
    return shutil.copytree(Path(library._load()[0]._name).parent, tmp_path / "built")


def test_a_whole_library_loads_from_any_folder(python, built):
    assert python(LOAD_FROM.format(folder=str(built))) == "en"


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"not a library" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:8192]),
    ],
    ids=["missing", "empty", "overwritten", "cut short"],
)
def test_a_damaged_library_says_what_to_do(python, built, damage):
    damage(built / Path(library._load()[0]._name).name)
    said = python(LOAD_FROM.format(folder=str(built)))
    assert "library is damaged" in said
    assert "Reinstall" in said


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((), TypeError),
        ((TEXT,), TypeError),
        ((TEXT, 5, 5), TypeError),
        ((None, 5), TypeError),
        ((TEXT.decode(), 5), TypeError),
        ((np.zeros(4, np.int32), 5), TypeError),
        ((np.zeros(8, np.uint8)[::2], 5), ValueError),
        ((TEXT, "5"), TypeError),
        ((TEXT, 5.0), TypeError),
        ((TEXT, 1 << 64), OverflowError),
    ],
)
def test_wrong_arguments_raise(arguments, error):
    with pytest.raises(error):
        library.excerpt_utf8(*arguments)
    assert library.is_traditional(TABLE, "這個國家") == 1


def test_keywords_are_refused():
    with pytest.raises(TypeError):
        library.excerpt_utf8(TEXT, most=5)


def test_buffers_are_given_back_even_after_an_error():
    source = bytearray(TEXT)
    references = sys.getrefcount(source)
    assert library.blank_long_markup(source, bytearray(TEXT)) == len(TEXT)
    with pytest.raises(TypeError):
        library.blank_long_markup(source, None)
    assert sys.getrefcount(source) == references
    source.clear()  # raises while it is lent


def test_an_unknown_kernel_is_no_attribute():
    assert not hasattr(library, "no_such_kernel")
