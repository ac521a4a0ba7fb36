"""The one place where the arena shares games out: to threads, processes or a cluster."""

import contextlib
import copy
import functools
import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import joblib
import numpy as np
import psutil
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import LokyBackend, ThreadingBackend, get_active_backend

from ...agents import Agent, Inputs
from ...envs import Batch, InputError
from ...envs.errors import whole_number
from ...envs.system.threads import torch_for_play
from .pickled_agents import Parcel

Job = TypeVar("Job")
Result = TypeVar("Result")
Stop: TypeAlias = Callable[[], bool] | None
Work: TypeAlias = Callable[[Sequence[Agent], Job, Stop], Result]
"""It gives up when told to stop. What it raises may hold a part of its result in `finished`."""

MOST_WORKERS = 4096
USEFUL_THREADS = 4
"""More would mostly wait their turn to run Python."""
LONG, LONG_SEARCH = 50_000, 16
"""Deals, from which it pays to wait some seconds for processes to start."""
QUEUED = 4
"""Jobs for each worker, so that one long job does not leave the others idle."""
THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")

_stop: Stop = None
"""In a worker process: whether its parent wants no more."""


@functools.cache
def cores() -> int:
    """Those that this process may use, within a container's limit."""
    return joblib.cpu_count()


def default_workers() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores(), int(limit)) if limit.isdecimal() and int(limit) else cores()


def games_at_once(*agents: Agent) -> int | None:
    """As many as all of them allow; None if none waits on calls."""
    return min((each.games_at_once for each in agents if each.games_at_once), default=None)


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


class Pool:
    """The workers of one measurement. Its processes end with it, and so hold nothing stale."""

    def __init__(self, workers: int | None = None, *agents: Agent) -> None:
        if workers is not None:
            workers = whole_number("workers", workers, 1, MOST_WORKERS)
            if workers > 1 and games_at_once(*agents):
                raise InputError(
                    "an agent with games_at_once plays in threads of its own: drop workers"
                )
        self._asked, self._processes = workers, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        if self._processes is not None:
            self._processes.close()

    @contextlib.contextmanager
    def shared_out(
        self,
        work: Work[Job, Result],
        agents: Sequence[Agent],
        jobs: Iterable[Job],
        deals: int,
        keep: Callable[[Job, Result], None],
    ) -> Iterator[Iterator[Result]]:
        """The results in order, each after `keep` has had it.

        After an error or Ctrl-C, `keep` is given all that was finished, and may get some twice.
        """
        pending: deque[tuple[Job, Future[Result]]] = deque()

        def results(started: Iterator[tuple[Job, Future[Result]]], ahead: int) -> Iterator[Result]:
            pending.extend(itertools.islice(started, ahead))
            while pending:
                job, future = pending[0]
                keep(job, result := future.result())
                pending.popleft()
                yield result
                pending.extend(itertools.islice(started, 1))

        try:
            with self._starting(work, agents, iter(jobs), deals) as (started, ahead):
                yield results(started, ahead)
        finally:
            for job, future in pending:
                if future.done() and not future.cancelled():
                    error = future.exception()
                    part = vars(error).pop("finished", None) if error else future.result()
                    if part is not None:
                        keep(job, part)

    @contextlib.contextmanager
    def _starting(
        self, work: Work, agents: Sequence[Agent], jobs: Iterator[Any], deals: int
    ) -> Iterator[tuple[Iterator[tuple[Any, Future]], int]]:
        """Each job with its future, started as it is asked for, and how many to keep started."""
        number, prefer = Workers.of(agents, deals, self._asked)
        backend: Any = get_active_backend(prefer=prefer)[0]
        if waiting := games_at_once(*agents):
            with _in_threads(work, agents, waiting) as start:
                yield ((job, start(job)) for job in jobs), QUEUED * waiting
        elif number == 1 or (type(backend) is LokyBackend and backend.effective_n_jobs(2) == 1):
            # Left to the default, a user's policy keeps the user's settings of torch.
            is_set = self._asked or all(each.can_be_copied for each in agents)
            with torch_for_play() if is_set else contextlib.nullcontext():
                yield ((job, _outcome(work, agents, job, None)) for job in jobs), 1
        elif type(backend) is ThreadingBackend and all(each.can_be_copied for each in agents):
            with torch_for_play(), _in_threads(work, agents, number) as start:
                yield ((job, start(job)) for job in jobs), QUEUED * number
        elif type(backend) in (LokyBackend, ThreadingBackend):
            parcel = Parcel.of(agents)
            self._processes = self._processes or _Processes(number)
            with self._processes.working(work, parcel) as start:
                yield ((job, start(job)) for job in jobs), QUEUED * number
        else:
            with torch_for_play():
                yield _on_cluster(work, Parcel.of(agents), jobs, number), 1


class _Processes:
    """Joblib's own would outlive the call, and need a temporary folder whose name is in ASCII."""

    def __init__(self, number: int) -> None:
        self._heard, self._told = multiprocessing.Pipe(duplex=False)
        self._busy: set[Future] = set()
        self._executor = ProcessPoolExecutor(
            number,
            initializer=_begin_worker,
            initargs=(os.getpid(), self._heard),
            env=dict.fromkeys(THREAD_LIMITS, "1"),
        )

    @contextlib.contextmanager
    def working(self, work: Work, parcel: Parcel) -> Iterator[Callable[[Any], Future]]:
        """If it is left early, the workers stop for good after the moves under way."""

        def start(job: Any) -> Future:
            self._busy = {future for future in self._busy if not future.done()}
            self._busy.add(future := self._executor.submit(_elsewhere, work, parcel, job))
            return future

        try:
            yield start
        finally:
            if not all(future.done() for future in self._busy):
                self._told.send("stop")
                wait(self._busy)

    def close(self) -> None:
        """Only a second Ctrl-C leaves any at work."""
        self._executor.shutdown(kill_workers=not all(future.done() for future in self._busy))
        self._heard.close()
        self._told.close()


def _outcome(function: Callable[..., Result], *arguments: Any) -> Future[Result]:
    future = Future()
    try:
        future.set_result(function(*arguments))
    except BaseException as error:
        future.set_exception(error)
    return future


def _elsewhere(work: Work[Job, Result], parcel: Parcel, job: Job) -> Result:
    if _stop is not None and _stop():
        raise CancelledError
    agents = parcel.opened()  # first, since it may load torch
    with torch_for_play():
        return work(agents, job, _stop)


def _begin_worker(parent: int, orders: Any) -> None:
    """It ends with its parent: if that were killed, it would otherwise wait for ever."""
    global _stop
    _stop = orders.poll

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent tells it to stop
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(
    work: Work, parcel: Parcel, jobs: Iterator[Any], number: int
) -> Iterator[tuple[Any, Future]]:
    """In rounds, since some backends give no result before they have all."""
    settings: dict[str, Any] = {"batch_size": 1, "max_nbytes": None}
    cluster = joblib.Parallel(number, **settings)
    while some := list(itertools.islice(jobs, QUEUED * number)):
        results = cluster(joblib.delayed(_elsewhere)(work, parcel, job) for job in some)
        for job, result in zip(some, results, strict=True):
            (future := Future()).set_result(result)
            yield job, future


@contextlib.contextmanager
def _in_threads(
    work: Work, agents: Sequence[Agent], threads: int
) -> Iterator[Callable[[Any], Future]]:
    """After a failure no job begins, but those under way are finished: they have been paid for."""
    stop, failures = threading.Event(), []
    in_turns = [each if each.games_at_once else _OneAtATime(each) for each in agents]

    def attempt(job: Any) -> Any:
        if failures:
            raise failures[0]
        try:
            if games_at_once(*agents):
                return work(in_turns, job, stop.is_set)
            with torch_for_play():
                return work(copy.deepcopy(agents), job, stop.is_set)
        except CancelledError:
            raise
        except BaseException as error:
            failures.append(error)
            raise

    pool = ThreadPoolExecutor(threads, thread_name_prefix="paizhuo-game")
    try:
        yield functools.partial(pool.submit, attempt)
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:  # Ctrl-C waits only for the moves under way
        stop.set()
        pool.shutdown(cancel_futures=True)


class _OneAtATime(Agent):
    """Beside one that waits, it is asked by one thread at a time: it never agreed to more."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.name, agent.game, 0)
        self._agent, self._lock, self.needs_views = agent, threading.Lock(), agent.needs_views

    def sample(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return self._agent.sample(inputs)

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        return self._agent.tally(batch, row, seat)
