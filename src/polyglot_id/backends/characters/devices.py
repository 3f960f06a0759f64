"""Where a network runs, and in what precision."""

from __future__ import annotations

import torch

from polyglot_id.errors import BackendError


def pick_device(name: str) -> torch.device:
    """`auto` is CUDA, then MPS, then the CPU. A device that is named must be there."""
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [kind for kind, count in counts.items() if count]
    kind, _, index = str(name).lower().partition(":")
    if name == "auto":
        return torch.device(present[0])
    if not (kind in present and index in ("", *map(str, range(counts[kind])))):
        raise ValueError(
            f"PyTorch finds no device {name!r} here. Choose from: auto, {', '.join(present)}."
        )
    return torch.device(kind, int(index)) if index else torch.device(kind)


def precision(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "cpu" else torch.float16


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA has a class for it. MPS and the CPU raise a plain RuntimeError."""
    return isinstance(error, torch.OutOfMemoryError) or any(
        words in str(error) for words in ("out of memory", "can't allocate memory")
    )


def no_memory(device: torch.device) -> BackendError:
    return BackendError(f"{device} has no memory even for one text. Free some, or change device.")
