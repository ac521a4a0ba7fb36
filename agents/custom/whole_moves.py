"""Seats a `Player`, or an `Agent` with its own `move`: one copy for each seat of each game."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...envs import Batch, Game, IllegalMove, InputError, PolicyError, Table, View
from ...envs.core.inputs import Inputs, episode_of, name_move
from ...envs.errors import BrokenRule, shown
from ..agent import Agent, PureAgent
from ..core.checks import view_to_move, views_for
from ..core.randomness import fresh_key, generator
from ..player import AnsweredMove, FallbackMove, Player, checked_games_at_once
from .copies import checked_copy, own_copy
from .per_seat import ByTable, seat_copy
from .wrapper import Wrapper


@dataclass
class _Seat:
    """One seat of one episode."""

    episode: int
    player: Player | Agent
    actions: list[int] = field(default_factory=list)
    """Those of its last move."""
    after: Any = None
    """The moves that had been made when it chose that one."""
    asked: int = 0
    fallbacks: int = 0

    def move(self, view: View, random: np.random.Generator) -> Any:
        if isinstance(self.player, Agent):  # at a table whose hidden cards are redrawn
            return self.player.move(view.table(fresh_key(random)))
        self.player.use_chance(random)
        return self.player.play(view)


class WholeMoveAgent(Wrapper, PureAgent):
    """Asks a seat's copy once for each move, and gives out the move's actions one at a time."""

    needs_views = whole_moves = True

    def __init__(self, name: str, game: Game, original: Player | type[Player] | Agent) -> None:
        super().__init__(name, game, 0 if isinstance(original, Agent) else None)
        (_check_class if isinstance(original, type) else checked_copy)(name, original)
        self.original, self._seats = original, ByTable()
        if original.games_at_once is not None:
            self.games_at_once = checked_games_at_once(original.games_at_once)

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions = np.empty(len(inputs), np.int64)
        for index, view in enumerate(views_for(self.name, inputs)):
            try:
                actions[index] = self._next_action(inputs, index, view)
            except PolicyError as error:
                error.row = episode_of(inputs, index)[1]
                raise
        return actions

    def move(self, position: View | Table) -> str:
        view = view_to_move(self.name, self.game, position)
        seat = self._seat(position, 0, 0, view.seat, self.random)
        return self._asked(seat, view, self.random)[0]

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        own = self._seats.get(batch, {}).get((row, seat))
        return (0, 0) if own is None else (own.asked, own.fallbacks)

    def _next_action(self, inputs: Inputs, index: int, view: View) -> int:
        random = generator(inputs, index, self.random)
        seat = self._seat(*episode_of(inputs, index), view.seat, random)
        # A batch that skips forced actions may begin or finish a move without asking.
        if not view.picks or seat.after != view.moves:
            move, seat.actions = self._asked(seat, view, random)
            seat.after = view.moves if len(seat.actions) > 1 else None
            if len(seat.actions) == 1:
                name_move(inputs, index, move)
        if tuple(seat.actions[: len(view.picks)]) != view.picks:
            raise PolicyError(f"{self.name} chose a move without the cards that were picked for it")
        return seat.actions[len(view.picks)]

    def _seat(
        self, table: Any, row: int, episode: int, seat: int, random: np.random.Generator
    ) -> _Seat:
        seats: dict[tuple[int, int], _Seat] = self._seats.setdefault(table, {})
        if (row, seat) not in seats or seats[row, seat].episode != episode:
            seats[row, seat] = _Seat(episode, self._guarded(self._new_player, random))
        return seats[row, seat]

    def _new_player(self, random: np.random.Generator) -> Player | Agent:
        if isinstance(self.original, type):
            return self.original()
        if isinstance(self.original, Agent):
            return seat_copy(self.original, random)
        return own_copy(self.original, fresh_key(random))

    def _asked(self, seat: _Seat, view: View, random: np.random.Generator) -> tuple[str, list[int]]:
        """The seat's move, and its actions."""
        move = self._guarded(seat.move, view, random)
        if not isinstance(move, str):
            raise PolicyError(f"{self.name} must return a move as text, not {shown(move)}")
        seat.asked += isinstance(move, AnsweredMove | FallbackMove)
        seat.fallbacks += isinstance(move, FallbackMove)
        try:
            return str(move), view.actions_of(move)
        except IllegalMove as error:
            raise BrokenRule(f"{self.name} broke a rule: {error}") from None

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            raise PolicyError(f"{self.name} raised {type(error).__name__}: {error}") from error


def _check_class(name: str, player: Any) -> None:
    if inspect.isabstract(player):
        raise InputError(f"{name} must define {', '.join(sorted(player.__abstractmethods__))}")
    try:
        inspect.signature(player).bind()
    except TypeError:
        raise InputError(f"{name} takes arguments, so give an instance of it") from None
