"""The platforms that the library is built for, and its files on each."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path
from typing import NamedTuple

KERNEL_FILES = "**/kernel/**/[!_.]*.py"

CPU_TEST = "cpu"
"""On x86-64, a tiny library that tells which of the levels the processor can run."""

_LEVELS = {"x86_64": ("x86-64", "x86-64-v3", "x86-64-v4"), "aarch64": ("generic",)}
_SYSTEMS = {"linux": "unknown-linux-gnu", "macos": "apple-macosx11.0", "windows": "pc-windows-gnu"}


class Platform(NamedTuple):
    system: str
    processor: str

    @classmethod
    def parse(cls, name: str) -> Platform:
        """From a name as `sysconfig` or a wheel's tag gives it, such as `win-amd64`."""
        system = {"dar": "macos", "mac": "macos", "win": "windows"}.get(
            name[:3], "linux" if "linux" in name else ""
        )
        if system and name.endswith(("x86_64", "amd64")):
            return cls(system, "x86_64")
        if system and name.endswith(("aarch64", "arm64")):
            return cls(system, "aarch64")
        raise ImportError(
            f"polyglot_id runs on 64-bit x86 and ARM, under Linux, macOS or Windows, not {name}."
        )

    @property
    def levels(self) -> tuple[str, ...]:
        """LLVM's names for the generations of processor that get a build, oldest first."""
        return _LEVELS[self.processor]

    @property
    def triple(self) -> str:
        return f"{self.processor}-{_SYSTEMS[self.system]}"

    def file_name(self, level: str) -> str:
        suffix = {"linux": "so", "macos": "dylib", "windows": "dll"}[self.system]
        return f"{self.processor}.{level}.{suffix}"

    def best_level(self, folder: Path) -> str:
        """The newest level that this processor runs, by the test in `folder`."""
        if len(self.levels) == 1:
            return self.levels[0]
        return self.levels[int(self.open(folder, CPU_TEST).cpu_level())]

    def open(self, folder: Path, level: str) -> ctypes.CDLL:
        path = folder / self.file_name(level)
        if self.system == "linux":
            # Its loader crashes on a file that is cut short. The sections' table comes last.
            with path.open("rb") as file:
                header, size = file.read(64), file.seek(0, os.SEEK_END)
            table, count = (
                int.from_bytes(part, "little") for part in (header[40:48], header[60:62])
            )
            if size < table + 64 * count:
                raise OSError(f"{path} is cut short")
        return ctypes.CDLL(str(path))


def platform_name() -> str:
    """What this process runs as, which under emulation is not what the machine is."""
    if sys.platform == "win32":
        import sysconfig

        return sysconfig.get_platform()
    # Elsewhere `sysconfig` says `universal2`, or whatever a cross build's variables tell it.
    return f"{sys.platform}-{os.uname().machine}"
