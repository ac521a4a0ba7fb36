"""Where a learner's decisions come from: one network moving in a batch of games."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from .. import agents
from ..agents.choices import Choices
from ..agents.network import Network
from ..envs import Batch, Step
from ..envs.players import choose_actions
from .config import Config
from .ranks import Ranks

Notes = TypeVar("Notes")


class Position(NamedTuple):
    """One decision in each of some games."""

    seat: np.ndarray
    choices: Choices
    hidden: np.ndarray
    """For a critic. It is empty unless all the games are in step."""


class Turn(NamedTuple, Generic[Notes]):
    position: Position
    places: np.ndarray
    """Of the chosen actions, among their decisions' options."""
    notes: Notes
    """What the learner worked out when it chose."""
    rewards: np.ndarray
    done: np.ndarray
    finals: np.ndarray


Decide = Callable[[Position], tuple[np.ndarray, Notes]]


class SelfPlay:
    """Moves that leave no choice are made by the engine, and never reach the network."""

    def __init__(self, config: Config, ranks: Ranks, network: Network) -> None:
        game, games, seed, rules = config.game, config.games, config.seed, config.rules
        self.batch = Batch(game, games, seed, rules, first=ranks.first_deal, skip_forced=True)
        self._network = network
        self._step: Step | None = None
        self.batch.reset()
        # Compile now, so that the run's clock does not count it.
        self.position()
        self.batch.step([], rows=[])

    def position(self, rows: np.ndarray | None = None) -> Position:
        step = self._step if rows is None and self._step is not None else self.batch.look(rows)
        choices = self._network.choices(step.observation, step.action_mask)
        return Position(step.seat, choices, self.batch.hidden() if rows is None else np.zeros(0))

    def prepare(self, random: np.random.Generator) -> None:
        """Call this before each update's turns."""

    def turn(self, decide: Decide[Notes], rows: np.ndarray | None = None) -> Turn[Notes]:
        """Make one decision in every game, or in these."""
        position = self.position(rows)
        places, notes = decide(position)
        step = self.batch.step(position.choices.action_at(places), rows)
        self._step = step if rows is None else None
        finals = self.batch.finals(step.done if rows is None else rows[step.done])
        return Turn(position, places, notes, step.rewards, step.done, finals)


class AgainstOpponent(SelfPlay):
    """The network has one lineup of each game, and a frozen agent has the other seats."""

    def __init__(self, config: Config, ranks: Ranks, network: Network, opponent: str) -> None:
        super().__init__(config, ranks, network)
        game = self.batch.game
        self._opponent = agents.load(opponent, config.game, config.rules, seed=0)
        lineups = np.array([np.isin(range(game.seats), seats) for seats in game.lineups])
        self._learners = lineups[np.arange(config.games) % len(lineups)]

    def prepare(self, random: np.random.Generator) -> None:
        self._opponent.reseed(int(random.integers(2**32)))
        self._play_opponent(np.arange(self.batch.size))

    def turn(self, decide: Decide[Notes], rows: np.ndarray | None = None) -> Turn[Notes]:
        turn = super().turn(decide, rows)
        moved = np.arange(self.batch.size) if rows is None else rows
        rewards, done = self._play_opponent(moved)
        # Where the learner ended a deal, what ends after it is a deal in which it had no say.
        rewards = np.where(turn.done[:, None], turn.rewards, rewards)
        done |= turn.done
        return turn._replace(rewards=rewards, done=done, finals=self.batch.finals(moved[done]))

    def _play_opponent(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Until the learner is to move. Gives the first ending in each row."""
        self._step, step, places = None, self.batch.look(rows), np.arange(len(rows))
        rewards, done = step.rewards.copy(), step.done.copy()
        while (theirs := ~self._learners[rows[places], step.seat]).any():
            places, step = places[theirs], step.select(theirs)
            whose = np.zeros(len(places), np.int64)
            actions = choose_actions(self.batch, rows[places], step, [self._opponent], whose)
            step = self.batch.step(actions, rows[places])
            rewards[places] += step.rewards * ~done[places, None]
            done[places] |= step.done
        return rewards, done


def new_play(config: Config, ranks: Ranks, network: Network) -> SelfPlay:
    if config.opponent is None:
        return SelfPlay(config, ranks, network)
    return AgainstOpponent(config, ranks, network, config.opponent)
