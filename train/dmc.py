"""Deep Monte Carlo, the method of DouZero: an action's score learns the return that followed it."""

import numpy as np
import torch

from ..agents.choices import Choices
from .collection import Position, Turn, new_play
from .config import Config
from .learner import Learner, Lesson, minibatches, new_network
from .ranks import Ranks


class DMCLearner(Learner):
    """An update plays one whole deal in each game, and learns from it in `steps` minibatches."""

    losses = ("value_loss",)
    mixed = False

    def __init__(self, config: Config, ranks: Ranks) -> None:
        network = new_network(config)
        self.play = new_play(config, ranks, network)
        super().__init__(config, ranks, network, network, self.play.batch)

    def update(self, fraction: float, random: np.random.Generator) -> Lesson:
        self.play.prepare(random)
        with torch.no_grad():
            turns, returns = self._play_deals(self.config.dmc.epsilon.at(fraction), random)
        choices = Choices.joined([turn.position.choices for turn in turns])
        places = np.concatenate([turn.places for turn in turns])
        losses = []
        for part in minibatches(len(places), self.config.steps, random):
            scores = self.network(choices.take(part)).scores
            predicted = scores.gather(1, self.tensor(places[part])[:, None]).squeeze(1)
            loss = (predicted - self.tensor(returns[part])).square().mean()
            self.descend(loss, fraction)
            losses.append({"value_loss": loss.item()})
        return Lesson(len(places), losses, [turn.finals for turn in turns])

    def _play_deals(
        self, epsilon: float, random: np.random.Generator
    ) -> tuple[list[Turn[None]], np.ndarray]:
        """The turns, and for each of their decisions what its seat got in the end."""

        def decide(position: Position) -> tuple[np.ndarray, None]:
            best = self.network(position.choices).scores.argmax(1).cpu().numpy()
            any_place = random.integers(np.diff(position.choices.starts))
            return np.where(random.random(len(best)) < epsilon, any_place, best), None

        turns, games = [], []
        rows = np.arange(self.batch.size)
        returns = np.zeros((self.batch.size, self.batch.game.seats), np.float32)
        while len(rows):
            turns.append(turn := self.play.turn(decide, rows))
            games.append(rows)
            returns[rows] = turn.rewards
            rows = rows[~turn.done]
        seats = np.concatenate([turn.position.seat for turn in turns])
        return turns, returns[np.concatenate(games), seats]
