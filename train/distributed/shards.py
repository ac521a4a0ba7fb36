"""Splits a process's games into two shards, which threads play side by side.

One is stepped while the other waits for its network's pass, as on a GPU. To use more cores a run
starts processes, since threads queue for Python.
"""

import copy
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import torch

from ...agents.neural.decisions import Decisions
from ...agents.neural.network import Network
from ...envs.system.threads import at_once

Result = TypeVar("Result")

FEWEST_GAMES = 256
"""In a smaller shard too much of the time goes to Python, which runs in one thread at a time."""
MOST_SHARDS = 2


class Sharding(NamedTuple):
    shards: int
    threads: int
    """Of each shard, for its compiled loops and for torch."""

    @staticmethod
    def of(threads: int, games: int) -> "Sharding":
        shards = max(min(games // FEWEST_GAMES, threads, MOST_SHARDS), 1)
        return Sharding(shards, threads // shards)


def each_in_a_thread(work: Callable[..., Result], *columns: Iterable[Any]) -> list[Result]:
    """Like `map`. The threads take over this one's torch settings."""
    records, threads = torch.is_grad_enabled(), torch.get_num_threads()
    gpu = torch.cuda.current_device() if torch.cuda.is_initialized() else -1

    def job(*arguments: Any) -> Result:
        if torch.get_num_threads() != threads:
            torch.set_num_threads(threads)
        with torch.set_grad_enabled(records), torch.cuda.device(gpu):
            return work(*arguments)

    return at_once([functools.partial(job, *each) for each in zip(*columns, strict=True)])


def can_run_at_once(network: Network, decisions: Decisions, device: torch.device) -> bool:
    """Not if a pass draws chance, as dropout does, or changes the model, as batch norm does."""
    trial, gpus = copy.deepcopy(network), [device] if device.type == "cuda" else []
    trial.learns = True
    with torch.random.fork_rng(devices=gpus):
        trial(decisions)  # it may set itself up in its first pass
        held, marks = _contents(trial), _marks(trial, gpus)
        trial(decisions)
        is_same = [*map(id, held)] == [*map(id, _contents(trial))]
        return is_same and marks == _marks(trial, gpus)


def _contents(network: Network) -> list[Any]:
    attributes = (each for module in network.modules() for each in vars(module).values())
    return [*attributes, *network.buffers()]


def _marks(network: Network, gpus: list[torch.device]) -> list[Any]:
    """They change when a tensor is written to, and when chance is drawn."""
    tensors = [*network.parameters(), *filter(torch.is_tensor, _contents(network))]
    generators = [torch.get_rng_state(), *map(torch.cuda.get_rng_state, gpus)]
    return [*(each._version for each in tensors), *(each.tolist() for each in generators)]
