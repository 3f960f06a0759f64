import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import polyglot_id
from polyglot_id import Detector, ModelError
from polyglot_id.cli import main
from polyglot_id.cli.options import key_values


@pytest.mark.parametrize(
    ("pair", "value"),
    [
        ("parallel=False", False),
        ("parallel=TRUE", True),
        ("timeout=1.5", 1.5),
        ('backends=["a"]', ["a"]),
        ("mode=cons", "cons"),
        ("revision=1.10", "1.10"),
        ("revision=12e3456", "12e3456"),
        ('revision="7"', "7"),
        ("fasttext.model=2024", "2024"),
    ],
)
def test_values_are_read_as_people_mean_them(pair, value):
    assert list(key_values([pair]).values()) == [value]


def test_an_option_that_has_a_flag_of_its_own():
    result = CliRunner().invoke(main, ["languages", "--option", "languages=de"])
    assert "languages is no option of a backend" in result.stderr


@pytest.mark.parametrize("backend", ["naive-bayes", "charcnn"])
def test_a_model_says_which_backend_it_is_for(tmp_path, backend):
    if backend == "charcnn":
        pytest.importorskip("torch")
    bundled = Path(polyglot_id.__file__).parent / "data" / f"{backend}.safetensors"
    shutil.copy(bundled, tmp_path / "model.safetensors")
    assert Detector(model=tmp_path).backend == Detector(model=bundled).backend == backend
    result = CliRunner().invoke(main, ["languages", "--model", str(tmp_path)])
    assert len(result.stdout.splitlines()) == 21
    with pytest.raises(ModelError, match="not a model of the polyglot backend"):
        Detector("polyglot", model=tmp_path)


@pytest.mark.parametrize(
    "index",
    [b"", b"[]", b"{}", b'{"__metadata__": {"a": "{\\"backend\\": \\"cld2\\"}"}}'],
)
def test_another_file_chooses_no_backend(tmp_path, index):
    (path := tmp_path / "other").write_bytes(len(index).to_bytes(8, "little") + index)
    with pytest.raises(ModelError, match="not a model"):
        Detector(model=path)
