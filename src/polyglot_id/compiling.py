"""Make Numba compile the kernels, and load them from its cache, sooner.

These classes only override Numba's steps. If a release renames one, it runs as usual.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

# Division is unchecked. The rewrites serve array expressions, and only slow compiling here.
OPTIONS: dict[str, Any] = {"nopython": True, "error_model": "numpy", "no_rewrites": True}


class _KernelCode(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        """One pass, in place of Numba's three. Unrolling would only slow our short loops."""
        module = self._final_module
        for function in module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
                function.add_function_attribute("alwaysinline")
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        machine = llvm.Target.from_triple(module.triple).create_target_machine()
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)


class _RoutineCode(_KernelCode):
    """Left as it is until a kernel takes it in. Numba would optimise it with every caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class PointerCompiler(Compiler):
    """For code that works on pointers. It leaves out the passes that serve arrays."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelCode(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def register_routine(function: Any) -> None:
    """Let kernels call `function`, as `register_jitable` does, with no machine code of its own."""

    @cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags = cpu_target.options.parse_as_flags(Flags(), OPTIONS | {"no_cfunc_wrapper": True})
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        code = _RoutineCode(cpu_target.target_context.codegen(), function.__qualname__)
        return compile_extra(*contexts, function, arguments, None, flags, {}, code)

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            return compiled(tuple(map(types.unliteral, arguments))).signature

    infer_global(function, types.Function(Typing))

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    lower_builtin(function, types.VarArg(types.Any))(call)


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Compiled code needs none of the compiler's libraries: 0.3 s and 40 MB, with SciPy."""
        rtsys.initialize(context)
        return super().load_overload(signature, context.subtarget(refresh=lambda: None))


def cache_on_disk(compiled: Any, function: Any) -> None:
    with suppress(RuntimeError):  # no folder is writable, so each process compiles
        compiled.enable_caching()
        compiled._cache = _Cache(function)
