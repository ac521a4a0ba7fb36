"""Proximal policy optimisation in self-play, with a critic that sees every hand."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.network import NO_OPTION, Scaled, build_network
from ..agents.network_agent import sample_places
from ..envs import Game, get_game
from .collection import Position, SelfPlay, Turn
from .config import Config
from .learner import Learner, Lesson
from .ranks import Ranks


class Critic(nn.Module):
    """Each seat's expected return, from the policy's reading of the view and the hidden cards."""

    def __init__(self, game: Game, policy_width: int, width: int) -> None:
        super().__init__()
        self.hidden = Scaled(game.hidden)
        self.read_hidden = nn.Linear(game.hidden.size, width)
        self.read_situation = nn.Linear(policy_width, width, bias=False)
        self.values = nn.Sequential(
            nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True), nn.Linear(width, game.seats)
        )

    def forward(self, situation: Tensor, movers: np.ndarray, hidden: np.ndarray) -> Tensor:
        """[games, seats], by seat number."""
        both = self.read_situation(situation) + self.read_hidden(self.hidden(hidden))
        from_mover = self.values(both)
        from_mover = from_mover - from_mover.mean(1, keepdim=True)  # returns sum to zero
        seats = from_mover.shape[1]
        offsets = (np.arange(seats) - movers[:, None]) % seats
        return from_mover.gather(1, torch.from_numpy(offsets).to(situation.device))


class Notes(NamedTuple):
    log_chances: Tensor
    values: np.ndarray


def advantages(turns: list[Turn[Notes]], last_values: np.ndarray, decay: float) -> np.ndarray:
    """[steps, games, seats] Generalised advantage estimates, undiscounted, for every seat."""
    estimates = np.zeros((len(turns), *last_values.shape), np.float32)
    ahead = last_values
    for index, turn in reversed(list(enumerate(turns))):
        estimates[index] = turn.rewards + ~turn.done[:, None] * ahead - turn.notes.values
        ahead = turn.notes.values + decay * estimates[index]
    return estimates


class PPOLearner(Learner):
    losses = ("value_loss", "entropy", "kl")

    def __init__(self, config: Config, ranks: Ranks) -> None:
        game = get_game(config.game)
        network = build_network(game, config.network)
        self.critic = Critic(game, config.network.width, config.ppo.critic_width)
        self.explore = np.array([config.ppo.explore.get(name, 0) for name in game.phases], "f4")
        self.mixed = game.mixed_strategy
        self.play = SelfPlay(config, ranks, network)
        super().__init__(
            config, ranks, network, nn.ModuleList([network, self.critic]), self.play.batch
        )

    def update(self, fraction: float, random: np.random.Generator) -> Lesson:
        def decide(position: Position) -> tuple[np.ndarray, Notes]:
            log_chances, values = self._evaluate(position)
            places = sample_places(log_chances.cpu().numpy(), random)
            return places, Notes(log_chances, values.cpu().numpy())

        with torch.no_grad():
            turns = [self.play.turn(decide) for _ in range(self.config.steps)]
            last_values = self._evaluate(self.play.position())[1].cpu().numpy()
        estimates = advantages(turns, last_values, self.config.ppo.gae_lambda)
        # One step of all the games is a minibatch: its rows are already independent.
        order = [i for _ in range(self.config.ppo.epochs) for i in random.permutation(len(turns))]
        losses = [self._learn(turns[i], estimates[i], fraction) for i in order]
        return Lesson(len(turns) * self.config.games, losses, [turn.finals for turn in turns])

    def _evaluate(self, position: Position) -> tuple[Tensor, Tensor]:
        assert position.hidden is not None
        scores, situation = self.network(position.choices)
        return scores.log_softmax(1), self.critic(situation, position.seat, position.hidden)

    def _learn(self, turn: Turn[Notes], estimates: np.ndarray, fraction: float) -> dict[str, float]:
        ppo, old = self.config.ppo, turn.notes
        log_chances, values = self._evaluate(turn.position)
        change = log_chances - old.log_chances
        chances = log_chances.exp()

        advantage = self.tensor(estimates[np.arange(len(estimates)), turn.position.seat])
        ratio = change.gather(1, self.tensor(turn.places)[:, None]).squeeze(1).exp()
        clipped = ratio.clamp(1 - ppo.clip, 1 + ppo.clip)
        gain = torch.minimum(ratio * advantage, clipped * advantage).mean()

        entropy = -(chances * log_chances).sum(1).mean()
        kl = (chances * change).sum(1).mean()
        value_loss = (values - self.tensor(old.values + estimates)).square().mean()
        loss = ppo.value_weight * value_loss + ppo.kl * kl - gain
        loss -= ppo.entropy.at(fraction) * entropy + self._exploration(turn.position, log_chances)
        if ppo.magnet:
            # A pull towards the averaged policy damps cycling, and does not move an equilibrium.
            averaged = self.averaged(turn.position.choices).scores.log_softmax(1)
            loss += ppo.magnet * (chances * (log_chances - averaged)).sum(1).mean()
        self.descend(loss, fraction)
        return {"value_loss": value_loss.item(), "entropy": entropy.item(), "kl": kl.item()}

    def _exploration(self, position: Position, log_chances: Tensor) -> Tensor | float:
        """A barrier against "never": unlike entropy's, its pull does not fade as a chance does."""
        if not self.explore.any():
            return 0.0
        phases = self.network.game.observation.records(position.choices.observation)["phase"]
        weight = phases @ self.explore / np.diff(position.choices.starts).astype(np.float32)
        legal = torch.where(log_chances > NO_OPTION / 2, log_chances, 0)
        return (self.tensor(weight) * legal.sum(1)).mean()
