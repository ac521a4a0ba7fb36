"""Shares a compiled loop's rows between threads, and keeps threads sound across a fork."""

import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")


def in_threads(
    threads: int, rows: int, loop: Callable[..., Result], *arguments: Any
) -> list[Result]:
    """`loop(*arguments, start, stop)` for each thread's stretch of the rows, in order."""
    if threads == 1:
        return [loop(*arguments, 0, rows)]
    mine, *others = pairwise(rows * part // threads for part in range(threads + 1))
    pool = _pool(os.getpid(), len(others))
    waiting = [pool.submit(loop, *arguments, *stretch) for stretch in others]
    return [loop(*arguments, *mine), *(future.result() for future in waiting)]


@functools.cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="paizhuo")


def _give_torch_one_thread() -> None:
    """A forked child also inherits torch's pool without its threads, and would wait for them."""
    if (torch := sys.modules.get("torch")) is not None:
        torch.set_num_threads(1)
        if torch.backends.mkldnn.is_acl_available():  # on Arm, oneDNN keeps its own count
            torch.backends.mkldnn.enabled = False


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_give_torch_one_thread)
