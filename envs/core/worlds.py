"""Imagined deals that agree with a seat's view. `table.Worlds` adds the way to a table."""

import contextlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ..errors import IllegalMove, InputError, checked_indices, shown, whole_number
from ..kernels.row import allows, copy_rows, joined_rows, take_rows
from .engine import Engine
from .history import NO_LOGS, Logs
from .past import Past

MOST_WORLDS = 2**20


class BaseWorlds:
    """All of `Worlds` that needs no table."""

    def __init__(
        self, engine: Engine, rows: np.ndarray, logs: Logs | None = None, past: Past | None = None
    ) -> None:
        self.engine, self.rows, self.logs = engine, rows, logs
        self.past = past
        """The moves that all the worlds share, until one of them moves on."""

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def drawn(
        cls, engine: Engine, games: np.ndarray, count: int, key: int, logs: Logs | None = None
    ) -> Self:
        """For each row in turn, `count` worlds that its seat to move cannot tell from it."""
        count = whole_number("count", count, 1, MOST_WORLDS)
        worlds = cls(engine, games, logs).take(np.repeat(np.arange(len(games)), count))
        for game, seat in enumerate(games["seat"].tolist()):
            own = worlds.rows[game * count : (game + 1) * count]
            engine.game.loops.redraw(own, seat, signed_key(key) ^ game)
        return worlds

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All these worlds as one set, in order. They must be of one game."""
        if len({part.engine.game.name for part in parts}) != 1:
            raise InputError("the worlds to be joined must be of one game")
        logs = [part.logs for part in parts if part.logs is not None]
        rows = joined_rows([part.rows for part in parts])
        return cls(parts[0].engine, rows, Logs.joined(logs) if len(logs) == len(parts) else None)

    def take(self, indices: Any) -> Self:
        """Copies of the worlds at these indices, which may repeat and come in any order."""
        indices = checked_indices("indices", indices, len(self), rising=False)
        logs = None if self.logs is None else self.logs.take(indices)
        return type(self)(self.engine, take_rows(self.rows, indices), logs, self.past)

    def step(self, actions: Any, chosen: Any = None, *, skip_forced: bool = True) -> None:
        """Make one action in each chosen world, and by default any after it that leave no choice.

        If any action is illegal, `IllegalMove` names its world and no world changes.
        """
        chosen = self._chosen(chosen)
        actions, logs = self._legal(actions, chosen), self.logs or NO_LOGS
        self.engine.game.loops.imagine(self.rows, *logs, chosen, actions, bool(skip_forced))
        self.past = None

    def play(self, move: str) -> None:
        """Make a whole move, such as "3S 3S", in every world, in place of any actions towards one.

        If it is illegal in any world, `IllegalMove` names that world and no world changes.
        """
        trial = self.take(np.arange(len(self)))
        trial.rows, moves, known = self._at_move_start(self.rows)[0], [], {}
        for index, seen in enumerate(map(bytes, trial.look()[0])):
            if (actions := known.get(seen)) is None:
                before, actions = trial.rows[index].tobytes(), trial._read(index, move)
                # Reading may note cards that the actions leave open, and must then be done in each.
                known[seen] = actions if trial.rows[index].tobytes() == before else None
            moves.append(actions)
        for place in range(max(map(len, moves), default=0)):
            going = [index for index, actions in enumerate(moves) if place < len(actions)]
            trial.step([moves[index][place] for index in going], going, skip_forced=False)
        self.rows, self.logs, self.past = trial.rows, trial.logs, None

    def _read(self, index: int, move: str) -> list[int]:
        """The actions of a move that is legal in this world."""
        row, read_move = self.rows[index : index + 1], self.engine.game.notation.read_move
        with contextlib.suppress(InputError):  # the quick way, for a move of one action
            actions = read_move(row[0], move) if isinstance(move, str) else []
            if len(actions) == 1 and allows(row[0], actions[0]):
                return actions
        try:
            return self.engine.play(row, move)[1]
        except IllegalMove as error:
            raise IllegalMove(f"world {index}: {error}") from None

    def look(self, chosen: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The observations and the action masks of the seats to move."""
        return self.engine.look(self.rows, self._chosen(chosen))[1:]

    def history(self, chosen: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The histories of the seats to move, and their lengths, as `Batch.history` gives them."""
        if self.logs is None:
            raise InputError("these worlds keep no history: draw them with history=True")
        chosen = self._chosen(chosen)
        return self.engine.recall(self.rows, self.logs, chosen, self.rows["seat"][chosen])

    def rule_inputs(self, chosen: Any = None) -> np.ndarray:
        """[worlds, r] int8: each one's rules, whose fields `game.rule_inputs` names."""
        return self.engine.game.rule_inputs.of_rows(self.rows)[self._chosen(chosen)]

    def hidden(self) -> np.ndarray:
        """[worlds, m] int8: what the seat to move does not know in each world."""
        return self.engine.hidden(self.rows)

    def unfinished(self) -> np.ndarray:
        """The indices of the worlds whose deal is not over."""
        return np.flatnonzero(~self.rows["over"])

    @property
    def returns(self) -> np.ndarray:
        """[worlds, seats] The deal's returns, even in a match; zero until it is over."""
        return self.rows["returns"].astype(np.float64)

    def _at_move_start(self, rows: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
        """Copies in which any unfinished move is taken back, and the actions that each had."""
        rows, game = copy_rows(rows), self.engine.game
        picks = [[] if game.put_back is None else game.put_back(row) for row in rows]
        for index in np.flatnonzero([*map(len, picks)]):
            game.loops.relist(rows[index : index + 1])
        return rows, picks

    def _chosen(self, chosen: Any) -> np.ndarray:
        size = len(self)
        return np.arange(size) if chosen is None else checked_indices("chosen", chosen, size)

    def _legal(self, actions: Any, chosen: np.ndarray) -> np.ndarray:
        given, count = np.asarray(actions), len(chosen)
        if given.shape != chosen.shape or (count and given.dtype.kind not in "iu"):
            raise IllegalMove(f"expected {count} whole numbers, one a world, not {shown(actions)}")
        checked = given.astype(np.int64)
        index = self.engine.game.loops.first_refused(self.rows, chosen, checked, 0, count)
        if index < 0:
            return checked
        world = self.rows[chosen[index]]
        cause = "the deal is over" if world["over"] else f"seat {world['seat']}'s mask forbids it"
        raise IllegalMove(f"world {chosen[index]} cannot take action {given[index]}: {cause}")


def signed_key(key: int) -> int:
    """A user's key of 64 bits, as the kernels' signed number with the same bits."""
    key = whole_number("key", key, -(2**63), 2**64 - 1)
    return key - 2**64 * (key >= 2**63)
