"""In a checkout, build the library whenever the code that it is made of has changed."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from polyglot_id._native.platforms import platform_name

_PACKAGE = Path(__file__).resolve().parents[1]
_BUILDS = _PACKAGE.parents[1] / "build" / "kernels"
_SOURCES = "sources.json"


def fresh_library(checked: bool) -> Path:
    """The folder of a library that was built from today's source."""
    builds = _BUILDS / f"{platform_name()}{'-checked' * checked}"
    if not (folder := _find(builds)):
        from filelock import FileLock

        builds.mkdir(parents=True, exist_ok=True)
        with FileLock(builds.with_name(f"{builds.name}.lock")):
            while not (folder := _find(builds)):  # again if the source was edited meanwhile
                _build(builds)
    return folder


def _digest(name: str) -> str:
    return hashlib.sha256((_PACKAGE / name).read_bytes()).hexdigest()


def _find(builds: Path) -> Path | None:
    for listing in builds.glob(f"*/{_SOURCES}"):
        with suppress(OSError, ValueError):
            sources = json.loads(listing.read_text())
            if all(_digest(name) == digest for name, digest in sources.items()):
                return listing.parent
    return None


def _build(builds: Path) -> None:
    for stale in builds.iterdir():
        shutil.rmtree(stale, ignore_errors=True)  # Windows keeps those that are in use
    folder = Path(tempfile.mkdtemp(dir=builds))
    names = (path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py"))
    digests = {name: _digest(name) for name in names}
    script = _PACKAGE / "_native" / "compiler" / "build.py"
    command = [sys.executable, "-P", str(script), str(folder), platform_name(), "--this-cpu"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise ImportError(
            f"{done.stderr}\nThe kernels did not compile. A checkout needs the `compiler` extra: "
            'pip install --editable ".[compiler]"'
        )
    sources = {name: digests[name] for name in json.loads(done.stdout)}
    (folder / _SOURCES).write_text(json.dumps(sources))
