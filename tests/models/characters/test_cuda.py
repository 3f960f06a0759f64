"""Detection and training on a real GPU."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
import torch

from polyglot_id import Detector
from polyglot_id.errors import BackendError
from polyglot_id.testing import SAMPLES, BackendContract

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
each_network = pytest.mark.parametrize("backend", ["charcnn", "bilstm"])
TEXTS = [(f"{text} " * 9)[:end] for text in SAMPLES.values() for end in range(12, 400, 3)]
HALF_PRECISION = 0.01


@contextmanager
def spare_memory(megabytes):
    """Yields a function that counts how often memory has run out."""
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + megabytes * 1e6
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    before = torch.cuda.memory_stats()["num_ooms"]
    try:
        yield lambda: torch.cuda.memory_stats()["num_ooms"] - before
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def assert_alike(found, expected):
    np.testing.assert_allclose(found.confidences, expected.confidences, atol=HALF_PRECISION)
    decided = expected.confidences > 0.5 + HALF_PRECISION
    assert (found.indices == expected.indices)[decided].all()


class TestCharCNN(BackendContract):
    backend = "charcnn"
    options = {"device": "cuda"}  # noqa: RUF012
    tolerance = HALF_PRECISION


class TestBiLSTM(TestCharCNN):
    backend = "bilstm"


@each_network
def test_it_agrees_with_the_cpu(backend):
    expected = Detector(backend, device="cpu").detect_batch(TEXTS)
    assert_alike(Detector(backend).detect_batch(TEXTS), expected)


@each_network
def test_threads_keep_batches_apart(backend):
    texts = TEXTS * 100
    found = Detector(backend, threads=6).detect_batch(texts)
    assert found == Detector(backend).detect_batch(texts)


@each_network
def test_detection_shrinks_to_the_memory_there_is(backend):
    detector, texts = Detector(backend), TEXTS * 30
    expected = detector.detect_batch(texts)
    with spare_memory(400) as shortages:
        assert_alike(detector.detect_batch(texts), expected)
        assert shortages()


def test_a_full_gpu_is_a_clear_error():
    detector = Detector("bilstm")
    with spare_memory(0):
        hoard = []
        for size in 1 << 20, 512:
            with pytest.raises(torch.OutOfMemoryError):
                while True:
                    hoard.append(torch.empty(size, dtype=torch.uint8, device="cuda"))
        with pytest.raises(BackendError, match="no memory"):
            detector.detect(SAMPLES["de"])
        with pytest.raises(BackendError, match="no memory"):
            Detector("charcnn")
    assert detector.detect(SAMPLES["de"]) == "de"


@each_network
@pytest.mark.parametrize(("first", "then"), [("auto", "auto"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_resumes_on_any_device_and_loads_on_the_cpu(
    train_tiny, interrupt, tmp_path, backend, first, then
):
    steps = interrupt(10)
    with pytest.raises(KeyboardInterrupt):
        train_tiny(backend, tmp_path, device=first, max_gradient_norm=1)
    run = train_tiny(backend, tmp_path, device=then, max_gradient_norm=1)
    assert len(steps) == 6 * 4 + 1
    assert run.scores.accuracy > 0.9
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert report["device"] == ("cpu" if then == "cpu" else "cuda")
    assert Detector(backend, model=tmp_path, device="cpu").detect("schön über der straße") == "de"


@each_network
def test_training_shrinks_to_the_memory_there_is(train_tiny, pairs, tmp_path, backend):
    data = [(f"{text} {number} {text}", code) for text, code in pairs for number in range(30)]
    large = {"batch_size": 4096, "embedding_size": 512, "learning_rate": 0.01, "epochs": 10}
    with spare_memory(400) as shortages:
        assert train_tiny(backend, tmp_path, data, device="cuda", **large).scores.accuracy > 0.9
        assert shortages()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_training_leaves_the_callers_random_numbers_alone(train_tiny, tmp_path, device):
    before = torch.get_rng_state(), torch.cuda.get_rng_state()
    train_tiny("charcnn", tmp_path, device=device)
    assert torch.equal(before[0], torch.get_rng_state())
    assert torch.equal(before[1], torch.cuda.get_rng_state())
