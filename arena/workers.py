"""Shares games out between threads, processes or a cluster, through joblib."""

import contextlib
import copy
import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple, TypeVar

import joblib
from joblib.parallel import get_active_backend

from ..agents import Agent
from ..agents.parcels import Parcel
from ..envs import InputError
from ..envs.errors import whole_number
from ..envs.threads import torch_for_play
from .waiting import games_at_once

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS = 4096
USEFUL_THREADS = 4
"""More would mostly wait their turn to run Python."""
LONG, LONG_SEARCH = 50_000, 16
"""Deals, from which it pays to wait some seconds for processes to start."""


@functools.cache
def cores() -> int:
    """Those that this process may use, within a container's limit."""
    return joblib.cpu_count()


def default_workers() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores(), int(limit)) if limit.isdecimal() and int(limit) else cores()


def checked_workers(workers: Any, *agents: Agent) -> int | None:
    if workers is None:
        return None
    if whole_number("workers", workers, 1, MOST_WORKERS) > 1 and games_at_once(*agents):
        raise InputError("an agent with games_at_once plays in threads of its own: drop workers")
    return int(workers)


class Workers(NamedTuple):
    number: int
    prefer: str
    """Threads or processes, unless the user has chosen a backend of joblib's."""

    @staticmethod
    def of(agents: Sequence[Agent], deals: int, asked: int | None) -> "Workers":
        are_ours = all(each.can_be_copied for each in agents)
        if asked is None and not are_ours:
            return Workers(1, "threads")
        configured: Any = get_active_backend()[1]
        own = max(joblib.effective_n_jobs(configured), 1 if configured else default_workers())
        number = asked or own
        if any(each.needs_views for each in agents):
            is_long = deals >= LONG_SEARCH
        else:
            is_long = deals >= LONG and number > USEFUL_THREADS
        return Workers(number, "processes" if is_long or not are_ours else "threads")


@contextlib.contextmanager
def shared_out(
    work: Callable[[Sequence[Agent], Job, threading.Event], Result],
    agents: Sequence[Agent],
    jobs: Iterable[Job],
    workers: Workers,
) -> Iterator[Iterator[Result]]:
    """The results in order. Each job has its own copies of the agents, and an event to stop at."""
    parcel, stop = Parcel(agents[0].game, (work, agents)), _Stop()
    backend: Any = get_active_backend(prefer=workers.prefer)[0]
    if not getattr(backend, "supports_sharedmem", False):
        parcel.pack()  # now, since joblib would hide why it cannot be
    kind = "generator" if backend.supports_return_generator else "list"
    settings: dict[str, Any] = {"return_as": kind, "batch_size": 1, "max_nbytes": None}
    pool = joblib.Parallel(workers.number, prefer=workers.prefer, **settings)
    results: Any = pool(joblib.delayed(_run)(parcel, *job, stop) for job in enumerate(jobs))
    try:
        yield iter(results)
    finally:
        stop.end_all()
        if kind == "generator":
            with contextlib.suppress(CancelledError):  # a plain `close` would warn of the rest
                results.throw(CancelledError())


def _run(parcel: Parcel, number: int, job: Any, stop: "_Stop") -> Any:
    with stop.running():
        work, agents = parcel.contents()
        for agent in (agents := copy.deepcopy(agents)):
            # Ours draw from keys. A user's may not, and its copies must not all draw alike.
            agent.reseed((int(agent.random.integers(2**32)) + number) % 2**32)
        with torch_for_play():
            return work(agents, job, stop)


class _Stop(threading.Event):
    """It reaches the jobs in this process. Joblib ends those in others."""

    def __init__(self) -> None:
        super().__init__()
        self._running, self._changed = 0, threading.Condition()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stop, ()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with self._changed:
            if self.is_set():
                raise CancelledError
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    def end_all(self) -> None:
        """Joblib leaves its threads running, and torch in one of those can crash Python's exit."""
        with self._changed:
            self.set()
            self._changed.wait_for(lambda: not self._running)
