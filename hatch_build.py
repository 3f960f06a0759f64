"""Hatchling's hooks: compile the kernels into each wheel, and write the page that PyPI shows."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

_NATIVE = Path(__file__).parent / "src" / "polyglot_id" / "_native"
# By its path, since importing the package would need all its dependencies.
_Platform = run_path(str(_NATIVE / "platforms.py"))["Platform"]
_RELATIVE_LINK = re.compile(r"(!?)\[([^][]*)\]\((?!\w+:|#)([^()\s]+)\)")


def target_platforms() -> list[str]:
    """This Python's platform, unless cibuildwheel's variables ask for a cross build."""
    name = os.environ.get("_PYTHON_HOST_PLATFORM") or sysconfig.get_platform()
    if name.startswith("win") and (suffix := os.environ.get("SETUPTOOLS_EXT_SUFFIX")):
        return [suffix.removesuffix(".pyd").rpartition("-")[2]]
    if name.startswith("macos"):
        flags, own = os.environ.get("ARCHFLAGS", "").split(), name.rpartition("-")[2]
        both = ["arm64", "x86_64"]
        asked = [processor for processor in both if processor in flags]
        return [f"macos-{each}" for each in asked or (both if own == "universal2" else [own])]
    return [name]


def platform_tag(names: list[str]) -> str:
    """The library links to nothing, so on Linux it fits any C library and needs no repair."""
    system, processor = _Platform.parse(names[0])
    is_arm = processor == "aarch64"
    if system == "windows":
        return "win_arm64" if is_arm else "win_amd64"
    if system == "macos":
        return f"macosx_11_0_{'universal2' if names[1:] else 'arm64' if is_arm else processor}"
    libraries = ("manylinux2014", "manylinux_2_17", "musllinux_1_1")
    return ".".join(f"{library}_{processor}" for library in libraries)


class KernelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        if version == "editable":  # a checkout builds its own library, when it first needs it
            return
        platforms = target_platforms()
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag(platforms)}")
        script = _NATIVE / "compiler" / "build.py"
        subprocess.run([sys.executable, "-P", script, self._folder.name, *platforms], check=True)
        build_data["force_include"][self._folder.name] = "polyglot_id/_native/built"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()


class LinksHook(MetadataHookInterface):
    """PyPI can't follow the README's relative links, so they are made absolute, or else left out.

    The Wheels workflow sets the two variables. GitHub's own would also be set when another project
    installs this one from source, and would name that project.
    """

    def update(self, metadata: dict[str, Any]) -> None:
        repository = os.environ.get("POLYGLOT_ID_REPOSITORY")
        commit = os.environ.get("POLYGLOT_ID_COMMIT", "HEAD")

        def relinked(link: re.Match[str]) -> str:
            mark, text, path = link.groups()
            if repository:
                return f"{mark}[{text}]({repository}/{'raw' if mark else 'blob'}/{commit}/{path})"
            file = path.partition("#")[0]
            return "" if mark else text if text == file else f"{text} (`{file}`)"

        readme = _RELATIVE_LINK.sub(relinked, Path(self.root, "README.md").read_text("utf-8"))
        metadata["readme"] = {"content-type": "text/markdown", "text": readme}
        if repository:
            metadata["urls"] = {
                "Source": repository,
                "Documentation": f"{repository}/blob/{commit}/docs/index.md",
                "Changelog": f"{repository}/blob/{commit}/CHANGELOG.md",
            }
