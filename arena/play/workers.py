"""Chooses who plays a measurement's games: this thread, threads, processes or a cluster."""

import contextlib
import copy
import functools
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeAlias, TypeVar

import joblib
import numpy as np
from joblib.parallel import LokyBackend, ThreadingBackend, get_active_backend

from ...agents import Agent, Inputs
from ...agents.bots.program import end_programs
from ...agents.core.composite import games_at_once
from ...agents.neural.torch_threads import torch_for_play
from ...agents.team import TeamAgent
from ...envs import Batch, InputError
from ...envs.errors import whole_number
from ...envs.system.processes import ProcessPool, default_workers
from ...envs.system.threads import ShouldStop, never, thread_queue
from .pickled_agents import PickledAgents

Task = TypeVar("Task")
Result = TypeVar("Result")
Work: TypeAlias = Callable[[Sequence[Agent], Task, ShouldStop], Result]
"""Does one task with the agents. What it raises may hold a part of its result in `finished`."""

MOST_WORKERS = 4096
USEFUL_THREADS = 4
"""More would mostly wait their turn to run Python."""
LONG, LONG_SEARCH = 50_000, 16
"""Deals, from which it pays to wait some seconds for processes to start."""
QUEUED = 4
"""Tasks for each worker, so that one long task does not leave the others idle."""


def choose_workers(
    agents: Sequence[Agent], deals: int, asked: int | None, is_long: bool = False
) -> tuple[int, str]:
    """How many workers to use, and whether to prefer "threads" or "processes".

    `is_long` is for work that runs Python for many seconds, whoever plays.
    """
    are_ours = all(each.parallel_by_default for each in agents)
    if asked is None and not are_ours:
        return 1, "threads"
    configured: Any = get_active_backend()[1]
    number = asked or max(
        joblib.effective_n_jobs(configured), 1 if configured else default_workers()
    )
    if any(each.needs_views for each in agents):
        is_long |= deals >= LONG_SEARCH
    else:
        is_long |= deals >= LONG and number > USEFUL_THREADS
    return number, "processes" if is_long or not are_ours else "threads"


class WorkerPool:
    """The workers of one measurement. Its processes and its agents' programs end with it."""

    def __init__(
        self, workers: int | None = None, agents: Sequence[Agent] = (), is_long: bool = False
    ) -> None:
        if workers is not None:
            workers = whole_number("workers", workers, 1, MOST_WORKERS)
            if workers > 1 and games_at_once(*agents):
                raise InputError(
                    "an agent with games_at_once plays in threads of its own: drop workers"
                )
        self._asked, self._agents, self._processes = workers, agents, None
        self._is_long = is_long

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        end_programs(*self._agents)
        if self._processes is not None:
            self._processes.close()

    @contextlib.contextmanager
    def map(
        self,
        work: Work[Task, Result],
        agents: Sequence[Agent],
        tasks: Iterable[Task],
        deals: int,
        keep: Callable[[Task, Result], None],
    ) -> Iterator[Iterator[Result]]:
        """Gives each task's result in order, after passing it to `keep`.

        After an error or Ctrl-C, `keep` is given all that was finished, and may get some twice.
        """
        pending: deque[tuple[Task, Future[Result]]] = deque()

        def results(started: Iterator[tuple[Task, Future]], ahead: int) -> Iterator[Result]:
            pending.extend(itertools.islice(started, ahead))
            while pending:
                task, future = pending[0]
                keep(task, result := future.result())
                pending.popleft()
                yield result
                pending.extend(itertools.islice(started, 1))

        try:
            with contextlib.ExitStack() as stack:
                yield results(*self._start(work, agents, iter(tasks), deals, stack.enter_context))
        finally:
            for task, future in pending:
                if future.done() and not future.cancelled():
                    error = future.exception()
                    part = vars(error).pop("finished", None) if error else future.result()
                    if part is not None:
                        keep(task, part)

    def _start(
        self, work: Work, agents: Sequence[Agent], tasks: Iterator, deals: int, enter: Callable
    ) -> tuple[Iterator[tuple[Any, Future]], int]:
        """Each task with its future, started as it is asked for, and how many to keep started."""
        number, prefer = choose_workers(agents, deals, self._asked, self._is_long)
        backend: Any = get_active_backend(prefer=prefer)[0]
        are_ours = all(each.parallel_by_default for each in agents)
        if waiting := games_at_once(*agents):
            guarded = {each: _guarded(each) for each in agents}  # one lock for one agent
            number, job = waiting, functools.partial(work, [guarded[each] for each in agents])
            submit = enter(thread_queue(number))
        elif number == 1 or (type(backend) is LokyBackend and backend.effective_n_jobs(2) == 1):
            if self._asked or are_ours:  # by default, a user's policy keeps the user's settings
                enter(torch_for_play())
            return ((task, _done_here(work, agents, task)) for task in tasks), 1
        elif type(backend) is ThreadingBackend and are_ours:
            enter(torch_for_play())
            job = functools.partial(_with_copies, work, lambda: copy.deepcopy(agents))
            submit = enter(thread_queue(number))
        else:
            is_cluster = type(backend) not in (LokyBackend, ThreadingBackend)
            work = functools.partial(_ending_programs, work) if is_cluster else work
            job = functools.partial(_with_copies, work, PickledAgents.of(agents).load)
            if is_cluster:
                enter(torch_for_play())
                return _on_cluster(job, tasks, number), 1
            self._processes = self._processes or ProcessPool(number)
            submit = enter(self._processes.queue())
        return ((task, submit(functools.partial(job, task))) for task in tasks), QUEUED * number


def _done_here(work: Work, agents: Sequence[Agent], task: Any) -> Future:
    future = Future()
    try:
        future.set_result(work(agents, task, never))
    except BaseException as error:
        future.set_exception(error)
    return future


def _with_copies(
    work: Work, copies: Callable[[], Sequence[Agent]], task: Any, should_stop: ShouldStop
) -> Any:
    agents = copies()  # first, since it may load torch
    with torch_for_play():
        return work(agents, task, should_stop)


def _ending_programs(work: Work, agents: Sequence[Agent], *arguments: Any) -> Any:
    """A cluster's workers outlive the measurement, and are not told when it ends."""
    try:
        return work(agents, *arguments)
    finally:
        end_programs(*agents)


def _on_cluster(job: Callable, tasks: Iterator, number: int) -> Iterator[tuple[Any, Future]]:
    """In rounds, since some of joblib's backends give no result before they have all."""
    settings: dict[str, Any] = {"batch_size": 1, "max_nbytes": None}
    with joblib.Parallel(number, **settings) as cluster:  # or Ray starts new workers each round
        while some := list(itertools.islice(tasks, QUEUED * number)):
            results = cluster(joblib.delayed(job)(task, never) for task in some)
            for task, result in zip(some, results, strict=True):
                (future := Future()).set_result(result)
                yield task, future


def _guarded(agent: Agent) -> Agent:
    if isinstance(agent, TeamAgent):
        return TeamAgent([*map(_guarded, agent.members)])
    return agent if agent.games_at_once else _OneAtATime(agent)


class _OneAtATime(Agent):
    """Lets one thread at a time ask an agent that has not agreed to games side by side."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.name, agent.game, 0)
        self._agent, self._lock, self.needs_views = agent, threading.Lock(), agent.needs_views

    def policy(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return self._agent.policy(inputs)

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return self._agent.soft_policy(inputs)

    def sample(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return self._agent.sample(inputs)

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        return self._agent.tally(batch, row, seat)
