"""From the kernels' LLVM code to a library for any platform, with no system compiler."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import llvmlite.binding as llvm

from polyglot_id._native.platforms import CPU_TEST, Platform

# The feature bits of x86-64-v3 and v4, from CPUID's leaves 1, 7 and 0x80000001, and from XGETBV,
# which tells whether the system saves the wide registers.
_CPU_TEST_CODE = """
define i32 @cpu_level() {
  %basic = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 1, i32 0)
  %features = extractvalue {i32, i32, i32, i32} %basic, 2
  %needed = and i32 %features, u0x38D83201
  %has_avx = icmp eq i32 %needed, u0x38D83201
  br i1 %has_avx, label %newer, label %oldest
oldest:
  ret i32 0
newer:
  %seventh = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 7, i32 0)
  %extended = call {i32, i32, i32, i32} asm "cpuid", "={ax},={bx},={cx},={dx},0,2"(i32 u0x80000001, i32 0)
  %state = call {i32, i32} asm sideeffect "xgetbv", "={ax},={dx},{cx}"(i32 0)
  %wide = extractvalue {i32, i32, i32, i32} %seventh, 1
  %others = extractvalue {i32, i32, i32, i32} %extended, 2
  %saved = extractvalue {i32, i32} %state, 0
  %a = call i32 @has(i32 %wide, i32 u0x128)
  %b = call i32 @has(i32 %others, i32 u0x21)
  %c = call i32 @has(i32 %saved, i32 u0x6)
  %d = call i32 @has(i32 %wide, i32 u0xD0030000)
  %e = call i32 @has(i32 %saved, i32 u0xE6)
  %ab = and i32 %a, %b
  %v3 = and i32 %ab, %c
  %de = and i32 %d, %e
  %v4 = and i32 %v3, %de
  %level = add i32 %v3, %v4
  ret i32 %level
}
define internal i32 @has(i32 %bits, i32 %wanted) {
  %found = and i32 %bits, %wanted
  %all = icmp eq i32 %found, %wanted
  %result = zext i1 %all to i32
  ret i32 %result
}
"""  # noqa: E501

llvm.set_option("polyglot_id", "--x86-cmov-converter=false")  # or `select` would be a branch again


def write_cpu_test(platform: Platform, folder: Path) -> None:
    """Zig's Clang compiles this one, since llvmlite reads assembly only for its own processor."""
    flags = ["-target", platform.triple, "-fPIC", "-O2", "-c", "-x", "ir", "-", "-o", "-"]
    compiled = _zig("clang", *flags, given=_CPU_TEST_CODE.encode())
    _link(compiled, ["cpu_level"], platform, folder / platform.file_name(CPU_TEST))


def write_library(
    code: str, exported: Collection[str], platform: Platform, level: str, folder: Path
) -> None:
    """Optimise `code` for one level of processor, and link it."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(platform.triple).create_target_machine(
        cpu=level, opt=3, reloc="pic", codemodel="small"
    )
    # Keep LLVM from calling the C library, for loops that it recognises or to probe the stack.
    code = re.sub(r"^(define .*) \{$", r'\1 "no-builtins" "no-stack-arg-probe" {', code, flags=re.M)
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = platform.triple, str(machine.target_data)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "external" if symbol.name in exported else "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # The kernels use vectors by name, and their loops are too short to gain from unrolling.
    options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    if any(symbol.name.startswith("numba_") for symbol in module.functions):
        raise TypeError("A kernel can raise. Look for a tuple that is indexed or searched.")
    _link(machine.emit_object(module), exported, platform, folder / platform.file_name(level))


def _zig(*arguments: str, given: bytes = b"", folder: str | None = None) -> bytes:
    command = [sys.executable, "-m", "ziglang", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, cwd=folder)
    if done.returncode:
        raise RuntimeError(f"zig {arguments[0]} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def _link(content: bytes, exported: Collection[str], platform: Platform, path: Path) -> None:
    with TemporaryDirectory() as folder:
        compiled = Path(folder) / "kernels.o"
        compiled.write_bytes(content)
        _zig(*_link_command(compiled, exported, platform, path), folder=folder)


def _link_command(
    compiled: Path, exported: Collection[str], platform: Platform, path: Path
) -> list[str]:
    """Zig's wheel carries a linker for each system."""
    if platform.system == "linux":
        flags = ["-shared", "-Bsymbolic", "--no-undefined", "-z", "noexecstack", "--strip-debug"]
        return ["ld.lld", *flags, compiled.name, "-o", str(path)]
    if platform.system == "windows":
        flags = ["/dll", "/noentry", "/nodefaultlib", "/noimplib", "/lldmingw", "/Brepro"]
        exports = [f"/export:{name}" for name in exported]
        return ["lld-link", *flags, *exports, compiled.name, f"/out:{path}"]
    target = ["-target", f"{platform.processor}-macos.11.0", "-fno-compiler-rt"]
    caches = ["--cache-dir", "cache", "--global-cache-dir", "cache"]
    output = ["-install_name", f"@rpath/{path.name}", f"-femit-bin={path}"]
    return ["build-lib", "-dynamic", *target, *caches, compiled.name, *output]
