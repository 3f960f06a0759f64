"""Make Numba compile the kernels, and load them from its cache, sooner.

This builds on Numba's inner classes, so pyproject.toml allows only the releases that are tested.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import ir
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.core.untyped_passes import IRProcessing
from numba.extending import lower_builtin

# Division is unchecked. The rewrites serve array expressions, and only slow compiling here.
OPTIONS: dict[str, Any] = {"nopython": True, "error_model": "numpy", "no_rewrites": True}

_NEEDLESS_PASSES = frozenset(
    "with_lifting inline_closure_likes make_function_op_code_to_jit_function inline_inlinables "
    "find_literally literal_unroll reconstruct_ssa strip_phis LiteralPropagation "
    "inline_overloads annotate_types".split()
)


class _KernelCode(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        """One pass, in place of Numba's three. Unrolling would only slow our short loops."""
        module = self._final_module
        for function in module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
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


@register_pass(mutates_CFG=False, analysis_only=False)
class _PlainIntegers(FunctionPass):
    """Numba gives each constant a type of its own, and works out every operation anew for it."""

    _name = "polyglot_id_plain_integers"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                source = assignment.value
                if isinstance(source, ir.Global | ir.Const) and type(source.value) is int:
                    assignment.value = ir.Const(source.value, source.loc, use_literal_type=False)
        return True


class _PlainCompiler(Compiler):
    """For plain Python: no closures, comprehensions or `with`."""

    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [p for p in pipeline.passes if p[0].name() not in _NEEDLESS_PASSES]
            pipeline.add_pass_after(_PlainIntegers, IRProcessing)
            pipeline.finalize()
        return pipelines


class PointerCompiler(_PlainCompiler):
    """For code that works on pointers. It leaves out the optimisations that serve arrays."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelCode(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    # CPython keeps frames in 16 kB chunks, and Numba's deep recursion can map and unmap one at
    # each call, for 2 s in all. A frame this large gets a chunk with room for the rest.
    compile_extra.__code__ = compile_extra.__code__.replace(co_stacksize=70_000)


def register_routine(function: Any) -> None:
    """Let kernels call `function`, as `register_jitable` does, with no machine code of its own."""

    @cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags = cpu_target.options.parse_as_flags(Flags(), OPTIONS | {"no_cfunc_wrapper": True})
        flags.no_compile = flags.no_cpython_wrapper = flags.forceinline = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        code = _RoutineCode(cpu_target.target_context.codegen(), function.__qualname__)
        return compile_extra(*contexts, function, arguments, None, flags, {}, code, _PlainCompiler)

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
        """Compiled code needs none of the compiler's libraries: 0.3 s and 30 MB, with SciPy."""
        rtsys.initialize(context)
        return super().load_overload(signature, context.subtarget(refresh=lambda: None))


def cache_on_disk(compiled: Any, function: Any) -> None:
    with suppress(RuntimeError):  # no folder is writable, so each process compiles
        compiled.enable_caching()
        compiled._cache = _Cache(function)
