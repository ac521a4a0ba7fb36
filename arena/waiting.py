"""Plays games side by side, in threads, while their players wait on calls."""

import contextlib
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from ..agents import Agent, Inputs
from ..envs import Batch

Job = TypeVar("Job")
Result = TypeVar("Result")

QUEUED = 4
"""Jobs for each thread, so that one long game does not leave the others idle."""


def games_at_once(*agents: Agent) -> int | None:
    """As many as all of them allow; None if none waits."""
    return min((each.games_at_once for each in agents if each.games_at_once), default=None)


@contextlib.contextmanager
def side_by_side(
    work: Callable[[Job, threading.Event], Result], jobs: Iterable[Job], threads: int | None
) -> Iterator[Iterator[Result]]:
    """The results in order. `work` is given an event that asks it to give up.

    After a failure no job begins, but those under way are finished, since they have been paid for.
    """
    stop, failures = threading.Event(), []
    if threads is None:
        yield (work(job, stop) for job in jobs)
        return

    def attempt(job: Job) -> Result:
        if failures:
            raise failures[0]
        try:
            return work(job, stop)
        except CancelledError:
            raise
        except BaseException as error:
            failures.append(error)
            raise

    def results() -> Iterator[Result]:
        submitted = (pool.submit(attempt, job) for job in jobs)
        waiting = deque(itertools.islice(submitted, QUEUED * threads))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(itertools.islice(submitted, 1))

    pool = ThreadPoolExecutor(threads, thread_name_prefix="paizhuo-game")
    try:
        yield results()
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:  # Ctrl-C waits only for the moves under way
        stop.set()
        pool.shutdown(cancel_futures=True)


def taking_turns(*agents: Agent) -> list[Agent]:
    """Where any waits, the others are asked by one thread at a time: they never agreed to more."""
    if games_at_once(*agents) is None:
        return list(agents)
    return [each if each.games_at_once else _OneAtATime(each) for each in agents]


class _OneAtATime(Agent):
    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.name, agent.game, 0)
        self._agent, self._lock, self.needs_views = agent, threading.Lock(), agent.needs_views

    def sample(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return self._agent.sample(inputs)

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        return self._agent.tally(batch, row, seat)
