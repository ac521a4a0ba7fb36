"""Policies that think in cards and whole moves, and how they are asked for actions."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..envs import Batch, Game, IllegalMove, InputError, PolicyError, Table, View
from ..envs.core.inputs import Inputs, episode_of, name_move
from ..envs.errors import BrokenRule, shown, whole_number
from .agent import Agent, view_to_move, views_for
from .core.chance import fresh_key, generator, one_hot
from .custom.copies import checked_copy, own_copy
from .custom.per_seat import ByTable, seat_copy

MOST_AT_ONCE = 256


class Player(ABC):
    """Each seat of each game gets its own instance, so it may remember what it has seen.

    Give the class wherever an agent goes. Or give an instance, which is copied for each seat.
    """

    games_at_once: int | None = None
    """If it waits on calls, set this, and the arena plays so many games side by side in threads."""

    @abstractmethod
    def play(self, view: View) -> str:
        """A whole move in notation, such as one of `view.legal_moves()`."""

    def use_chance(self, random: np.random.Generator) -> None:  # noqa: B027
        """Is called before each move. A player that draws from this can be reproduced."""

    def fingerprint(self) -> str:
        """Its settings, so that a journal of games with other settings is refused."""
        return ""


class Chosen(str):
    """A move that a player which can fail did choose. The arena counts these and fallbacks."""


class Fallback(str):
    """A move that a player made at random, because it failed to choose one."""


Ask = Callable[[View, np.random.Generator], Any]


@dataclass
class _Seat:
    """One seat of one episode."""

    episode: int
    ask: Ask
    actions: list[int] = field(default_factory=list)
    """Of its last move."""
    after: Any = None
    """The moves that had been made when it chose that one."""
    tried: int = 0
    fallbacks: int = 0


class WholeMoveAgent(Agent, ABC):
    """Is asked once for each move, whose actions it then gives out one at a time."""

    needs_views = True
    whole_moves = True
    can_be_copied = False

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        super().__init__(name, game, seed)
        self._seats = ByTable()

    @abstractmethod
    def sit_down(self, random: np.random.Generator) -> Ask:
        """What gives the moves of one seat in one game."""

    def policy(self, inputs: Inputs) -> np.ndarray:
        return one_hot(self.game, self.sample(inputs))

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions = np.empty(len(inputs), np.int64)
        for place, view in enumerate(views_for(self, inputs)):
            try:
                actions[place] = self._next_action(inputs, place, view)
            except PolicyError as error:
                error.row = episode_of(inputs, place)[1]
                raise
        return actions

    def move(self, position: View | Table) -> str:
        view = view_to_move(self, position)
        seat = self._seat(position, 0, 0, view.seat, self.random)
        return self._asked(seat, view, self.random)[0]

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        own = self._seats.get(batch, {}).get((row, seat))
        return (0, 0) if own is None else (own.tried, own.fallbacks)

    def _next_action(self, inputs: Inputs, place: int, view: View) -> int:
        random = generator(inputs, place, self.random)
        seat = self._seat(*episode_of(inputs, place), view.seat, random)
        # A batch that skips forced actions may begin or finish a move without asking.
        if not view.picks or seat.after != view.moves:
            move, seat.actions = self._asked(seat, view, random)
            seat.after = view.moves if len(seat.actions) > 1 else None
            if len(seat.actions) == 1:
                name_move(inputs, place, move)
        if tuple(seat.actions[: len(view.picks)]) != view.picks:
            raise PolicyError(f"{self.name} chose a move without the cards that were picked for it")
        return seat.actions[len(view.picks)]

    def _seat(
        self, table: Any, row: int, episode: int, seat: int, random: np.random.Generator
    ) -> _Seat:
        seats: dict[tuple[int, int], _Seat] = self._seats.setdefault(table, {})
        if (row, seat) not in seats or seats[row, seat].episode != episode:
            seats[row, seat] = _Seat(episode, self._guarded(self.sit_down, random))
        return seats[row, seat]

    def _asked(self, seat: _Seat, view: View, random: np.random.Generator) -> tuple[str, list[int]]:
        move = self._guarded(seat.ask, view, random)
        if not isinstance(move, str):
            raise PolicyError(f"{self.name} must return a move as text, not {shown(move)}")
        seat.tried += isinstance(move, Chosen | Fallback)
        seat.fallbacks += isinstance(move, Fallback)
        try:
            return str(move), view.actions_of(move)
        except IllegalMove as error:
            raise BrokenRule(f"{self.name} broke a rule: {error}") from None

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            raise PolicyError(f"{self.name} raised {type(error).__name__}: {error}") from error


class PlayerAgent(WholeMoveAgent):
    def __init__(self, name: str, game: Game, player: Player | type[Player]) -> None:
        super().__init__(name, game, None)
        self._player = _checked(name, player)
        if player.games_at_once is not None:
            self.games_at_once = checked_games_at_once(player.games_at_once)

    def fingerprint(self) -> str:
        return "" if isinstance(self._player, type) else self._player.fingerprint()

    def sit_down(self, random: np.random.Generator) -> Ask:
        if isinstance(self._player, type):
            return _AskPlayer(self._player())
        return _AskPlayer(own_copy(self._player, fresh_key(random)))


@dataclass
class _AskPlayer:
    player: Player

    def __call__(self, view: View, random: np.random.Generator) -> Any:
        self.player.use_chance(random)
        return self.player.play(view)


def checked_games_at_once(count: Any) -> int:
    return whole_number("games_at_once", count, 1, MOST_AT_ONCE)


def _checked(name: str, player: Player | type[Player]) -> Player | type[Player]:
    if not isinstance(player, type):
        return checked_copy(name, player)
    if inspect.isabstract(player):
        raise InputError(f"{name} must define {', '.join(sorted(player.__abstractmethods__))}")
    try:
        inspect.signature(player).bind()
    except TypeError:
        raise InputError(f"{name} takes arguments, so give an instance of it") from None
    return player


class MovingAgent(WholeMoveAgent):
    """Asks an agent that has its own `move`, at a table whose hidden cards are redrawn."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.name, agent.game, 0)
        checked_copy(agent.name, agent)
        self._agent, self.games_at_once = agent, agent.games_at_once

    def fingerprint(self) -> str:
        return self._agent.fingerprint()

    def sit_down(self, random: np.random.Generator) -> Ask:
        return _AskAgent(seat_copy(self._agent, random))


@dataclass
class _AskAgent:
    agent: Agent

    def __call__(self, view: View, random: np.random.Generator) -> Any:
        return self.agent.move(view.table(fresh_key(random)))
