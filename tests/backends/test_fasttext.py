"""These pass with fasttext-wheel, fasttext-numpy2 or fasttext-predict."""

import shutil
import subprocess
import sys
from hashlib import sha256

import pytest

from polyglot_id import Detector, ModelError
from polyglot_id.testing import SAMPLES, BackendContract

pytest_plugins = ["backend_fixtures"]

fasttext = pytest.importorskip("fasttext")

LABELS = {
    "eng_Latn": SAMPLES["en"],
    "deu_Latn": SAMPLES["de"],
    "als_Latn": "fëmijët ecën nëpër qytetin e vjetër",
    "zho_Hant": "孩子們 走過 老城區",
    "arb_Arab": "مشى الأطفال في المدينة",
    "apc_Arab": "مشيوا الولاد بالمدينة",
    "zxx_Zxxx": "asdf qwer zxcv",
}
# fastText leaves part of its matrix uninitialised unless it has ten threads, and a size that
# ten divides. It trains in a process of its own.
TRAIN = """
import sys, fasttext
model = fasttext.train_supervised(
    sys.argv[1], dim=10, epoch=30, lr=0.5, minn=2, maxn=3, bucket=500, thread=10, verbose=0
)
model.save_model(sys.argv[2])
model.quantize(qnorm=True, qout=len(model.labels) >= 256)
model.save_model(sys.argv[2] + ".ftz")
"""


def train(folder, examples):
    if not hasattr(fasttext, "train_supervised"):
        pytest.skip("fasttext-predict can't train")
    lines = "".join(f"__label__{label} {text}\n" for label, text in examples)
    (folder / "lines.txt").write_text(lines, "utf-8")
    command = [sys.executable, "-c", TRAIN, folder / "lines.txt", folder / "model.bin"]
    subprocess.run(command, check=True)
    return folder / "model.bin"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("fasttext"), [*LABELS.items()] * 100)


class TestFastText(BackendContract):
    backend = "fasttext"
    tolerance = 1e-3  # its probabilities sum to a little over 1

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def model(cls, lid_176):
        cls.options = {"model": lid_176}

    def test_wikipedias_codes(self, detector):
        assert len(detector.languages) == 176
        assert {"gsw", "sq", "bho", "egl", "nb", "sh", "sr"} <= set(detector.languages)

    def test_each_rank_has_its_own_score(self, detector):
        ranked = detector.rank("bonjour", k=2)
        assert ranked == ["fr", "en"]
        assert [found.confidence for found in ranked] == pytest.approx([0.901, 0.055], abs=0.001)

    def test_limits_reach_the_least_likely_labels(self):
        found = self.make(languages=["lez", "bpy"]).detect(SAMPLES["de"])
        assert found
        assert found.confidence < 0.01


def test_labels_with_scripts(trained):
    for model in trained, trained.parent, f"{trained}.ftz":
        found = Detector("fasttext", model=model).detect_batch(LABELS.values())
        assert found.languages == ["en", "de", "sq", "zh", "ar", "apc", "und"]
        assert found.scripts[3] == "Hant"


def test_a_hub_repository(trained, hub):
    hub.revisions = {name: {f"{name}.bin": trained.read_bytes()} for name in ("main", "model")}
    for options in {"revision": "model"}, {"filename": "main.bin"}:
        assert Detector("fasttext", model="owner/model", **options).detect(SAMPLES["de"]) == "de"


def test_a_model_whose_output_is_quantized(tmp_path):
    model = train(tmp_path, [(f"kind{number}", f"word{number}") for number in range(260)])
    assert len(Detector("fasttext", model=f"{model}.ftz").languages) == 260


def test_the_default_model_is_downloaded_once(serve, empty_cache, monkeypatch, lid_176):
    content, requests = lid_176.read_bytes(), []
    address = serve(lambda request: (requests.append(request), request.reply(content)))
    module = "polyglot_id.backends.fasttext"
    monkeypatch.setattr(f"{module}.LID_176_URL", f"{address}/lid.176.bin")
    monkeypatch.setattr(f"{module}.LID_176_SHA256", sha256(content).hexdigest())
    assert Detector("fasttext").detect(SAMPLES["fr"]) == "fr"
    assert Detector("fasttext").detect(SAMPLES["es"]) == "es"
    assert len(requests) == 1


@pytest.mark.parametrize("size", [0, 3, 50, 1000, 400_000, 900_000, -1])
def test_a_file_that_was_cut_short_is_refused(lid_176, tmp_path, size):
    (tmp_path / "cut.ftz").write_bytes(lid_176.read_bytes()[:size])
    with pytest.raises(ModelError, match=r"cut short|not a fastText model"):
        Detector("fasttext", model=tmp_path / "cut.ftz")


@pytest.mark.parametrize(
    "name",
    [
        "José",
        "王芳",
        pytest.param(
            "Jos\udce9", marks=pytest.mark.skipif(sys.platform != "linux", reason="not UTF-8")
        ),
    ],
    ids=["western", "chinese", "latin-1 bytes"],
)
def test_a_model_under_a_name_outside_ascii(lid_176, tmp_path, name):
    (tmp_path / name).mkdir()
    model = shutil.copy(lid_176, tmp_path / name)
    assert Detector("fasttext", model=model).detect(SAMPLES["de"]) == "de"
