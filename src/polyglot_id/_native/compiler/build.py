"""Compile the kernels: `python build.py FOLDER PLATFORM... [--this-cpu] [--checked]`.

It runs as a script in a process of its own, since it sets Numba's options for the whole process.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import get_type_hints

PACKAGE = Path(__file__).resolve().parents[2]


def kernel_code() -> tuple[str, list[str]]:
    """The LLVM code of every module in a folder called `kernel`, and the kernels' names."""
    import llvmlite.binding as llvm

    from polyglot_id._native.compiler.entries import compile_entry
    from polyglot_id._native.compiler.language import COMPILED_ONCE, KERNELS
    from polyglot_id._native.compiler.lowering import HIDDEN
    from polyglot_id._native.memory import Scratch, dtype_of, is_record
    from polyglot_id._native.platforms import KERNEL_FILES

    for path in sorted(PACKAGE.glob(KERNEL_FILES)):
        import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    kinds = {kind for function, _ in KERNELS.values() for kind in get_type_hints(function).values()}
    scratches = [kind for kind in kinds if is_record(kind) and issubclass(kind, Scratch)]
    scratch_size = max(dtype_of(kind).itemsize for kind in scratches)
    whole = llvm.parse_assembly("")
    for name, (function, holds_gil) in KERNELS.items():
        entry = compile_entry(function, holds_gil, scratch_size)
        module = llvm.parse_assembly(entry.inspect_llvm().replace(HIDDEN, ""))
        module.get_function(entry.native_name).name = name
        whole.link_in(module)

    # Numba's names hold each function's own, after its length.
    shared = re.compile("|".join(f"{len(name)}{name}B" for name in COMPILED_ONCE))

    def mark(header: re.Match[str]) -> str:
        return (
            f"{header[1]} {'noinline' if shared.search(header[1]) else 'alwaysinline'} nounwind {{"
        )

    return re.sub(r"^(define .*\))[^)]*\{$", mark, str(whole), flags=re.M), list(KERNELS)


def main(folder: Path, platform_names: list[str], this_cpu: bool) -> None:
    from polyglot_id._native.compiler.linking import write_cpu_test, write_library
    from polyglot_id._native.platforms import Platform

    platforms = list(map(Platform.parse, platform_names))
    folder.mkdir(parents=True, exist_ok=True)
    code, names = kernel_code()
    for platform in platforms:
        if len(platform.levels) > 1:
            write_cpu_test(platform, folder)
        for level in [platform.best_level(folder)] if this_cpu else platform.levels:
            write_library(code, [*names, "runtime"], platform, level, folder)
    if this_cpu:
        files = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
        read = [Path(file) for file in files if Path(file).is_relative_to(PACKAGE)]
        print(json.dumps([path.relative_to(PACKAGE).as_posix() for path in read]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("platforms", nargs="+", help="such as linux-x86_64, macos-arm64, win-amd64")
    parser.add_argument("--this-cpu", action="store_true", help="one level; list the modules read")
    parser.add_argument("--checked", action="store_true", help="check the bounds of every access")
    options = parser.parse_args()
    os.environ["POLYGLOT_ID_CHECKED"] = str(int(options.checked))  # never by inheritance
    # Numba writes portable code and leaves it as it is. `linking.py` optimises it for each target.
    for variable in [name for name in os.environ if name.startswith("NUMBA_")]:
        del os.environ[variable]
    os.environ.update(NUMBA_OPT="0", NUMBA_CPU_NAME="generic", NUMBA_LOOP_VECTORIZE="0")
    # The package's own `__init__` would load the library that is being built.
    sys.modules["polyglot_id"] = package = ModuleType("polyglot_id")
    package.__path__ = [str(PACKAGE)]
    main(options.folder.resolve(), options.platforms, options.this_cpu)
