"""Explains the pause when the cache has missed, and shows a terminal that it is moving on."""

import contextlib
import gc
import sys
from typing import Any

from numba.core import event

_ERASE_LINE = "\r\x1b[K"


class _Compilations(event.Listener):
    """Numba compiles one loop at a time, and its kernels within that."""

    def __init__(self) -> None:
        self.owners: dict[Any, str] = {}
        self._announced: set[str] = set()
        self._loop: Any = None
        self._kernels, self._collects = 0, True

    def on_start(self, event: Any) -> None:
        compiled = event.data["dispatcher"]
        if self._loop is None and (owner := self.owners.get(compiled)) is not None:
            if owner not in self._announced:
                self._announced.add(owner)
                print(f"Compiling the {owner} kernels; later runs reuse them.", file=sys.stderr)
            # The compiler makes millions of objects, and looking through them slows it by a tenth.
            self._loop, self._collects = compiled, gc.isenabled()
            gc.disable()
        if self._loop is not None:
            self._kernels += 1
            _show(f"{self._kernels} kernels compiled")

    def on_end(self, event: Any) -> None:
        if event.data["dispatcher"] is self._loop:
            self._loop = None
            _show("")
            if self._collects:
                gc.enable()


def _show(status: str) -> None:
    """Past any progress bar that has taken `sys.stderr` over, since that redraws itself."""
    if sys.__stderr__ is not None and sys.__stderr__.isatty() and sys.stderr.isatty():
        with contextlib.suppress(OSError):
            print(f"{_ERASE_LINE}{status}", end="", file=sys.__stderr__, flush=True)


_compilations = _Compilations()
event.register("numba:compile", _compilations)


def announce(loop: Any, owner: str) -> None:
    _compilations.owners[loop] = owner
