"""Where a network runs, in what precision, and how much of its work fits there at once."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import TypeVar

import torch

from polyglot_id.errors import BackendError

NETWORKS_ON_MPS = (2, 10)
"""The first PyTorch whose MPS has all that our networks use. `embedding_bag` came last."""

_Result = TypeVar("_Result")
# Only PyTorch's CUDA allocator has an error class. The CPU, MPS, cuBLAS and cuDNN have words.
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "_ALLOC_FAILED", "_ALLOCATION_FAILED")
_FORKED = (
    "CUDA does not work in a forked process. "
    "To use the GPU in workers, start them with multiprocessing.get_context('spawn')."
)

if hasattr(os, "register_at_fork"):
    # PyTorch's threads don't survive a fork: a child that used them would wait for ever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def pick_device(name: str, *, mps_since: tuple[int, int] = (0, 0)) -> torch.device:
    """`auto` is CUDA, then MPS, then the CPU. A device that is named must be there.

    MPS counts only from the PyTorch version `mps_since`.
    """
    kind, _, index = str(name).lower().partition(":")
    if (kind, index) == ("cpu", ""):  # even counting GPUs spoils CUDA for forked processes
        return torch.device(kind)
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if counts["mps"] and torch.__version__ < mps_since:  # type: ignore[operator]
        if kind == "mps":
            raise ValueError(
                f"This model needs PyTorch {mps_since[0]}.{mps_since[1]} or later on MPS, not "
                f"{torch.__version__}. Upgrade torch, or choose the device 'cpu'."
            )
        counts["mps"] = 0
    present = [kind for kind, count in counts.items() if count]
    is_auto = (kind, index) == ("auto", "")
    kind = present[0] if is_auto else kind
    if not (kind in present and index in ("", *map(str, range(counts[kind])))):
        raise ValueError(
            f"PyTorch finds no device {name!r} here. Choose from: auto, {', '.join(present)}."
        )
    if kind != "cuda":
        return torch.device(kind)
    if not torch.cuda._is_in_bad_fork():
        # Each thread has a current GPU of its own, so a bare `cuda` would mean several.
        return torch.device(kind, int(index or torch.cuda.current_device()))
    if not is_auto:
        raise BackendError(_FORKED)
    warnings.warn(f"Running on the CPU. {_FORKED}", stacklevel=2)
    return torch.device("cpu")


def precision(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "cpu" else torch.float16


def within_memory(work: Callable[[int], _Result], size: int, device: torch.device) -> _Result:
    """`work(size)`, with `size` halved for as long as `device` runs out of memory."""
    while True:
        try:
            return work(size)
        except RuntimeError as error:
            is_said = any(words in str(error) for words in _OUT_OF_MEMORY)
            if not (is_said or isinstance(error, torch.OutOfMemoryError)):
                raise
            if size <= 1:
                raise BackendError(
                    f"{device} has no memory even for one text. Free some, or change device."
                ) from error
        size //= 2
