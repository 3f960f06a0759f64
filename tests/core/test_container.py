import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from safetensors.numpy import load_file, save_file

import polyglot_id
from polyglot_id._core.container import Format
from polyglot_id._native.memory import CACHE_LINE
from polyglot_id.errors import ModelError
from polyglot_id.models.characters.saved import SavedModel
from polyglot_id.models.words.format import Model

FORMAT = Format("test", 2, "is another kind.", "Make it again.", alignment=CACHE_LINE)
TENSORS = {"rows": np.arange(128, dtype=np.uint8).reshape(2, 64), "scale": np.ones(16, np.float32)}
ARRAYS = npst.arrays(
    st.sampled_from(["u1", "u2", "u4", "i4", "i8", "f2", "f4", "f8"]),
    npst.array_shapes(min_dims=0, min_side=0),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("container") / "model.safetensors"


def described(tensors):
    return {name: (each.dtype, each.shape, each.tobytes()) for name, each in tensors.items()}


@given(st.dictionaries(st.text("abé.", min_size=1), ARRAYS.map(np.transpose)), st.text())
def test_we_and_safetensors_read_back_what_was_saved(tmp_path_factory, tensors, note):
    path = tmp_path_factory.mktemp("any") / "model"
    FORMAT.save(path, {"note": note}, tensors)
    assert described(load_file(path)) == described(tensors)
    for shared in False, True:
        with FORMAT.open(path, shared=shared) as contents:
            assert contents.header == {"version": 2, "note": note, "checksum": ANY}
            assert described(contents.tensors) == described(tensors)


@pytest.mark.parametrize("shared", [False, True])
def test_tensors_start_on_a_cache_line(tmp_path, shared):
    FORMAT.save(tmp_path / "model", {}, TENSORS)
    with FORMAT.open(tmp_path / "model", shared=shared) as (_, tensors, bytes_after):
        assert [each.ctypes.data % CACHE_LINE for each in tensors.values()] == [0, 0]
        assert tensors["rows"].flags.writeable != shared
        assert bytes_after == {"scale": 128, "rows": 0}


@given(st.data())
def test_damage_is_an_error_or_harmless(path, data):
    FORMAT.save(path, {"note": "kept"}, TENSORS)
    content = bytearray(path.read_bytes())
    start = data.draw(st.integers(0, len(content)))
    content[start : start + data.draw(st.sampled_from([0, 1, 999]))] = data.draw(st.binary())
    path.write_bytes(content)
    with suppress(ModelError), FORMAT.open(path) as (header, tensors, _):
        assert header == {"version": 2, "note": "kept", "checksum": ANY}
        assert tensors["rows"].tobytes() == TENSORS["rows"].tobytes()


def test_older_versions_open_and_newer_or_foreign_ones_say_why_not(path):
    replace(FORMAT, version=1).save(path, {}, TENSORS)
    with FORMAT.open(path) as contents:
        assert contents.header["version"] == 1
    for metadata, message in (
        ({"test": json.dumps({"version": 3})}, "version 3.*Upgrade"),
        ({"test": "[" * 100_000}, "damaged.*Make it again"),
        (None, "is another kind"),
    ):
        save_file({"flags": np.ones(2, bool)}, path, metadata)
        with pytest.raises(ModelError, match=message), FORMAT.open(path):
            pass


def test_a_word_model_is_saved_as_the_same_bytes(path):
    stored = Path(polyglot_id.__file__).parent / "data" / "polyglot.safetensors"
    Model.load(stored).save(path)
    assert path.read_bytes() == stored.read_bytes()


@pytest.mark.parametrize("backend", ["charcnn", "bilstm", "naive-bayes"])
def test_a_character_model_is_saved_as_the_same_bytes(path, backend):
    stored = Path(polyglot_id.__file__).parent / "data" / f"{backend}.safetensors"
    SavedModel.load(stored, backend).save(path)
    assert path.read_bytes() == stored.read_bytes()
