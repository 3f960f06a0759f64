"""Tell which language a text is in.

>>> detect("Bonjour tout le monde") == "fr"
True
"""

from polyglot_id._core.registry import list_backends, register_backend
from polyglot_id.detector import Detector, detect, detect_batch, detect_spans
from polyglot_id.errors import (
    BackendError,
    DataError,
    MissingExtraError,
    ModelError,
    PolyglotError,
    UnknownNameError,
)
from polyglot_id.results import Detection, Detections, Span, Spans

__version__ = "0.3.0"

__all__ = [
    "BackendError",
    "DataError",
    "Detection",
    "Detections",
    "Detector",
    "MissingExtraError",
    "ModelError",
    "PolyglotError",
    "Span",
    "Spans",
    "UnknownNameError",
    "detect",
    "detect_batch",
    "detect_spans",
    "list_backends",
    "register_backend",
]
