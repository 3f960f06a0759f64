"""What an output folder remembers of each job, in its hidden state folder.

Folders outlive releases: a key that is added here must be optional when it is read.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from polyglot_id.labelling.settings import Summary
from polyglot_id.labelling.staging import Staging

STATE_FOLDER = ".polyglot-id"


class Receipt(NamedTuple):
    path: Path
    signature: str
    outputs: dict[Path, int | None]
    """With their sizes, where those are known."""
    summary: Summary | None = None
    """None while the outputs are being moved into place."""
    source: str | None = None
    """The input's absolute path."""

    @classmethod
    def read(cls, path: Path) -> Receipt | None:
        """None if it is missing or damaged."""
        try:
            stored = json.loads(path.read_bytes())
            if summary := stored["summary"]:
                summary = Summary(**summary | {"languages": Counter(summary["languages"])})
            names, sizes = stored["outputs"], stored.get("sizes", {})
            outputs = {path.parents[1] / name: sizes.get(name) for name in names}
            return cls(path, stored["signature"], outputs, summary, stored.get("source"))
        except (FileNotFoundError, AttributeError, KeyError, TypeError, ValueError):
            return None

    def write(self) -> None:
        folder = self.path.parents[1]
        sizes = {path.relative_to(folder).as_posix(): size for path, size in self.outputs.items()}
        stored = {
            "signature": self.signature,
            "outputs": list(sizes),
            "sizes": sizes,
            "summary": self.summary and vars(self.summary),
            "source": self.source,
        }
        with Staging(self.path.parent, self.path.stem) as staging:
            staging.open(self.path).write(json.dumps(stored).encode())
            staging.commit()

    def is_lost(self, output: Path) -> bool:
        """Whether `output` was deleted or emptied, so that making it again harms nothing."""
        size = self.outputs[output]
        had_bytes = bool(self.summary and self.summary.written) if size is None else size > 0
        return not output.is_file() or (had_bytes and not output.stat().st_size)

    def is_changed(self, output: Path) -> bool:
        """Whether `output` was cut short or edited. Nothing tells which."""
        size = self.outputs[output]
        return size is not None and not self.is_lost(output) and output.stat().st_size != size


def read_receipts(folder: Path, except_keys: Collection[str] = ()) -> Iterator[Receipt]:
    paths = (folder / STATE_FOLDER).glob(".*.json")
    return filter(None, (Receipt.read(path) for path in paths if path.stem not in except_keys))
