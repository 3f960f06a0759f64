"""The choice of device, and what a GPU needs, as far as the CPU can show it."""

import os
import threading

import numpy as np
import pytest
import torch
from torch.torch_version import TorchVersion

from polyglot_id import Detector
from polyglot_id._core import devices
from polyglot_id._text.batch import BATCH_ROWS
from polyglot_id.errors import BackendError
from polyglot_id.models.characters.charcnn import CharCNN
from polyglot_id.testing import SAMPLES

FORKED_WORKER = """
import multiprocessing
from polyglot_id import Detector

detector, texts = Detector("charcnn"), ["Wo ist der nächste Bahnhof?"] * 200
detector.detect_batch(texts)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(detector.detect_batch, [texts]).get(60)[0])
"""


@pytest.fixture
def pretend(monkeypatch):
    def machine(cuda, mps=False, forked=False):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
        monkeypatch.setattr(torch.cuda, "current_device", lambda: cuda - 1)
        monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: forked)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    return machine


@pytest.mark.parametrize(
    ("cuda", "mps", "picked"), [(2, True, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_auto_picks_cuda_then_mps_then_the_cpu(pretend, cuda, mps, picked):
    pretend(cuda, mps)
    assert devices.pick_device("auto").type == picked
    with pytest.raises(ValueError, match=f"Choose from: auto, {picked}"):
        devices.pick_device("cuda:2")


@pytest.mark.parametrize("backend", ["charcnn", "bilstm"])
def test_a_mac_with_an_old_pytorch_uses_its_cpu(
    pretend, monkeypatch, train_tiny, tmp_path, backend
):
    pretend(cuda=0, mps=True)
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.9.1"))
    assert Detector(backend).detect(SAMPLES["de"]) == "de"
    with pytest.raises(ValueError, match=r"PyTorch 2\.10 or later on MPS, not 2\.9\.1"):
        Detector(backend, device="mps")
    assert train_tiny(backend, tmp_path, device="auto", epochs=1).fit.device == "cpu"
    assert devices.pick_device("auto").type == "mps"  # other people's models may run there

    monkeypatch.setattr(torch, "__version__", TorchVersion("2.10.0"))
    assert devices.pick_device("auto", mps_since=devices.NETWORKS_ON_MPS).type == "mps"


def test_the_current_gpu_is_pinned_so_that_every_thread_uses_it(pretend):
    pretend(cuda=2)
    picked = [str(devices.pick_device(name)) for name in ("AUTO", "cuda", "cuda:0")]
    assert picked == ["cuda:1", "cuda:1", "cuda:0"]


def test_a_forked_process_does_without_cuda(pretend):
    pretend(cuda=1, forked=True)
    with pytest.warns(UserWarning, match="spawn"):
        assert devices.pick_device("auto").type == "cpu"
    with pytest.raises(BackendError, match="spawn"):
        devices.pick_device("cuda")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_answers_after_its_parent_used_threads(python):
    assert python(FORKED_WORKER, env=os.environ | {"OMP_NUM_THREADS": "2"}) == "de"


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("MPS backend out of memory"),
    ],
)
def test_the_batch_shrinks_while_memory_is_short(trained, pairs, error):
    backend = CharCNN(trained("charcnn").model, device="cpu")
    runs = backend.model.alphabet.encode([text for text, _ in pairs])
    expected, forward, sizes = backend.probabilities(runs), backend._forward, []

    def small_memory(ids, lengths):
        if ids.numel() > room:
            raise error
        sizes.append(ids.numel())
        return forward(ids, lengths)

    backend._forward, room = small_memory, 300
    np.testing.assert_allclose(backend.probabilities(runs), expected, atol=1e-5)
    room = 0
    with pytest.raises(BackendError, match="no memory"):
        backend.probabilities(runs)
    room = 10**9
    backend.probabilities(runs)
    assert max(sizes) > backend.cpu_batch_characters / 2


def test_a_gpu_is_fed_large_batches_from_several_threads(trained, pairs, monkeypatch):
    texts = [text for text, _ in pairs] * 100
    expected = Detector("charcnn", model=trained("charcnn").model, device="cpu").detect_batch(texts)
    calls, probabilities, bind = [], CharCNN.probabilities, CharCNN.bind

    def noted(backend, runs):
        calls.append((len(runs.lengths), threading.current_thread()))
        return probabilities(backend, runs)

    def bind_as_gpu(backend, *arguments):
        backend.on_gpu = True
        return bind(backend, *arguments)

    monkeypatch.setattr(CharCNN, "probabilities", noted)
    monkeypatch.setattr(CharCNN, "bind", bind_as_gpu)
    found = Detector("charcnn", model=trained("charcnn").model, device="cpu").detect_batch(texts)
    assert found.languages == expected.languages
    sizes, threads = zip(*calls, strict=True)
    assert max(sizes) > BATCH_ROWS and len(set(threads)) > 1


def test_the_folded_table_works_in_half_precision(monkeypatch):
    texts = [*SAMPLES.values(), "oui"]
    full = Detector("charcnn", device="cpu").detect_batch(texts)
    monkeypatch.setattr(devices, "precision", lambda device: torch.float16)
    half = Detector("charcnn", device="cpu").detect_batch(texts)
    assert half.languages == full.languages
    np.testing.assert_allclose(half.confidences, full.confidences, atol=0.01)
