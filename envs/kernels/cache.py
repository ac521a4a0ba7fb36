"""The disk cache of compiled loops.

Numba's own notices changes only to the file of the loop itself, and stops the program when one of
its files is damaged or cannot be written. This one does neither.
"""

import contextlib
import functools
import hashlib
import inspect
import itertools
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import config
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import FunctionCache

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
_overloads: dict[Callable[..., Any], Callable[..., Any]] = {}


def _number_functions_afresh() -> None:
    """Numba names compiled functions by counting them from 1 in each process.

    So two games that were compiled apart can have kernels of one name. Loaded from the cache
    together, one game would then run the other's.
    """
    FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))


_number_functions_afresh()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_number_functions_afresh)


def compiles_as(function: Callable[..., Any], compiled_form: Callable[..., Any]) -> None:
    """Note that compiled code runs another function in this one's place."""
    _overloads[function] = compiled_form


def survey(loop: Callable[..., Any]) -> tuple[str, list[FunctionType]]:
    """The functions that a loop reaches, after a hash of them all and of their constants."""
    digest = hashlib.sha256(repr(vars(config)["BOUNDSCHECK"]).encode())
    seen: dict[Any, int] = {}
    pending: list[Any] = [loop]
    while pending:
        value = pending.pop()
        value = getattr(value, "py_func", value)  # behind `numba.njit`
        if isinstance(value, tuple):
            digest.update(repr(getattr(value, "_fields", len(value))).encode())
            pending += value
        elif not isinstance(value, FunctionType) or _is_library(value.__module__):
            digest.update(_constant(value))
        elif value in seen:
            digest.update(b"function %d" % seen[value])
        else:
            seen[value] = len(seen)
            digest.update(_instructions(value.__code__))
            pending += [*_referred_to(value), _overloads.get(value)]
    return digest.hexdigest()[:16], [*seen]


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _constant(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        return repr((value.dtype.str, value.shape)).encode() + value.tobytes()
    if isinstance(value, int | float | str | bytes | np.generic | np.dtype):
        return repr(value).encode()
    # A class, such as a named tuple, or something of a library's.
    return repr([getattr(value, name, None) for name in ("__name__", "_fields")]).encode()


@functools.cache
def _instructions(code: CodeType) -> bytes:
    constants = [
        _instructions(each) if isinstance(each, CodeType) else each for each in code.co_consts
    ]
    return code.co_code + repr((code.co_argcount, code.co_names, constants)).encode()


def _names(code: CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def _referred_to(function: FunctionType) -> Iterator[Any]:
    """The values of its defaults, its closure and the globals that it names, through modules."""
    names = _names(function.__code__)
    yield function.__defaults__
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    values += [function.__globals__[name] for name in names if name in function.__globals__]
    modules: set[ModuleType] = set()
    for value in values:
        yield value
        if inspect.ismodule(value) and not _is_library(value.__name__) and value not in modules:
            modules.add(value)
            values += [vars(value)[name] for name in names if name in vars(value)]


class LoopCache(FunctionCache):
    """For a loop whose name holds its fingerprint. Whatever goes wrong, the loop is compiled."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle may raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return sig, codegen.magic_tuple()
