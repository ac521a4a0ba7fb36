"""Marks functions as kernels, and compiles the loops that call them."""

import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from .cache import LoopCache
from .internals import APART, KERNEL_OPTIONS, LOOP_OPTIONS, SETTINGS, set_cache
from .interpreter import interpreted
from .progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])

_INLINED = "_kernel_is_inlined"
"""An attribute of every kernel. Unlike Numba's own record, it goes with it to another process."""
_known: weakref.WeakSet[Callable[..., Any]] = weakref.WeakSet()


def kernel(function: Function) -> Function:
    """Let compiled loops call `function`. From Python it stays an ordinary function."""
    return _registered(function, False)


def inlined(function: Function) -> Function:
    """A kernel that is copied into its callers, so that their constant arguments simplify it."""
    return _registered(function, True)


def _registered(function: Function, is_inlined: bool) -> Function:
    setattr(function, _INLINED, is_inlined)
    _known.add(function)
    decorate: Any = register_jitable(**KERNEL_OPTIONS, forceinline=is_inlined)
    return decorate(function)


def lookup(values: Any) -> Any:
    """A constant table for kernels. Its entries are plain ints there, which no stub can say."""
    return np.array(values, np.int64, order="C")


def compile_loop(loop: Function, owner: str) -> Function:
    """Compile a loop over rows on its first call, or load it from the cache."""
    if SETTINGS["DISABLE_JIT"]:
        return cast(Function, interpreted(loop))
    compiled: Any = numba.njit(**LOOP_OPTIONS)(loop)
    set_cache(compiled, LoopCache(loop, owner, _register_if_unpickled))
    announce(compiled, owner)
    return cast(Function, compiled)


def compile_apart(function: Any, owner: str) -> None:
    """Have a large kernel compiled and cached once, and called by the loops in place of a copy."""
    if getattr(function, _INLINED, True) or function in APART:
        return
    # A loop is renamed by its fingerprint, so it has to be another object.
    parts = function.__globals__, function.__name__, function.__defaults__, function.__closure__
    loop = FunctionType(function.__code__, *parts)
    loop.__kwdefaults__ = function.__kwdefaults__
    APART[function] = compile_loop(loop, owner)


def _register_if_unpickled(function: Callable[..., Any]) -> None:
    if hasattr(function, _INLINED) and function not in _known:
        _registered(function, getattr(function, _INLINED))
