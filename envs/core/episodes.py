"""Which episode each row of a batch plays, and its actions so far. All else can be made again."""

import contextlib
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, whole_number
from ..kernels.loops import PROGRESS
from ..kernels.row import joined_rows, take_rows
from ..records.transcripts import Choice, replay_in_place, transcribe, with_moves
from .engine import Engine
from .history import Logs
from .starts import Starts
from .table import Table

NOT_ENDED = -1


class _Opening(NamedTuple):
    """One of an engine's episodes, perhaps with a given deal, and with the moves of a start."""

    engine: Engine
    number: int
    deal: Mapping[str, Any] | None
    moves: Sequence[Choice] = ()

    def rows(self) -> np.ndarray:
        return self.engine.opening(self.number, self.deal)


class Episodes:
    """A batch's bookkeeping. Its rows take turns with the engines, which differ only in rules."""

    def __init__(self, engines: Sequence[Engine], size: int, skip_forced: bool) -> None:
        self._engines, self._size, self._game = engines, size, engines[0].game
        self.blanks = joined_rows([engine.blank for engine in engines])
        self.progress = np.zeros(size, PROGRESS)
        self.starts: Starts | None = None
        """With these, each episode that is not given begins in the middle of a deal."""
        self._given: dict[int, _Opening] = {}
        """By number, what is played in place of the stream's own episode."""
        self._named: dict[int, tuple[int, dict[int, str]]] = {}
        """By row: an episode's number, and by step the moves that its actions alone do not give."""
        self._moved_in = np.full(size, NOT_ENDED)
        """The episode in which each row last moved."""
        longest = self._game.max_steps * max(engines[0].max_deals, 1)
        try:
            self.actions = np.zeros((size, longest), np.int16)
            # A new episode's forced actions overwrite those of the one that has just ended,
            # so the actions that the caller asked for are kept apart.
            self._asked = np.zeros((size, longest), np.int16) if skip_forced else None
        except MemoryError:
            raise InputError(
                f"a batch of {size:,} episodes of up to {longest:,} steps does not fit in "
                "memory: lower size" + " or max_deals" * (engines[0].max_deals > 0)
            ) from None

    def engine_of(self, row: int) -> Engine:
        return self._engines[whole_number("row", row, 0, self._size - 1) % len(self._engines)]

    def start(
        self, numbers: np.ndarray, deals: Sequence[Mapping[str, Any]] | None = None
    ) -> np.ndarray:
        """Every row at the start of its episode, or of its given deal."""
        rows = self._begin(np.arange(self._size), numbers)
        self._given = {} if deals is None else self._give_deals(rows, numbers, deals)
        self.progress["number"], self.progress["steps"], self._moved_in[:] = numbers, 0, NOT_ENDED
        return rows

    def _begin(self, chosen: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return self._engines[0].begin(numbers, self._blanks_of(chosen))

    def _before_actions(
        self, chosen: np.ndarray, numbers: np.ndarray, logs: Logs | None = None
    ) -> np.ndarray:
        if self.starts is None:
            return self._begin(chosen, numbers)
        return self.starts.begin(chosen, numbers, logs)

    def go_to_starts(self, chosen: np.ndarray, logs: Logs | None) -> np.ndarray:
        """These rows at the starts of the episodes that they have just been dealt."""
        # A step that skips forced actions may have played on, even through a whole deal.
        numbers, ended = self.progress["number"][chosen], self._moved_in[chosen]
        numbers = np.where(ended == NOT_ENDED, numbers, ended + self._size)
        self.progress["number"][chosen], self.progress["steps"][chosen] = numbers, 0
        return self._before_actions(chosen, numbers, logs)

    def _blanks_of(self, chosen: np.ndarray) -> np.ndarray:
        mixed = len(self.blanks) > 1
        return take_rows(self.blanks, chosen % len(self.blanks)) if mixed else self.blanks

    def _give_deals(
        self, rows: np.ndarray, numbers: np.ndarray, deals: Sequence[Mapping[str, Any]]
    ) -> dict[int, _Opening]:
        if not isinstance(deals, Sequence) or len(deals) != self._size:
            raise InputError(f"deals must be a list of {self._size}, one for each row")
        for row, deal in enumerate(deals):
            try:
                rows[row : row + 1] = self.engine_of(row).with_deal(rows[row : row + 1], deal)
            except InputError as error:
                raise InputError(f"row {row}: {error}") from None
        write_deal = self._game.notation.write_deal
        return {
            number: _Opening(self.engine_of(row), number, write_deal(rows[row]))
            for row, number in enumerate(numbers.tolist())
        }

    def substitute(
        self, row: int, seed: int, number: int, deal: Mapping[str, Any] | None
    ) -> np.ndarray:
        """The start of an episode of another seed, or of a given deal, in place of a row's own."""
        given = _Opening(self.engine_of(row).reseeded(seed), number, deal)
        opening = given.rows()
        if deal is not None:  # a copy, which the caller cannot change
            given = given._replace(deal=self._game.notation.write_deal(opening[0]))
        own = int(self.progress["number"][row])
        self._given[own], self.progress["steps"][row] = given, 0
        if self.named_moves(row, own):
            del self._named[row]
        if len(self._given) > 3 * self._size:
            needed = {*self.progress["number"].tolist(), *self._moved_in.tolist()}
            self._given = {each: self._given[each] for each in self._given.keys() & needed}
        return opening

    def abandon(self, chosen: np.ndarray) -> np.ndarray:
        """The starts of these rows' next episodes."""
        self.progress["number"][chosen] += self._size
        self.progress["steps"][chosen], self._moved_in[chosen] = 0, NOT_ENDED
        return self._begin(chosen, self.progress["number"][chosen])

    def about_to_take(self, chosen: np.ndarray, actions: np.ndarray) -> None:
        """Remember what `final_record` will need, before a step makes these actions."""
        rows = slice(None) if len(chosen) == self._size else chosen  # a slice is quicker
        self._moved_in[rows] = self.progress["number"][rows]
        if self._asked is not None:
            self._asked[chosen, self.progress["steps"][rows]] = actions

    def name_move(self, row: int, move: str) -> None:
        number, steps = self.progress[row].item()
        self._named[row] = number, self.named_moves(row, number) | {steps: move}

    def named_moves(self, row: int, number: int) -> dict[int, str]:
        episode, moves = self._named.get(row, (number, {}))
        return moves if episode == number else {}

    def _opening(self, row: int, number: int) -> _Opening:
        if number in self._given:
            return self._given[number]
        deal, moves = (None, ()) if self.starts is None else self.starts.written(row, number)
        return _Opening(self.engine_of(row), number, deal, moves)

    def replay(self, chosen: np.ndarray, steps: np.ndarray, logs: Logs) -> tuple[np.ndarray, int]:
        """These rows after so many steps, and how many of the last one's make whole moves."""
        numbers = self.progress["number"][chosen]
        rows = self._before_actions(chosen, numbers, logs)
        for index, number in enumerate(numbers.tolist()):
            if number in self._given:
                rows[index : index + 1], logs.counts[index] = self._given[number].rows(), 0
        actions, blanks = self.actions[chosen], self._blanks_of(chosen)
        return rows, self._game.loops.replay(rows, *logs, actions, steps, blanks)

    def table(self, row: int) -> Table:
        self.engine_of(row)  # refuses a row that is not there
        number, steps = self.progress[row].item()
        choices = with_moves(self.actions[row, :steps].tolist(), self.named_moves(row, number))
        engine, number, deal, moves = self._opening(row, number)
        return Table.on(engine, number, deal).follow(moves).follow(choices)

    def final_record(self, row: int) -> dict[str, Any]:
        self.engine_of(row)
        number = int(self._moved_in[row])
        if number in (NOT_ENDED, self.progress["number"][row]):
            raise InputError(
                f"row {row} did not end an episode with its last step; "
                "table(row).record() has the one in progress"
            )
        opening = self._opening(row, number)
        rows = opening.rows()
        choices = with_moves(self._ended_actions(row, rows), self.named_moves(row, number))
        return transcribe(opening.engine, rows, itertools.chain(opening.moves, choices))

    def _ended_actions(self, row: int, rows: np.ndarray) -> Iterator[int]:
        """Those of a row's last episode. Each must be made in `rows` before the next is read."""
        if self._asked is None:
            yield from map(int, self.actions[row])
            return
        for choice in map(int, self._asked[row]):
            legal = np.flatnonzero(self._engines[0].look(rows)[2])
            yield int(legal[0]) if len(legal) == 1 else choice

    def position(self) -> dict[str, np.ndarray]:
        numbers, steps = self.progress["number"].copy(), self.progress["steps"].copy()
        if np.isin(numbers, list(self._given)).any():
            raise InputError("a position cannot hold given deals; use table(row).record()")
        taken = np.arange(steps.max()) < steps[:, None]
        actions = self.actions[:, : steps.max()] * taken
        return {"numbers": numbers, "steps": steps, "actions": actions, "named": self._named_text()}

    def rows_with_named_moves(self) -> list[int]:
        numbers = self.progress["number"]
        return [row for row, (number, _) in self._named.items() if number == numbers[row]]

    def _named_text(self) -> np.ndarray:
        """[size, longest] Each row's named moves so far, as bytes of JSON. Padding is zeros."""
        texts = {}
        for row in self.rows_with_named_moves():
            moves, steps = self._named[row][1].items(), self.progress["steps"][row]
            texts[row] = json.dumps([each for each in moves if each[0] < steps]).encode()
        named = np.zeros((self._size, max(map(len, texts.values()), default=0)), np.uint8)
        for row, text in texts.items():
            named[row, : len(text)] = list(text)
        return named

    def restore(
        self, numbers: np.ndarray, steps: np.ndarray, actions: np.ndarray, named: np.ndarray | None
    ) -> np.ndarray:
        """The rows at a `position`."""
        fits = numbers.shape == steps.shape == actions.shape[:1] == (self._size,)
        if not fits or steps.min() < 0 or steps.max() > actions.shape[1]:
            raise InputError(f"this is not a position of a batch of {self._size}")
        rows, all_named = self._before_actions(np.arange(self._size), numbers), {}
        for row in range(self._size):
            one, taken = rows[row : row + 1], actions[row, : steps[row]].tolist()
            with contextlib.suppress(ValueError):
                text = b"" if named is None else named[row].tobytes().rstrip(b"\0")
                if moves := dict(json.loads(text or "[]")):
                    all_named[row] = int(numbers[row]), moves
                list(replay_in_place(self.engine_of(row), one, with_moves(taken, moves)))
                if not one["episode"]["over"][0]:
                    continue
            raise InputError(f"row {row} of the position does not replay")
        self._given, self._named, self._moved_in[:] = {}, all_named, NOT_ENDED
        self.progress["number"], self.progress["steps"] = numbers, steps
        self.actions[:, : steps.max()] = actions[:, : steps.max()]
        if self._asked is not None:
            self._asked[:, : steps.max()] = actions[:, : steps.max()]
        return rows
