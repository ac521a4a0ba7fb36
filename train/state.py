"""Everything that changes as a run trains, and how it is saved and restored."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from ..agents import weights
from ..agents.loading import weights_path
from ..agents.network_agent import NetworkAgent
from ..envs import Game, InputError, get_game
from ..envs.files import write_whole
from ..envs.kernels.row import joined_rows
from .config import Config
from .dmc import DMCLearner
from .guiding import GuideLearner
from .hardware import matrix_precision
from .learner import Learner
from .ppo import PPOLearner
from .ranks import Ranks
from .runs import RunFolder


class RunState:
    """What an update does depends on the config and the updates before it, never on the clock."""

    def __init__(self, config: Config, ranks: Ranks) -> None:
        self.config, self.ranks, self.game = config, ranks, get_game(config.game)
        # The same seed gives every rank the same first weights.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.learner = _learner_class(config.algorithm)(config, ranks)
        self.updates, self.decisions, self.seconds = 0, 0, 0.0

    @property
    def columns(self) -> list[str]:
        statistics = [f"play/{name}" for name in self.game.statistics(np.zeros(0, self.game.row))]
        return [*(f"learn/{name}" for name in self.learner.losses), *statistics]

    def agent(self) -> NetworkAgent:
        rules = self.game.rulebook.resolve(self.config.rules)
        return NetworkAgent("the run", self.learner.averaged, rules, self.learner.mixed, seed=0)

    def update(self) -> dict[str, float]:
        random = np.random.default_rng([self.config.seed, self.updates, self.ranks.rank])
        with matrix_precision(self.config.precision):
            lesson = self.learner.update(self.decisions / self.config.anneal_decisions, random)
        self.updates += 1
        self.decisions += self.ranks.total(lesson.decisions)
        self.learner.average(self.updates)
        finals = joined_rows([np.zeros(0, self.game.row), *lesson.finals])
        samples = {f"play/{name}": each for name, each in self.game.statistics(finals).items()}
        for name in self.learner.losses:
            samples[f"learn/{name}"] = np.array([each[name] for each in lesson.losses])
        return {name: float(each.mean()) for name, each in samples.items() if each.size}

    def save(self, folder: RunFolder) -> None:
        """Every rank calls this, and one writes."""
        self.learner.check_health()
        games = {
            f"games.{name}": self.ranks.gathered(torch.from_numpy(array))
            for name, array in self.learner.batch.position().items()
        }
        if not self.ranks.writes:
            return
        clock = {
            "updates": torch.tensor(self.updates),
            "decisions": torch.tensor(self.decisions),
            "seconds": torch.tensor(self.seconds, dtype=torch.float64),
        }
        state = clock | games | self.learner.state()
        write_whole(
            folder.checkpoint,
            weights.serialise(self.agent(), state, {"config": self.config.to_toml()}),
        )
        write_whole(folder.weights, weights.serialise(self.agent()))

    def start_from(self, source: str) -> None:
        """Begin with the weights of `best`, a run or a weights file."""
        label, policy, state = _fullest_copy(
            weights_path(source, self.game, self.config.rules), self.game
        )
        theirs, ours = (
            shape.model_dump(exclude={"cutoff", "guide"})
            for shape in (label.network, self.config.network)
        )
        if unlike := [
            f"network.{key} = {theirs[key]!r}" for key in ours if ours[key] != theirs[key]
        ]:
            raise InputError(f"to start from {source}, set {', '.join(unlike)}")
        critic = weights.under("guide.critic.", policy) or weights.under("trained.1.", state)
        self.learner.start_from(
            {name: each for name, each in policy.items() if not name.startswith("guide.")}, critic
        )

    def restore(self, folder: RunFolder) -> None:
        if folder.checkpoint.exists():
            try:
                self._restore(*weights.read(folder.checkpoint, self.game)[1:])
            except (KeyError, RuntimeError, TypeError, InputError) as error:
                raise InputError(
                    f"{folder.checkpoint} is not a checkpoint of this run's config.toml"
                ) from error
        elif folder.weights.exists():
            raise InputError(f"{folder.path} has lost its {folder.checkpoint.name}")
        newest, oldest = self.ranks.largest([self.updates, -self.updates])
        if newest != -oldest:
            raise InputError(
                f"the ranks see different checkpoints in {folder.path}: share one folder"
            )

    def _restore(self, averaged: dict[str, torch.Tensor], state: dict[str, torch.Tensor]) -> None:
        games, rank = weights.under("games.", state), self.ranks.rank
        if rank < len(games["numbers"]):  # a rank that the run did not have before starts afresh
            self.learner.batch.restore(**{name: each[rank].numpy() for name, each in games.items()})
        self.learner.restore(averaged, state)
        self.updates, self.decisions = int(state["updates"]), int(state["decisions"])
        self.seconds = float(state["seconds"])


def _fullest_copy(
    path: Path, game: Game
) -> tuple[weights.Label, dict[str, torch.Tensor], dict[str, torch.Tensor]]:
    """A run's checkpoint also has its critic; but if that is lost or damaged, its weights do."""
    try:
        return weights.read(RunFolder(path).checkpoint, game)
    except InputError:
        return weights.read(weights.weights_file(path), game)


def _learner_class(algorithm: str) -> Callable[[Config, Ranks], Learner]:
    if algorithm == "sb3":
        from .maskable import MaskableLearner  # Stable-Baselines3 is optional

        return MaskableLearner
    return {"ppo": PPOLearner, "dmc": DMCLearner, "guide": GuideLearner}[algorithm]
