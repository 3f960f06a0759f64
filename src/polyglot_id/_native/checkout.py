"""In a checkout, build the library whenever the code that it is made of has changed.

A wheel leaves this module out, and carries its library in `built/`.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from polyglot_id._native.platforms import KERNEL_FILES, Platform, platform_name

_PACKAGE = Path(__file__).resolve().parents[1]
_BUILDS = _PACKAGE.parents[1] / "build" / "kernels"
# Besides the modules that a build imports. The numbers of the scripts come from that table.
_INPUTS = (KERNEL_FILES, "data/characters.safetensors")
_LISTING = "digests.json"
_KEPT_BUILDS = 4  # so that undoing an edit, or going back to a branch, compiles nothing


def fresh_library(checked: bool) -> Path:
    """The folder of a library that was built from today's source."""
    builds = _BUILDS / f"{platform_name()}{'-checked' * checked}"
    if not (folder := _find(builds)):
        from filelock import FileLock

        builds.mkdir(parents=True, exist_ok=True)
        with FileLock(builds.with_name(f"{builds.name}.lock")):
            while not (folder := _find(builds)):  # again if the source was edited meanwhile
                _build(builds, checked)
    return folder


def _digests(folder: Path, *patterns: str) -> dict[str, str]:
    paths = {path for pattern in patterns for path in folder.glob(pattern)}
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
    }


def _find(builds: Path) -> Path | None:
    """A build of the same source, with no kernel added since, that is whole and fits this CPU."""
    platform = Platform.parse(platform_name())
    for listing in builds.glob(f"*/{_LISTING}"):
        with suppress(OSError, ValueError):
            folder, (sources, libraries) = listing.parent, json.loads(listing.read_bytes())
            if (
                sources == _digests(_PACKAGE, *_INPUTS, *sources)
                and libraries == _digests(folder, *libraries)
                and platform.file_name(platform.best_level(folder)) in libraries
            ):
                return folder
    return None


def _build(builds: Path, checked: bool) -> None:
    newest_first = sorted(builds.iterdir(), key=os.path.getmtime, reverse=True)
    for old in newest_first[_KEPT_BUILDS - 1 :]:
        shutil.rmtree(old, ignore_errors=True)  # Windows keeps those that are in use
    folder = builds / os.urandom(8).hex()
    # Taken first, so that a file which is edited or added meanwhile makes this build stale.
    inputs, modules = _digests(_PACKAGE, *_INPUTS), _digests(_PACKAGE, "**/[!.]*.py")
    sources = {name: modules.get(name) for name in _compile(folder, checked)} | inputs
    (folder / _LISTING).write_text(json.dumps([sources, _digests(folder, "*")]))


def _compile(folder: Path, checked: bool) -> list[str]:
    """Write the library, and return the names of the modules that it was made from."""
    if sys.stderr and sys.stderr.isatty():
        print("polyglot_id: compiling the kernels. This takes a minute or two.", file=sys.stderr)
    script = _PACKAGE / "_native" / "compiler" / "build.py"
    arguments = [str(folder), platform_name(), "--this-cpu", *["--checked"] * checked]
    done = subprocess.run(
        [sys.executable, "-P", script, *arguments], capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        shutil.rmtree(folder, ignore_errors=True)
        # Numba repeats a typing error for each caller, after the cause.
        cause = done.stderr.partition("During: Pass nopython")[0].splitlines()[-40:]
        raise ImportError(
            "\n".join(cause)
            + "\nThe kernels did not compile. A checkout needs the `compiler` extra: "
            'pip install --editable ".[compiler]"'
        )
    names: list[str] = json.loads(done.stdout.splitlines()[-1])
    return names
