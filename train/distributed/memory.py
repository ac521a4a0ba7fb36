"""Says so when a run does not fit in memory: before it starts, where that can be known."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import psutil
import torch

from ...agents.models import MODELS
from ...envs import InputError, get_game
from ..settings import RunSettings

COPIES_OF_WEIGHTS = 8
"""Weights, average, gradients and two moments; and most of those again as a checkpoint is saved."""
BYTES_OF_A_PROCESS = 2**30
"""Python, torch and the kernels, with room to work in."""
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_REFUSED_BY_TORCH = re.compile("can't allocate memory|not enough memory|out of memory|bad_alloc")


class TooLarge(InputError, MemoryError):
    """The settings ask for more memory than there is."""


def check_fits(config: RunSettings) -> None:
    """The system would grant this much, and kill the process without a word once it was used."""
    room = _memory()
    needs = {
        "the network needs": _bytes_to_train(config) * (config.processes or 1),
        "games × steps need": _bytes_of_examples(config),
    }
    for what, size in needs.items():
        if size > room:
            raise TooLarge(
                f"{what} at least {size / 2**30:,.1f} GiB of memory to train, "
                f"and this machine has {room / 2**30:,.1f} GiB"
            )


def processes_that_fit(config: RunSettings) -> int:
    """Each has a network of its own, and they share the examples out."""
    free = min(psutil.virtual_memory().available, _memory()) - _bytes_of_examples(config)
    return free // (BYTES_OF_A_PROCESS + _bytes_to_train(config))


@contextlib.contextmanager
def explaining_no_memory(config: RunSettings) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        refused = isinstance(error, MemoryError) or _REFUSED_BY_TORCH.search(str(error))
        if not refused or isinstance(error, TooLarge):
            raise
        raise TooLarge(
            f"training ran out of memory: start a run with a smaller network, or lower games "
            f"({config.games:,}) or steps ({config.steps:,})"
        ) from error


def _memory() -> int:
    total = psutil.virtual_memory().total
    with contextlib.suppress(OSError, ValueError):  # there is no such file, or it says "max"
        return min(total, int(CONTAINER_LIMIT.read_text(encoding="ascii")))
    return total


def _bytes_of_examples(config: RunSettings) -> int:
    # Deep Monte Carlo keeps whole deals, however many steps it takes.
    steps = 1 if config.algorithm == "dmc" else config.steps
    return config.games * steps * get_game(config.game).observation.size


def _bytes_to_train(config: RunSettings) -> int:
    pool = config.snapshots.keep if config.snapshots.share else 0
    return (COPIES_OF_WEIGHTS + pool) * _bytes_of_weights(config)


def _bytes_of_weights(config: RunSettings) -> int:
    """0 for a model that cannot be built without memory. Building it for real will tell."""
    model, game = MODELS.find(config.network.kind), get_game(config.game)
    arguments = config.network.arguments(model)
    with contextlib.suppress(Exception), torch.random.fork_rng(devices=[]), torch.device("meta"):
        return sum(each.nbytes for each in model(game, **arguments).parameters())
    return 0
