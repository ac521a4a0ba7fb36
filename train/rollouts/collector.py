"""Where an algorithm's decisions come from: one network moving in a batch of games."""

import copy
import functools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
import torch

from ... import agents
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download
from ...agents.neural.network import Network
from ...envs import Batch, Step
from ...envs.core.inputs import Inputs
from ...envs.core.turns import choose_actions
from ..distributed.ranks import Ranks
from ..settings import RunSettings
from .sampling import draw

Notes = TypeVar("Notes")


class Position(NamedTuple):
    """One decision in each of some games."""

    seat: np.ndarray
    decisions: Decisions
    hidden: np.ndarray
    """The hidden cards, for a critic. It is empty if only some of the games were asked for."""


class Transition(NamedTuple, Generic[Notes]):
    """One step of some games: where they stood, what was chosen, and what followed."""

    position: Position
    choices: np.ndarray
    """Each chosen action's index among its decision's legal ones."""
    notes: Notes
    """What the algorithm worked out when it chose."""
    rewards: np.ndarray
    """[games, seats]"""
    done: np.ndarray
    finals: np.ndarray
    """The last rows of the deals that ended."""


class Deals(NamedTuple):
    """All the network's decisions in one deal of each game."""

    decisions: Decisions
    choices: np.ndarray
    """Each chosen action's index among its decision's legal ones."""
    returns: np.ndarray
    """What each decision's seat got in the end."""
    finals: list[np.ndarray]

    def take(self, rows: np.ndarray) -> "Deals":
        return Deals(self.decisions.take(rows), self.choices[rows], self.returns[rows], [])


Decide = Callable[[Position], tuple[np.ndarray, Notes]]


class SelfPlay:
    """A batch of games in which the network has every seat.

    Moves that leave no choice are made by the engine, and never reach the network.
    """

    def __init__(
        self, config: RunSettings, ranks: Ranks, network: Network, also: Collection[str]
    ) -> None:
        """`also` names inputs to compute beside those that the model needs."""
        game, games, seed, rules = config.game, config.games, config.seed, config.rules
        self.batch = Batch(game, games, seed, rules, first=ranks.first_deal, skip_forced=True)
        self.rows = np.arange(games)
        """Its own games in the batch, which are all of them unless it is a shard."""
        self._network, self._also = network, also
        self._forgetful = self.rows >= games - round(config.without_history * games)
        self._step: Step | None = None
        self.batch.reset()
        # Compile now, so that the run's clock does not count it.
        self.position()
        self.batch.step([], rows=[])

    @property
    def can_be_split(self) -> bool:
        return True

    def split(self, shards: int) -> Sequence[Self]:
        """Shards of the games, for threads to play side by side until the update ends."""
        if shards == 1:
            return [self]
        self._step = None
        if self._network.reads_history:
            self.batch.keep_history()
        return [self._shard(rows) for rows in np.array_split(self.rows, shards)]

    def _shard(self, rows: np.ndarray) -> Self:
        shard = copy.copy(self)
        shard.rows = rows
        return shard

    def position(self, rows: np.ndarray | None = None) -> Position:
        """The decisions that are due in every game, or in these."""
        chosen = self.rows if rows is None else rows
        step = self._step if rows is None and self._step is not None else self.batch.look(chosen)
        inputs, forgetful = Inputs.of_batch(self.batch, chosen, step), self._forgetful[chosen]
        decisions = self._network.encode(inputs, self._also, self.batch.threads, forgetful)
        hidden = self.batch.hidden(chosen) if rows is None else np.zeros(0)
        return Position(step.seat, decisions, hidden)

    def prepare(self, random: np.random.Generator) -> None:
        """Call this before each update's turns."""

    def turn(self, decide: Decide[Notes], rows: np.ndarray | None = None) -> Transition[Notes]:
        """Make one decision in every game, or in these.

        `decide(position)` gives the choices, and any notes to keep with them.
        """
        position, chosen = self.position(rows), self.rows if rows is None else rows
        choices, notes = decide(position)
        step = self.batch.step(position.decisions.action_at(choices), chosen)
        self._step = step if rows is None else None
        finals = self.batch.finals(chosen[step.done])
        return Transition(position, choices, notes, step.rewards, step.done, finals)

    @torch.no_grad()
    def whole_deals(
        self, random: np.random.Generator, choose: Callable[[Decisions], np.ndarray] | None = None
    ) -> Deals:
        """Play each game to the end of its deal, by `choose` or else by sampling the policy."""

        def decide(rows: np.ndarray, position: Position) -> tuple[np.ndarray, None]:
            decisions = position.decisions
            if choose is not None:
                return choose(decisions), None
            (logits,) = download(self._network.legal_logits(decisions)[0])
            return draw(logits, decisions.starts, random).choices, None

        turns, returns = self.turns_to_the_end(random, decide)
        seats = np.concatenate([turn.position.seat for turn in turns])
        return Deals(
            Decisions.joined([turn.position.decisions for turn in turns]),
            np.concatenate([turn.choices for turn in turns]),
            returns[np.arange(len(seats)), seats],
            [turn.finals for turn in turns],
        )

    def turns_to_the_end(
        self,
        random: np.random.Generator,
        decide: Callable[[np.ndarray, Position], tuple[np.ndarray, Notes]],
    ) -> tuple[list[Transition[Notes]], np.ndarray]:
        """Finish each game's deal. Gives the steps, and [decisions, seats] their deals' returns.

        `decide(rows, position)` is also told which games are still going.
        """
        self.prepare(random)
        turns, games, rows = [], [], self.rows
        returns = np.zeros((self.batch.size, self.batch.game.seats), np.float32)
        while len(rows):
            turns.append(turn := self.turn(functools.partial(decide, rows), rows))
            games.append(rows)
            returns[rows] = turn.rewards
            rows = rows[~turn.done]
        return turns, returns[np.concatenate(games)]


class AgainstOpponent(SelfPlay):
    """Games in which the network has one side, and a frozen agent has the other seats.

    With `snapshots.share` that goes for only some games, and the run gives each update's opponent.
    """

    opponent: agents.Agent

    def __init__(
        self, config: RunSettings, ranks: Ranks, network: Network, also: Collection[str]
    ) -> None:
        super().__init__(config, ranks, network, also)
        game = self.batch.game
        lineups = np.array([np.isin(range(game.seats), seats) for seats in game.lineups])
        # The games take a mix's rules in turn, and each of those must meet every lineup.
        turn = len(config.rules) if isinstance(config.rules, list) else 1
        self._learners = lineups[np.arange(config.games) // turn % len(lineups)]
        self._is_snapshot = config.opponent is None
        if config.opponent is None:
            self._learners[math.ceil(config.snapshots.share * config.games) :] = True
        else:
            self.opponent = agents.load(config.opponent, game.name, config.rule_sets, seed=0)

    @property
    def can_be_split(self) -> bool:
        return self._is_snapshot or self.opponent.parallel_by_default

    def split(self, shards: int) -> Sequence[Self]:
        if shards > 1:
            self.batch.keep_history()  # the opponent may ask for it
        return super().split(shards)

    def _shard(self, rows: np.ndarray) -> Self:
        shard = super()._shard(rows)
        shard.opponent = copy.deepcopy(self.opponent)
        return shard

    def prepare(self, random: np.random.Generator) -> None:
        self.opponent.reseed(int(random.integers(2**32)))
        self._play_opponent(self.rows)

    def turn(self, decide: Decide[Notes], rows: np.ndarray | None = None) -> Transition[Notes]:
        turn = super().turn(decide, rows)
        moved = self.rows if rows is None else rows
        rewards, done = self._play_opponent(moved)
        # Where the learner ended a deal, what ends after it is a deal in which it had no say.
        rewards = np.where(turn.done[:, None], turn.rewards, rewards)
        done |= turn.done
        return turn._replace(rewards=rewards, done=done, finals=self.batch.finals(moved[done]))

    def _play_opponent(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Step until the learner is to move. Gives the rewards of the first deal to end in each."""
        self._step, step, waiting = None, self.batch.look(rows), np.arange(len(rows))
        rewards, done = step.rewards.copy(), step.done.copy()
        while (theirs := ~self._learners[rows[waiting], step.seat]).any():
            waiting, step = waiting[theirs], step.select(theirs)
            whose = np.zeros(len(waiting), np.int64)
            actions = choose_actions(self.batch, rows[waiting], step, [self.opponent], whose)
            step = self.batch.step(actions, rows[waiting])
            rewards[waiting] += step.rewards * ~done[waiting, None]
            done[waiting] |= step.done
        return rewards, done


def new_play(
    config: RunSettings, ranks: Ranks, network: Network, also: Collection[str] = ()
) -> SelfPlay:
    kind = SelfPlay if config.opponent is None and not config.snapshots.share else AgainstOpponent
    return kind(config, ranks, network, also)
