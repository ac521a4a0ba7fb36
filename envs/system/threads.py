"""Shares work between threads, and keeps threads sound across a fork."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

Result = TypeVar("Result")
ShouldStop: TypeAlias = Callable[[], bool]
Job: TypeAlias = Callable[[ShouldStop], Any]
"""A long piece of work. It raises `CancelledError` soon after it is told to stop."""

MOST_THREADS = 256


def in_threads(
    threads: int, rows: int, loop: Callable[..., Result], *arguments: Any
) -> list[Result]:
    """`loop(*arguments, start, stop)` for each thread's share of the rows, in order."""
    if threads == 1:
        return [loop(*arguments, 0, rows)]
    shares = pairwise(rows * part // threads for part in range(threads + 1))
    return at_once([functools.partial(loop, *arguments, *share) for share in shares])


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


def never() -> bool:
    """The `ShouldStop` of a job that nobody can stop."""
    return False


@contextlib.contextmanager
def thread_queue(threads: int) -> Iterator[Callable[[Job], Future]]:
    """Gives a function that queues a job for one of so many threads.

    After a failure no job begins, but those under way are finished, since they may have cost
    money. Leaving in any other way, as by Ctrl-C, tells them to stop and waits for that.
    """
    stop, failures = threading.Event(), []

    def attempt(job: Job) -> Any:
        if failures:
            raise failures[0]
        try:
            return job(stop.is_set)
        except CancelledError:
            raise
        except BaseException as error:
            failures.append(error)
            raise

    pool = ThreadPoolExecutor(threads, thread_name_prefix="paizhuo-job")
    try:
        yield functools.partial(pool.submit, attempt)
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _give_torch_one_thread() -> None:
    """A forked child also inherits torch's pool without its threads, and would wait for them.

    This is in `envs` because a program that forks environments may have imported nothing else.
    """
    if (torch := sys.modules.get("torch")) is not None:
        torch.set_num_threads(1)
        if torch.backends.mkldnn.is_acl_available():  # on Arm, oneDNN keeps its own count
            torch.backends.mkldnn.enabled = False


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_give_torch_one_thread)
