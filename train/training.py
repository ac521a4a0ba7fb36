"""Everything that changes as a run trains, and how it is saved and restored."""

import numpy as np
import torch

from ..agents import weights
from ..agents.network import Network, NetworkAgent
from ..envs import InputError, get_game
from .collection import SelfPlay
from .config import Config
from .hardware import matrix_precision
from .learner import under
from .ppo import PPOLearner
from .runs import RunFolder, write_whole


class Training:
    """What an update does depends on the config and the updates before it, never on the clock."""

    def __init__(self, config: Config, device: torch.device) -> None:
        self.config, self.game = config, get_game(config.game)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.learner = PPOLearner(config, Network(self.game, config.network), device)
        self.play = SelfPlay(config)
        self.updates, self.seconds = 0, 0.0

    @property
    def decisions(self) -> int:
        return self.updates * self.config.steps * self.config.games

    @property
    def columns(self) -> list[str]:
        statistics = [f"play/{name}" for name in self.game.statistics(np.zeros(0, self.game.row))]
        return [*(f"learn/{name}" for name in self.learner.losses), *statistics]

    def agent(self) -> NetworkAgent:
        rules = self.game.rulebook.resolve(self.config.rules)
        return NetworkAgent("the run", self.learner.averaged, rules, self.learner.mixed, seed=0)

    def update(self) -> dict[str, float]:
        random = np.random.default_rng([self.config.seed, self.updates])
        fraction = self.decisions / self.config.anneal_decisions
        with matrix_precision(self.config.precision):
            minibatches = self.learner.update(self.play, fraction, random)
        self.updates += 1
        self.learner.average(self.updates)
        figures = {f"play/{name}": mean for name, mean in self.play.take_statistics().items()}
        for name in self.learner.losses:
            figures[f"learn/{name}"] = float(np.mean([each[name] for each in minibatches]))
        return figures

    def save(self, folder: RunFolder) -> None:
        games = self.play.batch.position()
        state = {
            "updates": torch.tensor(self.updates),
            "seconds": torch.tensor(self.seconds, dtype=torch.float64),
            **{f"games.{name}": torch.from_numpy(array) for name, array in games.items()},
            **self.learner.state(),
        }
        write_whole(folder.checkpoint, weights.serialise(self.agent(), state))
        write_whole(folder.weights, weights.serialise(self.agent()))

    def restore(self, folder: RunFolder) -> None:
        _, averaged, state = weights.read(folder.checkpoint, self.game)
        try:
            self.learner.restore(averaged, state)
            self.play.restore({name: each.numpy() for name, each in under("games.", state).items()})
            self.updates, self.seconds = int(state["updates"]), float(state["seconds"])
        except (KeyError, RuntimeError, TypeError) as error:
            raise InputError(f"{folder.checkpoint} is not a checkpoint of this run") from error
