"""A worker gets the model that the sender has, or a `ModelError`."""

import multiprocessing
import os
import pickle
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyglot_id import Detector, ModelError, detector
from polyglot_id.weights import find_file, find_folder

pytest_plugins = ["backend_fixtures"]


class Constant:
    """Always answers with the code in its model's file."""

    def __init__(self, model, finder="file", **others):
        path = {
            "file": lambda: find_file(model),
            "folder": lambda: find_folder(model, required=[]) / "model.safetensors",
            "own": lambda: Path(model, "model.safetensors"),
        }[finder]()
        self.languages = [path.read_text()]

    def predict(self, texts):
        return [(self.languages[0], 1.0)] * len(texts)


@pytest.fixture(autouse=True)
def constant(register):
    register("constant", Constant)


@pytest.fixture
def weights(tmp_path):
    (path := tmp_path / "model.safetensors").write_text("de")
    return path


def sent(sender):
    """`sender`, as a worker gets it that has loaded nothing yet."""
    detector._load.cache_clear()
    return pickle.loads(pickle.dumps(sender))


@pytest.mark.parametrize("finder", ["file", "folder", "own"])
@pytest.mark.parametrize("ensemble", [False, True])
def test_a_changed_model_is_refused(weights, finder, ensemble):
    def make():
        member = Detector("constant", model=weights.parent, finder=finder)
        return Detector("vote", backends=[member]) if ensemble else member

    old = make()
    assert sent(old).detect("text") == "de"
    weights.write_text("nl")
    assert pickle.loads(pickle.dumps(make())).detect("text") == "nl"
    for worker in sent(old), sent(sent(old)):
        with pytest.raises(ModelError, match="has changed since"):
            worker.detect("text")
    assert old.detect("text") == "de"


def test_a_copy_of_the_model_is_the_same_model(weights):
    old = Detector("constant", model=weights)
    os.utime(weights, (0, 0))
    assert sent(old).detect("text") == "de"
    assert pickle.dumps(Detector("constant", model=weights)) == pickle.dumps(old)


def test_a_model_that_changes_while_it_loads_is_refused(register, weights):
    def racing(model):
        find_file(model).write_text("nld")
        return Constant(model.rpartition(os.sep)[0], "own")

    register("racing", racing)
    with pytest.raises(ModelError, match="while it was being loaded"):
        Detector("racing", model=weights)


def test_a_worker_gets_the_model_that_training_replaced(tmp_path):
    pytest.importorskip("sklearn")
    from polyglot_id.training import train

    def fit(*codes):
        lexicons = ["house garden street child".split(), "Haus Garten Straße Kind".split()]
        languages = zip(codes, lexicons, strict=True)
        rows = [(f"{a} {b}", code) for code, words in languages for a in words for b in words]
        train("naive-bayes", rows, tmp_path, progress=False)

    fit("en", "de")
    old = Detector("naive-bayes", model=tmp_path)
    fit("en", "nl")
    assert sent(old).detect("Gartenhaus") == old.detect("Gartenhaus") == "de"
    shutil.rmtree(tmp_path / "previous")
    with pytest.raises(ModelError, match="has changed since"):
        sent(old).detect("Gartenhaus")


@pytest.mark.parametrize("finder", ["file", "folder"])
@pytest.mark.parametrize("worker", ["offline", "with an empty cache"])
def test_a_worker_gets_the_commit_of_a_branch_that_has_moved(
    hub, empty_cache, monkeypatch, finder, worker
):
    hub.revisions["main"] = {"model.safetensors": b"de"}
    old = Detector("constant", model="owner/model", finder=finder)
    hub.revisions["main"] = {"model.safetensors": b"nl"}
    assert Detector("constant", model="owner/model", finder=finder).detect("text") == "nl"
    if worker == "offline":
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    else:
        shutil.rmtree(empty_cache / "hub")
    assert sent(old).detect("text") == "de"
    assert old.recipe["options"] == {"model": "owner/model", "finder": finder}


def test_a_pool_reports_a_lost_model_rather_than_hang(tmp_path):
    path = shutil.copy(Path(__file__).parent / "data" / "format-1.safetensors", tmp_path)
    old = Detector(model=path)
    Path(path).unlink()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        answer = pool.apply_async(old.detect, ["text"])
        with pytest.raises(ModelError, match="no model at"):
            answer.get(120)


def test_equal_detectors_pickle_to_equal_bytes():
    one = Detector(languages=["de", "en"], priors={"de": 2, "en": 3})
    other = Detector("polyglot", languages=["English", "deu"], priors={"eng": 3.0, "ger": 2})
    other.detect("used")
    assert pickle.dumps(one) == pickle.dumps(other) == pickle.dumps(sent(one))
    assert pickle.dumps(one) != pickle.dumps(Detector(languages=["de", "en"]))
    votes = (Detector("vote", backends=members) for members in ([one, one], [one, other]))
    assert len(set(map(pickle.dumps, votes))) == 1


@given(
    st.recursive(
        st.text("ab", max_size=2) | st.integers() | st.frozensets(st.text("abc", max_size=2)),
        lambda part: st.lists(part) | st.tuples(part, part) | st.dictionaries(st.text("ab"), part),
        max_leaves=6,
    )
)
def test_an_options_bytes_depend_on_its_content_alone(option):
    shared = detector._canonical([option, option])
    apart = detector._canonical([option, pickle.loads(pickle.dumps(option))])
    assert pickle.dumps(shared) == pickle.dumps(apart)
    assert pickle.loads(pickle.dumps(shared)) == [option, option]


def test_the_bytes_are_equal_in_other_processes(python, weights):
    program = f"""
import pickle, polyglot_id as p
p.register_backend("constant", "{__name__}:Constant")
member = p.Detector("constant", model={str(weights)!r}, letters=set("abcdefgh"))
print(pickle.dumps(p.Detector("vote", backends=[member], priors={{"de": 2}})).hex())
"""
    path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    settings = ({"PYTHONHASHSEED": seed, "PYTHONPATH": path} for seed in "12")
    assert len({python(program, env=os.environ | each) for each in settings}) == 1
