"""Optimises each loop once, with all its kernels in view.

By itself Numba optimises and assembles every kernel together with all that it calls, and does so
again for each kind of caller. That took most of a first run's time.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite.binding import Linkage
from numba import _dynfunc  # pyright: ignore[reportAttributeAccessIssue]
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelLibrary(JITCodeLibrary):
    """Holds a kernel's LLVM code for its callers, and never makes machine code of it."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Several callers may each bring a copy of a kernel, which then count as one."""
        self._ensure_finalized()
        if self._shared_module is None:
            self._shared_module = self._final_module
            for function in self._shared_module.functions:
                if not function.is_declaration and function.linkage == Linkage.external:
                    function.linkage = Linkage.linkonce_odr
        return self._shared_module


class _LoopLibrary(JITCodeLibrary):
    _optimize_functions = _KernelLibrary._optimize_functions  # pyright: ignore[reportAssignmentType]

    def _optimize_final_module(self) -> None:
        """Told that nothing else calls the kernels, LLVM inlines more of them."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class KernelCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        made = _versions(func)
        if (arguments := tuple(self.state.args)) not in made:
            made[arguments] = self._lowered(func)
        return made[arguments]._replace(metadata={})  # each asker notes its own timings there

    def _lowered(self, function: Callable[..., Any]) -> Any:
        target: Any = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = library = _KernelLibrary(target.codegen(), function.__qualname__)
        result: Any = super().compile_extra(function)
        # Numba knows a compiled function by its Python entry. A kernel's is never called.
        module, name = result.fndesc.lookup_module(), function.__name__
        entry = _dynfunc.make_function(module, name, "", 0, result.environment, (library,))
        target.insert_user_function(entry, result.fndesc, [library])
        return result._replace(entry_point=entry)


class LoopCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _LoopLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


@functools.cache
def _versions(kernel: Callable[..., Any]) -> dict[tuple[Any, ...], Any]:
    """By the types of its arguments."""
    return {}


# Numpy's error model leaves out the check for a zero divisor, which blocks optimisation.
_SHARED: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
KERNEL_OPTIONS: Any = _SHARED | {"pipeline_class": KernelCompiler}
LOOP_OPTIONS = _SHARED | {"pipeline_class": LoopCompiler, "nogil": True}
