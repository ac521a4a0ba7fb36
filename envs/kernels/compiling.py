"""Marks functions as kernels, and compiles the loops that call them."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import config, event
from numba.extending import register_jitable

from .caching import LoopCache, fingerprint
from .interpreting import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Let compiled loops call `function`. From Python it stays an ordinary function."""
    # Numpy's error model leaves out the check for a zero divisor, which blocks optimisation.
    decorate: Any = register_jitable(error_model="numpy")
    return decorate(function)


def inlined(function: Function) -> Function:
    """A kernel that is copied into its callers, so that their constant arguments simplify it."""
    decorate: Any = register_jitable(error_model="numpy", forceinline=True)
    return decorate(function)


def lookup(values: Any) -> Any:
    """A constant table for kernels. Its entries are plain ints there, which no stub can say."""
    return np.array(values, np.int64, order="C")


def compile_loop(loop: Function, owner: str) -> Function:
    """Compile a loop over rows on its first call, or load it from the cache."""
    if vars(config)["DISABLE_JIT"]:
        return cast(Function, interpreted(loop))
    loop.__qualname__ = f"{owner}_{loop.__name__}_{fingerprint(loop)}"
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(loop)
    # Numba refuses when neither the package's folder nor the user's cache can be written.
    with contextlib.suppress(RuntimeError):
        compiled._cache = LoopCache(loop)
    _notice.owners[compiled] = owner
    return cast(Function, compiled)


class _CompilationNotice(event.Listener):
    """Explains the pause, once for each game, when the cache has missed."""

    def __init__(self) -> None:
        self.owners: dict[Any, str] = {}
        self.announced: set[str] = set()

    def on_start(self, event: Any) -> None:
        owner = self.owners.get(event.data["dispatcher"])
        if owner is not None and owner not in self.announced:
            self.announced.add(owner)
            print(f"Compiling the {owner} kernels; later runs reuse them.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


_notice = _CompilationNotice()
event.register("numba:compile", _notice)
