"""Where an algorithm's decisions come from: one network moving in a batch of games."""

import copy
import functools
from collections.abc import Callable, Collection, Sequence
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
import torch

from ... import agents
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download
from ...agents.neural.network import Network
from ...arena.play.games import forks
from ...envs import Batch, InputError, Step
from ...envs.core.inputs import Inputs
from ...envs.core.turns import choose_actions
from ...envs.kernels.chance import stream_key
from ...envs.kernels.row import joined_rows
from ..distributed.ranks import Ranks
from ..settings import RunSettings
from .roles import NETWORK, ROLES, groups_of, roles_of
from .sampling import draw
from .shaping import Shaping

MOST_IDLE_DEALS = 5000
"""After so many in a row with no decision for the network, there is taken to be none."""
WORTH_A_PASS = 1 / 8
"""In whole deals, the network moves again once this share of the games wait for it."""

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
    """[games, seats] The game's, or with `reward` that function's."""
    done: np.ndarray
    finals: np.ndarray
    """The last rows of the deals that ended."""


class Deals(NamedTuple):
    """All the network's decisions in one deal of each game."""

    decisions: Decisions
    choices: np.ndarray
    """Each chosen action's index among its decision's legal ones."""
    returns: np.ndarray
    """What each decision's seat got from then on; with `repeats`, over the other playings."""
    finals: list[np.ndarray]

    def take(self, rows: np.ndarray) -> "Deals":
        return Deals(self.decisions.take(rows), self.choices[rows], self.returns[rows], [])


Decide = Callable[[Position], tuple[np.ndarray, Notes]]


class SelfPlay:
    """A batch of games in which the network makes every decision that no frozen agent is given.

    Moves that leave no choice are made by the engine, and never reach the network.
    """

    def __init__(
        self, config: RunSettings, ranks: Ranks, network: Network, also: Collection[str] = ()
    ) -> None:
        """`also` names inputs to compute beside those that the model needs."""
        game, games, seed, rules = config.game, config.games, config.seed, config.rules
        self.batch = Batch(game, games, seed, rules, first=ranks.first_deal, skip_forced=True)
        self.rows = np.arange(games)
        """Its own games in the batch, which are all of them unless it is a shard."""
        self._network, self._also = network, also
        self._forgetful = self.rows >= games - round(config.without_history * games)
        self._step: Step | None = None
        self._roles, self._groups = roles_of(config), groups_of(config)
        self._key = stream_key("frozen agents", seed)
        names = config.frozen_agents()
        loaded = {name: agents.load(name, game, config.rule_sets, 0) for name in {*names.values()}}
        self.frozen = {role: loaded[name] for role, name in names.items()}
        """By role. With `snapshots.share`, the run gives each update's opponent."""
        self._shaping = None if config.reward is None else Shaping(config.reward)
        self._block = config.block_size
        self.batch.reset(records=config.starts, shuffle=config.starts is not None)
        if config.repeats > 1:
            numbers = self.batch.numbers()
            numbers[self._groups] = numbers[self._groups[:, :1]]
            self.batch.restore(numbers, np.zeros(games, np.int64), np.zeros((games, 0), np.int16))
        # Compile now, so that the run's clock does not count it.
        self.position()
        self.batch.step([], rows=[])

    @property
    def can_be_split(self) -> bool:
        return all(agent.parallel_by_default for agent in self.frozen.values())

    def split(self, shards: int) -> Sequence[Self]:
        """Shards of the games, for threads to play side by side until the update ends."""
        if shards == 1:
            return [self]
        self._step = None
        if self._network.reads_history or self.frozen:
            self.batch.keep_history()
        return [self._shard(each) for each in np.array_split(self._groups, shards) if len(each)]

    def _shard(self, groups: np.ndarray) -> Self:
        shard = copy.copy(self)
        shard.rows, shard._groups = np.sort(groups, axis=None), groups
        shard.frozen = copy.deepcopy(self.frozen)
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
        for agent in self.frozen.values():
            agent.reseed(int(random.integers(2**32)))
        if self.frozen:
            self._play_frozen(self.rows, self.batch.look(self.rows))

    def turn(self, decide: Decide[Notes], rows: np.ndarray | None = None) -> Transition[Notes]:
        """Make one decision in every game, or in these.

        `decide(position)` gives the choices, and any notes to keep with them.
        """
        turn, step = self._move(decide, rows)
        if not self.frozen:
            return turn
        rewards, done, _ = self._play_frozen(chosen := self.rows if rows is None else rows, step)
        return turn._replace(rewards=rewards, done=done, finals=self.batch.finals(chosen[done]))

    def _move(
        self, decide: Decide[Notes], rows: np.ndarray | None
    ) -> tuple[Transition[Notes], Step]:
        """The network's own step, before any frozen agent has moved."""
        position, chosen = self.position(rows), self.rows if rows is None else rows
        choices, notes = decide(position)
        step = self._make(position.decisions.action_at(choices), chosen)
        self._step = step if rows is None else None
        finals = self.batch.finals(chosen[step.done])
        return Transition(position, choices, notes, step.rewards, step.done, finals), step

    def _make(self, actions: np.ndarray, rows: np.ndarray) -> Step:
        if self._shaping is None:
            return self.batch.step(actions, rows)
        return self._shaping.step(self.batch, actions, rows)

    def _play_frozen(
        self, rows: np.ndarray, step: Step, share: float = 1
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Go on from this step until the network is to move in that share of its rows.

        Gives each row's rewards until its deal ends, whether it did, and whether the network is
        due. In any later deal the network had no say.
        """
        self._step, waiting, idle = None, np.arange(len(rows)), 0
        rewards, done, due = step.rewards.copy(), step.done.copy(), np.zeros(len(rows), np.bool_)
        seated = [ROLES.index(role) for role in self.frozen]
        players, indices = [*self.frozen.values()], np.zeros(len(ROLES), np.int64)
        indices[seated] = range(len(seated))
        while len(waiting):
            roles = self._roles_due(rows[waiting], step)
            if not (theirs := roles != NETWORK).all():
                due[waiting[~theirs]] = True
                if due.mean() >= share:
                    break
                waiting, step, roles, idle = waiting[theirs], step.select(theirs), roles[theirs], 0
            going = rows[waiting]
            keys = self._luck(going)
            actions = choose_actions(self.batch, going, step, players, indices[roles], keys)
            step = self._make(actions, going)
            rewards[waiting] += step.rewards * ~done[waiting, None]
            done[waiting] |= step.done
            if (idle := idle + step.done.sum()) > MOST_IDLE_DEALS:
                rules = self.batch.game.rulebook.describe(self.batch.rules_of(int(going[0])))
                raise InputError(
                    f"in {MOST_IDLE_DEALS:,} deals under {rules}, the frozen agents left the "
                    "network no decision: give it other phases, starts, rules or agents"
                )
        return rewards, done, due

    def _roles_due(self, rows: np.ndarray, step: Step) -> np.ndarray:
        phases = self.batch.game.observation.records(step.observation)["phase"].argmax(1)
        if self.batch.starts is not None:
            # A start may leave a seat no move, so a game takes another's seating for each deal.
            size = self.batch.size
            rows = (rows + self.batch.numbers()[rows] // size % size * self._block) % size
        return self._roles[rows, step.seat, phases]

    def _luck(self, rows: np.ndarray) -> np.ndarray:
        """Keys that go by the deal and the step, so that the repeats of a deal draw alike."""
        deals = forks(np.full(len(rows), self._key), self.batch.numbers()[rows])
        return forks(deals, self.batch.steps()[rows])

    def _regroup(self) -> None:
        """Bring each deal's repeats together again.

        A frozen agent with chance of its own may have left the network out of only some of them.
        """
        while True:
            numbers = self.batch.numbers()[self._groups]
            if not len(behind := self._groups[numbers < numbers.max(1, keepdims=True)]):
                return
            self.batch.abandon(np.sort(behind))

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
        """Finish each game's deal. Gives the steps, and [decisions, seats] their returns.

        `decide(rows, position)` is also told which games are still going. A return is the sum of
        the rewards from its decision on. With `repeats`, it is less the mean of the deal's other
        playings, which takes out the luck of the cards.
        """
        self._regroup()
        self.prepare(random)
        turns, games, earlier, rows = [], [], [], self.rows
        totals = np.zeros((self.batch.size, self.batch.game.seats), np.float32)
        going = np.zeros(self.batch.size, np.bool_)
        while len(rows):
            turn, step = self._move(functools.partial(decide, rows), rows)
            games.append(rows)
            earlier.append(totals[rows])
            totals[rows] += turn.rewards
            going[rows] = ~turn.done
            rows = rows[~turn.done & (self._roles_due(rows, step) == NETWORK)]
            # Games leave the network's phases at different times, and must not be played out alone.
            while not len(rows) and len(rows := np.flatnonzero(going)):
                rewards, done, due = self._play_frozen(rows, self.batch.look(rows), WORTH_A_PASS)
                totals[rows] += rewards
                going[rows] = ~done
                turn = turn._replace(
                    finals=joined_rows([turn.finals, self.batch.finals(rows[done])])
                )
                rows = rows[due & ~done]
            turns.append(turn)
        if (repeats := self._groups.shape[1]) > 1:
            own = totals[self._groups]
            totals[self._groups] -= (own.sum(1, keepdims=True) - own) / (repeats - 1)
        return turns, totals[np.concatenate(games)] - np.concatenate(earlier)
