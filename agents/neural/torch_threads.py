"""How many threads torch uses for each operation. Nothing here imports torch."""

import contextlib
import ctypes
import sys
import threading
from collections.abc import Iterator
from typing import Any

_settings_held: list[None] = []
"""One for each run or measurement that has chosen torch's settings, for all its threads."""
_switching = threading.Lock()


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Meanwhile torch, if it is loaded, shares each operation between so many threads."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    before = torch.get_num_threads()
    is_heeded = _set_threads(torch, count)
    _settings_held.append(None)
    try:
        with contextlib.nullcontext() if is_heeded else one_dnn(False):
            yield
    finally:
        _settings_held.pop()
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
def torch_for_few() -> Iterator[None]:
    """For a pass over a few decisions. On Arm, oneDNN would spend milliseconds on getting ready.

    The switch is the whole process's, so it is left to a run, an arena or a thread that has it.
    """
    is_arm = sys.modules["torch"].backends.mkldnn.is_acl_available()
    with contextlib.ExitStack() as stack:
        if is_arm and not _settings_held and _switching.acquire(blocking=False):
            stack.callback(_switching.release)
            stack.enter_context(one_dnn(False))
        yield


@contextlib.contextmanager
def one_dnn(enabled: bool) -> Iterator[None]:
    """Meanwhile allow or forbid torch's oneDNN backend. Torch must be loaded."""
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
