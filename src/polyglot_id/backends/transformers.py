"""Any text-classification model that Hugging Face's transformers has the architecture of."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file

from polyglot_id import weights
from polyglot_id._core.devices import pick_device, within_memory
from polyglot_id._text.batch import excerpt
from polyglot_id.backend import Guess
from polyglot_id.errors import ModelError, whole_number
from polyglot_id.languages import find_tag

DEFAULT_MODEL = "papluca/xlm-roberta-base-language-detection"
DEFAULT_REVISION = "9865598389ca9d95637462f743f683b51d75b87b"

_MOST_TOKENS = 512
# A batch ends at a text this much longer than its first, for padding costs as much as text.
_MOST_PADDING = 1.25
# transformers changes process-wide state while it loads a model.
_loading = threading.Lock()


class Transformers:
    """A classifier whose labels are languages, with its weights in safetensors.

    Args:
        model: A folder or a Hub repository. By default, an XLM-RoBERTa for 20 languages.
        revision: The repository's branch, tag or commit.
        labels: The language of each class, in order, if the model's config doesn't name them.
        device: `auto` picks CUDA, then MPS, then the CPU.
        batch_size: The most texts in one pass. It is halved while memory runs out.
    """

    def __init__(
        self,
        model: weights.ModelSource | None = None,
        revision: str | None = None,
        labels: Sequence[str] | None = None,
        device: str = "auto",
        batch_size: int = 64,
    ) -> None:
        self._batch_size = whole_number("batch_size", batch_size)
        if model is None:
            model, revision = DEFAULT_MODEL, revision or DEFAULT_REVISION
        self._device = pick_device(device)
        folder = weights.find_folder(model, revision, required=["config.json"])
        with _loading:
            try:
                self._tokenizer, network = _load(folder)
            except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
                raise ModelError(
                    f"{model} can't be loaded as a text classifier: {error}"
                ) from error
        self._network = within_memory(lambda _: network.to(self._device).eval(), 1, self._device)
        self._tokenizing = threading.Lock()
        positions = getattr(network.config, "max_position_embeddings", _MOST_TOKENS + 2)
        # RoBERTa keeps two of its positions for padding.
        self._most_tokens = min(self._tokenizer.model_max_length, positions - 2, _MOST_TOKENS)
        self.languages = _languages(network.config, labels)

    def rank(self, texts: list[str]) -> list[list[Guess]]:
        classify = partial(self._classify, self._encode(texts))
        probabilities = within_memory(classify, min(self._batch_size, len(texts)), self._device)
        return [list(zip(self.languages, row, strict=True)) for row in probabilities.tolist()]

    @torch.inference_mode()
    def _classify(self, encoded: list[list[int]], batch_size: int) -> torch.Tensor:
        probabilities = torch.empty(len(encoded), len(self.languages), dtype=torch.float64)
        for rows in _batches(list(map(len, encoded)), batch_size):
            inputs = {"input_ids": [encoded[row] for row in rows]}
            padded = self._tokenizer.pad(inputs, return_tensors="pt", verbose=False)
            logits = self._network(**padded.to(self._device)).logits
            probabilities[rows] = logits.cpu().double().softmax(dim=1)
        return probabilities

    def _encode(self, texts: list[str]) -> list[list[int]]:
        with self._tokenizing:
            encoded: list[list[int]] = self._tokenizer(texts, verbose=False)["input_ids"]
            for row, (text, ids) in enumerate(zip(texts, encoded, strict=True)):
                if len(ids) > self._most_tokens:  # read parts of all of it, not just its opening
                    parts = excerpt(text, len(text) * self._most_tokens // len(ids))
                    cut = self._tokenizer(parts, truncation=True, max_length=self._most_tokens)
                    encoded[row] = cut["input_ids"]
        return encoded


def _batches(lengths: list[int], size: int) -> Iterator[list[int]]:
    """The rows, in groups of about one length."""
    rows: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if rows and (len(rows) == size or lengths[row] > _MOST_PADDING * lengths[rows[0]]):
            yield rows
            rows = []
        rows.append(row)
    yield rows


def _load(folder: Path) -> tuple[Any, Any]:
    local = {"trust_remote_code": False, "local_files_only": True}
    config = transformers.AutoConfig.from_pretrained(folder, **local)
    config._attn_implementation = None  # a config may name a kernel to fetch and run
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **local)
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    if config.pad_token_id is None:
        config.pad_token_id = tokenizer.pad_token_id
    # Given the folder, transformers would follow its index and config to files that it unpickles.
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise ValueError("it has no model.safetensors, and weights in pickles are never read")
    tensors = {name: tensor for file in files for name, tensor in load_file(file).items()}
    architecture: Any = transformers.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING[type(config)]
    network, report = architecture.from_pretrained(
        None, config=config, state_dict=tensors, dtype=torch.float32, output_loading_info=True
    )
    if report["missing_keys"]:  # transformers would make them up at random
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
    return tokenizer, network


def _languages(config: Any, labels: Sequence[str] | None) -> list[str]:
    own = [str(config.id2label[number]) for number in range(config.num_labels)]
    if labels is None and any(map(find_tag, own)):
        return own
    if labels is None or isinstance(labels, str) or len(labels) != len(own):
        raise ModelError(
            f"The model has {len(own)} classes, starting with {own[0]!r}. "
            "Pass labels=, a list with the language of each one."
        )
    return list(labels)
