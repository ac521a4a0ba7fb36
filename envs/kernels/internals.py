"""All that relies on Numba's private names. Check this file when allowing a newer Numba.

Most of it optimises each loop once, with all its kernels in view. By itself Numba optimises and
assembles every kernel together with all that it calls, and does so again for each kind of caller,
which would take most of a first run's time.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import cloudpickle
from llvmlite.binding import Linkage
from numba import _dynfunc  # pyright: ignore[reportAttributeAccessIssue]
from numba.core import cgutils, config, imputils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.typing import templates

SETTINGS: Any = vars(config)
SOURCE = Path(__file__).read_bytes()
"""It shapes all compiled code, so it is part of every fingerprint."""

APART: dict[Callable[..., Any], Any] = {}
"""By kernel, the loop whose machine code its callers share."""
_apart_libraries: set[Any] = set()


class _KernelLibrary(JITCodeLibrary):
    """Holds a kernel's LLVM code for its callers, and never makes machine code of it."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self.codegen._data_layout

    def finalize(self) -> None:
        """Its callees are left out for now, or each would be copied at every level of calls."""
        self._finalized = True
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.linkonce_odr  # several copies then count as one

    def _get_module_for_linking(self) -> Any:
        """The kernel with all that it calls, for a caller that Numba compiles in its own way."""
        whole = self._final_module.clone()
        for library in _callers_first(self._linking_libraries):
            _link(whole, library)
        return whole


class _LoopLibrary(JITCodeLibrary):
    _optimize_functions = _KernelLibrary._optimize_functions  # pyright: ignore[reportAssignmentType]

    def finalize(self) -> None:
        """Kernels that were compiled apart are found by name, in the machine code so far."""
        reached, self._linking_libraries = _callers_first(self._linking_libraries), []
        self.calls = [library for library in reached if library in _apart_libraries]
        for library in reached:
            if library not in self.calls:
                vars(self).get("_reload_init", set()).update(getattr(library, "_reload_init", ()))
                _link(self._final_module, library)
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Told that nothing else calls the kernels, LLVM inlines more of them.

        It also hides their names, which loops that were compiled apart may have in common.
        """
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


def _callers_first(libraries: Iterable[Any]) -> list[Any]:
    """With all that they reach. Linking takes only the functions that have been called so far."""
    finished: dict[Any, None] = {}

    def visit(library: Any) -> None:
        if library not in finished and isinstance(library, _KernelLibrary):
            for callee in library._linking_libraries:
                visit(callee)
        finished.setdefault(library)

    for library in libraries:
        visit(library)
    return [*reversed(finished)]


def _link(module: Any, library: Any) -> None:
    is_kernel = isinstance(library, _KernelLibrary)
    part = library._final_module if is_kernel else library._get_module_for_linking()
    module.link_in(part, preserve=True)


class KernelCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        made = _versions(func)
        if (arguments := tuple(self.state.args)) not in made:
            made[arguments] = _apart(func, arguments) if func in APART else self._lowered(func)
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
        result: Any = super().compile_extra(func)
        # A kernel that prints needs its Python objects, and without them never lets the GIL go.
        for environment in result._find_referenced_environments():
            result.codegen.set_env(environment.env_name, environment)
        return result


def _apart(kernel: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    APART[kernel].compile(arguments)
    result = APART[kernel].overloads[arguments]
    _apart_libraries.add(result.library)
    return result


@functools.cache
def _versions(kernel: Callable[..., Any]) -> dict[tuple[Any, ...], Any]:
    """By the types of its arguments."""
    return {}


# Numpy's error model leaves out the check for a zero divisor, which blocks optimisation.
_SHARED: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
KERNEL_OPTIONS: Any = _SHARED | {"pipeline_class": KernelCompiler}
LOOP_OPTIONS = _SHARED | {"pipeline_class": LoopCompiler, "nogil": True, "forceinline": False}


def without_owner(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.return_type)(context, builder, arguments[0])
    array.meminfo = cgutils.get_null_value(array.meminfo.type)
    return array._getvalue()


def on_the_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, size = signature.return_type, signature.args[0].literal_value
    item = context.get_data_type(array_type.dtype)
    stride = cgutils.intp_t(context.get_abi_sizeof(item))
    array = context.make_array(array_type)(context, builder)
    data = cgutils.alloca_once(builder, item, size=size)
    data.align = 16  # to LLVM a record is only bytes
    layout = {"shape": [cgutils.intp_t(size)], "strides": [stride], "itemsize": stride}
    context.populate_array(array, data=data, meminfo=None, **layout)
    return array._getvalue()


def zero_fill(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    size = builder.extract_value(array.strides, 0)
    start = builder.gep(
        builder.bitcast(array.data, cgutils.voidptr_t), [builder.mul(arguments[1], size)]
    )
    cgutils.memset(builder, start, size, 0)
    return context.get_dummy_value()


def set_cache(dispatcher: Any, cache: Any) -> None:
    dispatcher._cache = cache


def processor(context: Any) -> Any:
    """The system, the processor and the features that code is made for."""
    return context.codegen().magic_tuple()


def to_bytes(result: Any) -> bytes:
    """With the machine code that it calls, so that no other file is needed."""
    library = result.library
    called = [getattr(each, "as_bytes", None) for each in library.calls]
    if result.lifted or library.has_dynamic_globals or None in called:
        raise ValueError("the code holds addresses of this process")
    library.as_bytes = cloudpickle.dumps((called, result._reduce()))
    return library.as_bytes


def from_bytes(data: bytes, context: Any) -> Any:
    context.refresh()
    return _loaded(data, context)


@functools.cache
def _loaded(data: bytes, context: Any) -> Any:
    called, state = cloudpickle.loads(data)
    for each in called:
        _loaded(each, context)
    result = CompileResult._rebuild(context, *state)
    result.library.as_bytes = data
    return result


def jit_options(dispatcher: Any) -> list[Any]:
    return [dispatcher.targetoptions, dispatcher.locals, dispatcher._compiler.pipeline_class]


def count_extensions() -> int:
    """It grows with each new one."""
    typing = templates.builtin_registry
    return len(typing.functions) + len(typing.attributes) + len(imputils.builtin_registry.functions)


def extensions() -> Iterator[tuple[Any, Any, Any]]:
    """What `@overload` and its like have registered, as (target, implementation, options).

    A target is a function, or the name of a method or an attribute.
    """
    for template in [*templates.builtin_registry.functions, *templates.builtin_registry.attributes]:
        own = vars(template)
        target = own.get("_attr", own.get("key"))
        if implementation := own.get("_overload_func", own.get("_definition_func")):
            options = [own.get("_jit_options"), own.get("prefer_literal")]
            yield target, implementation.__func__, options
        elif template.__name__.endswith("_CallableTemplate"):
            yield target, inspect.getclosurevars(own["generic"]).nonlocals["typing_func"], None
    for implementation, target, argument_types in imputils.builtin_registry.functions:
        if implementation is not target:  # that is an intrinsic's, and comes as it is compiled
            yield target, implementation, argument_types
