"""Shares work between threads, and keeps threads sound across a fork."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")

MOST_THREADS = 256


def in_threads(
    threads: int, rows: int, loop: Callable[..., Result], *arguments: Any
) -> list[Result]:
    """`loop(*arguments, start, stop)` for each thread's stretch of the rows, in order."""
    if threads == 1:
        return [loop(*arguments, 0, rows)]
    stretches = pairwise(rows * part // threads for part in range(threads + 1))
    return at_once([functools.partial(loop, *arguments, *stretch) for stretch in stretches])


def at_once(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Each job in a thread, the first in this one. Even if one fails, none is left running."""
    others = [_pool(os.getpid()).submit(job) for job in jobs[1:]]
    try:
        first = jobs[0]()
    finally:
        wait(others)
    return [first, *(future.result() for future in others)]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="paizhuo")


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Meanwhile torch, if it is loaded, shares each operation between so many threads."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    before = torch.get_num_threads()
    is_heeded = _set_threads(torch, count)
    try:
        with contextlib.nullcontext() if is_heeded else one_dnn(False):
            yield
    finally:
        _set_threads(torch, before)


@contextlib.contextmanager
def torch_for_play() -> Iterator[None]:
    """One thread, since how torch shares a product out can change its last digit.

    On Arm it also does without oneDNN, which is slow when every batch has another size.
    """
    torch = sys.modules.get("torch")
    is_arm = torch is not None and torch.backends.mkldnn.is_acl_available()
    with torch_threads(1), one_dnn(False) if is_arm else contextlib.nullcontext():
        yield


@contextlib.contextmanager
def one_dnn(enabled: bool) -> Iterator[None]:
    """Torch must be loaded."""
    backend = sys.modules["torch"].backends.mkldnn
    before = backend.enabled
    backend.enabled = before and enabled  # a forked process must leave it off
    try:
        yield
    finally:
        backend.enabled = before


def _set_threads(torch: Any, count: int) -> bool:
    """Says whether oneDNN will keep to the count too.

    On Arm its products are by the Arm Compute Library, which torch tells only once.
    """
    torch.set_num_threads(count)
    if not torch.backends.mkldnn.is_acl_available():
        return True
    try:
        library = ctypes.CDLL("libarm_compute.so")
        get_scheduler = library["_ZN11arm_compute9Scheduler3getEv"]
        set_count = library["_ZN11arm_compute12OMPScheduler15set_num_threadsEj"]
        methods = ctypes.c_void_p.in_dll(library, "_ZTVN11arm_compute12OMPSchedulerE")
    except (AttributeError, OSError, ValueError):  # a build that keeps them private
        return False
    get_scheduler.restype = ctypes.POINTER(ctypes.c_void_p)
    scheduler = get_scheduler()
    # A C++ object starts with the address of its class's methods, two words into their table.
    if scheduler[0] != ctypes.addressof(methods) + 2 * ctypes.sizeof(methods):
        return False
    set_count(scheduler, ctypes.c_uint(count))
    return True


def _give_torch_one_thread() -> None:
    """A forked child also inherits torch's pool without its threads, and would wait for them."""
    if (torch := sys.modules.get("torch")) is not None:
        torch.set_num_threads(1)
        if torch.backends.mkldnn.is_acl_available():  # on Arm, oneDNN keeps its own count
            torch.backends.mkldnn.enabled = False


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_give_torch_one_thread)
