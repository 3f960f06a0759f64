"""The platforms that the library is built for, and its files on each."""

from __future__ import annotations

import sysconfig
from typing import NamedTuple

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
        system = {"mac": "macos", "win": "windows"}.get(
            name[:3], "linux" if "linux" in name else ""
        )
        if system and name.endswith(("x86_64", "amd64")):
            return cls(system, "x86_64")
        if system and name.endswith(("aarch64", "arm64")):
            return cls(system, "aarch64")
        raise ImportError(
            f"polyglot_id runs on 64-bit x86 and ARM, under Linux, macOS or Windows. This is {name}."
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


def platform_name() -> str:
    """This interpreter's platform. A universal one on macOS runs as one processor or the other."""
    name = sysconfig.get_platform()
    if name.endswith("universal2"):
        import platform

        return name.replace("universal2", platform.machine())
    return name
