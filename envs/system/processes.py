"""Shares jobs between processes, and counts the cores that there are for them."""

import contextlib
import functools
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from typing import Any

import joblib
import psutil
from joblib.externals.loky import ProcessPoolExecutor

from .threads import Job, ShouldStop, never

THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")

_should_stop: ShouldStop = never
"""In a worker process: whether its parent wants no more."""


@functools.cache
def cores() -> int:
    """How many cores this process may use, within a container's limit."""
    return joblib.cpu_count()


def default_workers() -> int:
    """Every core, unless `OMP_NUM_THREADS` asks for fewer."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores(), int(limit)) if limit.isdecimal() and int(limit) else cores()


class ProcessPool:
    """Worker processes that last until `close`.

    Joblib's own would outlive the call, and need a temporary folder whose name is in ASCII.
    """

    def __init__(self, processes: int) -> None:
        self._heard, self._told = multiprocessing.Pipe(duplex=False)
        self._busy: set[Future] = set()
        self._executor = ProcessPoolExecutor(
            processes,
            initializer=_begin_worker,
            initargs=(os.getpid(), self._heard),
            env=dict.fromkeys(THREAD_LIMITS, "1"),
        )

    @contextlib.contextmanager
    def queue(self) -> Iterator[Callable[[Job], Future]]:
        """Gives a function that queues a job. Leaving with any unfinished stops the pool's work."""

        def submit(job: Job) -> Future:
            self._busy = {future for future in self._busy if not future.done()}
            self._busy.add(future := self._executor.submit(_run, job))
            return future

        try:
            yield submit
        finally:
            if self._is_busy():
                self._told.send("stop")
                wait(self._busy)

    def close(self) -> None:
        """End the processes. Any that a second Ctrl-C left at work are killed."""
        self._executor.shutdown(kill_workers=self._is_busy())
        self._heard.close()
        self._told.close()

    def _is_busy(self) -> bool:
        return not all(future.done() for future in self._busy)


def _run(job: Job) -> Any:
    if _should_stop():
        raise CancelledError
    return job(_should_stop)


def _begin_worker(parent: int, orders: Any) -> None:
    global _should_stop
    _should_stop = orders.poll
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent tells it to stop
    end_with(parent)


def end_with(parent: int, tidy: Callable[[], object] = never) -> None:
    """End this process when that one ends: if it were killed, this might wait for ever."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        tidy()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
