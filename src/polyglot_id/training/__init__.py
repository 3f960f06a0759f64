"""Train our four models on your own text, and share them. Importing this loads no extra."""

from polyglot_id.training.extension import Extension
from polyglot_id.training.hub import push
from polyglot_id.training.report import TrainingRun
from polyglot_id.training.run import BACKENDS, train

__all__ = ["BACKENDS", "Extension", "TrainingRun", "push", "train"]
