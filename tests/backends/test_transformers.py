import json
import os
import re
import shutil
from random import Random

import pytest

from polyglot_id import Detector, ModelError
from polyglot_id.testing import SAMPLES, BackendContract

pytest_plugins = ["backend_fixtures"]

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

NAMES = ["English", "deu_Latn", "fr", "es", "ru", "ja"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A one-layer BERT that has learnt the samples."""
    from tokenizers import BertWordPieceTokenizer

    # Listed rather than trained, because the trainer can't be seeded.
    normalized = BertWordPieceTokenizer().normalize(" ".join(SAMPLES.values()))
    words = sorted(set(re.findall(r"\w+", normalized)))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]
    pieces = BertWordPieceTokenizer({word: number for number, word in enumerate(vocabulary)})
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, pad_token="[PAD]", unk_token="[UNK]"
    )
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 256}
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        num_hidden_layers=1,
        num_attention_heads=1,
        initializer_range=0.2,
        id2label=dict(enumerate(NAMES)),
        **sizes,
    )
    torch.manual_seed(0)
    network = transformers.BertForSequenceClassification(config)
    # With no positions and with openings in other languages, it learns to go by most of a text.
    network.bert.embeddings.position_embeddings.requires_grad_(False).weight.zero_()
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    random, samples = Random(0), list(SAMPLES.values())
    for _ in range(100):
        opening = random.choice(samples) * random.randrange(2)
        texts = [opening + (f" {text}" * 4)[random.randrange(60) :] for text in samples]
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        optimizer.zero_grad()
        network(**inputs, labels=torch.arange(len(NAMES))).loss.backward()
        optimizer.step()
    folder = tmp_path_factory.mktemp("bert")
    tokenizer.save_pretrained(folder)
    network.save_pretrained(folder)
    return folder


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "copy")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


class TestSmallModel(BackendContract):
    backend = "transformers"

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def model(cls, tiny):
        cls.options = {"model": tiny}

    def test_batch_size_changes_nothing(self, detector):
        texts = [text[:size] for text in SAMPLES.values() for size in range(20, 80, 7)]
        self._check_same(self.make(batch_size=3).detect_batch(texts), map(detector.detect, texts))


@pytest.mark.skipif(
    not os.environ.get("POLYGLOT_ID_TEST_DOWNLOADS"),
    reason="downloads 1.1 GB: set POLYGLOT_ID_TEST_DOWNLOADS=1",
)
class TestDefaultModel(BackendContract):
    backend = "transformers"

    def test_a_long_text_is_not_judged_by_its_opening(self, detector):
        assert detector.detect(f"{SAMPLES['en']} " * 35 + f"{SAMPLES['de']} " * 150) == "de"


def test_the_batch_shrinks_when_memory_runs_out(tiny, monkeypatch):
    detector, texts = Detector("transformers", model=tiny), list(SAMPLES.values()) * 9
    forward = transformers.BertForSequenceClassification.forward

    def small_memory(self, input_ids, **others):
        if len(input_ids) > 2:
            raise torch.OutOfMemoryError("CUDA")
        return forward(self, input_ids, **others)

    monkeypatch.setattr(transformers.BertForSequenceClassification, "forward", small_memory)
    assert detector.detect_batch(texts).languages == list(SAMPLES) * 9


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_a_gpu_is_used_and_agrees_with_the_cpu(tiny):
    texts = [text[:end] for text in SAMPLES.values() for end in range(9, len(text))]
    on_cpu, on_gpu = (Detector("transformers", model=tiny, device=d) for d in ("cpu", "auto"))
    expected = on_cpu.detect_batch(texts)
    torch.cuda.reset_peak_memory_stats()
    assert on_gpu.detect_batch(texts).confidences == pytest.approx(expected.confidences, abs=1e-3)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated()


def test_a_hub_repository(tiny, hub):
    hub.revisions["v2"] = {path.name: path.read_bytes() for path in tiny.iterdir()}
    detector = Detector("transformers", model="owner/model", revision="v2")
    assert detector.detect(SAMPLES["fr"]) == "fr"


def test_classes_that_are_not_languages_need_labels(copy):
    edit_config(copy, id2label={n: f"LABEL_{n}" for n in range(len(NAMES))}, label2id=None)
    for options in {}, {"labels": ["en"]}:
        with pytest.raises(ModelError, match="labels="):
            Detector("transformers", model=copy, **options)
    assert Detector("transformers", model=copy, labels=NAMES).detect(SAMPLES["de"]) == "de"


def test_pickled_weights_are_refused(copy):
    from safetensors.torch import load_file

    torch.save(load_file(copy / "model.safetensors"), copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="pickles are never read"):
        Detector("transformers", model=copy)


def test_a_models_own_code_is_not_run(copy):
    (copy / "own.py").write_text(f"open({str(copy / 'ran')!r}, 'w').close()")
    edit_config(copy, model_type="own", auto_map={"AutoConfig": "own.Config"})
    with pytest.raises(ModelError, match="custom code"):
        Detector("transformers", model=copy)
    assert not (copy / "ran").exists()


def test_a_config_can_not_choose_a_kernel(copy, hub):
    edit_config(copy, attn_implementation="owner/model")
    assert Detector("transformers", model=copy).detect(SAMPLES["de"]) == "de"


def test_missing_or_damaged_weights_are_refused(copy):
    edit_config(copy, num_hidden_layers=2)
    with pytest.raises(ModelError, match="no weights for"):
        Detector("transformers", model=copy)
    os.truncate(copy / "model.safetensors", 5000)
    with pytest.raises(ModelError, match="can't be loaded"):
        Detector("transformers", model=copy)
