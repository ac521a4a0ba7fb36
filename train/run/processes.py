"""How many processes a run takes on this machine, and what the others need of this one."""

import contextlib
import multiprocessing
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cloudpickle
import torch

from ...agents.core import registry
from ...agents.core.names import code_in
from ...agents.models import MODELS
from ...arena.play.pickled_agents import Definition, adopt_game, definition_of, pickling_code_of
from ...envs import InputError, get_game
from ..algorithms import ALGORITHMS
from ..config.schema import Config
from ..distributed.hardware import threads_for
from ..distributed.memory import processes_that_fit
from ..distributed.ranks import FailedToStart, Ranks
from ..settings import Evaluation

FEWEST_GAMES = 128
"""For each process. With fewer, most of a step's time is the same whatever its size."""
FEWEST_MINUTES, FEWEST_DECISIONS = 0.5, 1_500_000
"""A shorter run would not win back the seconds in which another process loads torch."""


def processes_for(
    config: Config, stages: Sequence[Config], device: torch.device, ranks: Ranks
) -> int:
    """The number that the config gives, if its games can be so shared; or else the best one."""
    if ranks.count > 1:
        if config.processes > 1:
            raise InputError("torchrun has started this run's processes: set processes=0")
        return 1
    if config.processes:
        for stage in stages:
            _check_shares(stage, config.processes)
        return config.processes
    decisions = sum((each.updates or FEWEST_DECISIONS) * each.games * each.steps for each in stages)
    is_long = config.minutes >= FEWEST_MINUTES and decisions >= FEWEST_DECISIONS
    if device.type != "cpu" or not is_long or _is_a_worker() or not all(map(_suits_ranks, stages)):
        return 1
    most = (min(each.games // FEWEST_GAMES, each.games // each.block_size) for each in stages)
    return max(min(threads_for(config), *most, *map(processes_that_fit, stages)), 1)


def _check_shares(config: Config, processes: int) -> None:
    size = config.block_size
    blocks = config.games // size
    if processes > blocks:
        raise InputError(
            f"games = {config.games} cannot be shared among {processes} processes, "
            f"since each needs at least {size}: set processes={blocks} or fewer"
        )
    # With unequal shares, it might take unequal numbers of steps.
    is_even = processes == 1 or config.games % (processes * size) == 0
    if not is_even and not ALGORITHMS.find(config.algorithm).uses_shards:
        raise InputError(
            f"{config.algorithm} needs an equal share of the games in each of {processes} "
            f"processes: make games a multiple of {processes * size}"
        )


def _is_a_worker() -> bool:
    """Whether the program shares out work by itself, as a sweep does."""
    is_main = threading.current_thread() is threading.main_thread()
    is_child = multiprocessing.parent_process() is not None
    return not is_main or is_child or torch.distributed.is_initialized()


def _suits_ranks(config: Config) -> bool:
    """An algorithm may step as it likes, and a user's agent may count its calls or pay for them."""
    has_own_agents = any(map(code_in, _unevaluated(config).agents()))
    return ALGORITHMS.find(config.algorithm).uses_shards and not has_own_agents


def _unevaluated(config: Config) -> Config:
    """As the ranks other than 0 see it."""
    return config.model_copy(update={"evaluation": Evaluation(opponents=[])})


class _Job(NamedTuple):
    """Work for another rank, with all that the user has set up in this process."""

    work: Callable[[Ranks], object]
    game: Definition | None
    named: dict[str, object]
    models: dict[str, type]
    algorithms: dict[str, type]
    allows_code: bool
    threads: int
    determinism: int

    def __call__(self, ranks: Ranks) -> None:
        if self.game is not None:
            adopt_game(self.game)
        registry.ADOPTED.update(self.named)
        for kind, classes in ((MODELS, self.models), (ALGORITHMS, self.algorithms)):
            for name, cls in classes.items():
                kind.register(name, cls)
        torch.set_num_threads(self.threads)
        torch.set_deterministic_debug_mode(self.determinism)
        with registry.allowing_code() if self.allows_code else contextlib.nullcontext():
            self.work(ranks)


def packed(work: Callable[[Ranks], object], stages: Sequence[Config]) -> bytes:
    """A job for `launched`. It holds the user's code itself, so no script or module runs again."""
    names = {name for each in stages for name in _unevaluated(each).functions()}
    game = definition_of(get_game(stages[0].game))
    found = {name: registry.already_imported(name) for name in names if registry.is_code(name)}
    named = {name: each for name, each in found.items() if each is not None}
    code = game, named, MODELS.registered(), ALGORITHMS.registered()
    settings = torch.get_num_threads(), torch.get_deterministic_debug_mode()
    try:
        with pickling_code_of(code):
            return cloudpickle.dumps(_Job(work, *code, registry.code_is_allowed(), *settings))
    except Exception as error:
        raise FailedToStart from InputError(
            f"cannot send your code to other processes ({error}): set processes=1"
        )
