"""Compiles kernels, with a disk cache that notices every change to their sources."""

import contextlib
import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import config, event
from numba.extending import register_jitable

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


def compile_loop(loop: Function, owner: str, callees: Iterable[Callable[..., Any]]) -> Function:
    """Compile a loop over rows on its first call, or load it from the cache.

    Numba's cache overlooks changes to other files and to the bounds-checking switch. So the name
    that it is keyed on carries a hash of the switch and of the folders that hold the `callees`.
    """
    folders = {Path(inspect.getfile(callee)).parent for callee in (kernel, *callees)}
    sources = sorted(_source_hash(folder) for folder in folders)
    bounds = vars(config)["BOUNDSCHECK"]
    digest = hashlib.sha256(repr((sources, bounds)).encode()).hexdigest()[:12]
    loop.__qualname__ = f"{owner}_{loop.__name__}_{digest}"
    compiled = numba.njit(nogil=True, error_model="numpy")(loop)
    # Numba refuses when neither the package's folder nor the user's cache can be written.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    _notice.owners[compiled] = owner
    return cast(Function, compiled)


@functools.cache
def _source_hash(folder: Path) -> str:
    text = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(text).hexdigest()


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
