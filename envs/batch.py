"""Many games stepped together, each dealt again as soon as it ends."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .engine import LAST_DEAL_NUMBER, Engine
from .errors import IllegalMove, InputError, whole_number
from .kernels.loops import PROGRESS
from .kernels.row import copy_rows, take_rows
from .options import Rules
from .table import Table
from .threads import in_threads
from .worlds import Viewpoint, Worlds

LARGEST_BATCH = 2**20
MOST_THREADS = 256


class Step(NamedTuple):
    """What a step hands out. These arrays are the caller's: nothing overwrites them."""

    seat: np.ndarray
    """[size] The seat to move."""
    observation: np.ndarray
    """[size, n] int8, for that seat."""
    action_mask: np.ndarray
    """[size, actions] bool."""
    rewards: np.ndarray
    """[size, seats] float32: the returns of the episode that just ended, otherwise zero."""
    done: np.ndarray
    """[size] The row's episode ended, and the row has been dealt again."""
    truncated: np.ndarray
    """[size] It ended because a match reached `max_deals`."""

    def select(self, rows: np.ndarray) -> "Step":
        return Step(*(array[rows] for array in self))


class Batch:
    """Row i plays episodes `first` + i, `first` + i + size, … of the seed's stream.

    With `skip_forced`, a step also makes the actions after it that leave no choice.
    """

    def __init__(
        self,
        game: str,
        size: int = 1024,
        seed: int | None = None,
        rules: Rules = None,
        threads: int = 1,
        *,
        match: bool = False,
        max_deals: int | None = None,
        stream: str = "training",
        first: int = 0,
        skip_forced: bool = False,
    ) -> None:
        self._engine = Engine(game, rules, match, max_deals, seed, stream)
        self.game, self.rules, self.seed = self._engine.game, self._engine.rules, self._engine.seed
        self.size = whole_number("size", size, 1, LARGEST_BATCH)
        self._threads = whole_number("threads", threads, 1, MOST_THREADS)
        self._every_row = np.arange(self.size)
        self._first = whole_number("first", first, 0, LAST_DEAL_NUMBER)
        self._skip_forced = bool(skip_forced)
        self._random = np.random.default_rng(self.seed)
        self._rows: np.ndarray | None = None
        self._progress = np.zeros(self.size, PROGRESS)
        self._given: dict[int, Mapping[str, Any]] = {}
        longest = self.game.max_steps * max(self._engine.max_deals, 1)
        try:
            self._history = np.zeros((self.size, longest), np.int16)
            self._finals = np.zeros(self.size, self.game.row)
        except MemoryError:
            raise InputError(
                f"a batch of {self.size:,} episodes of up to {longest:,} steps does not fit in "
                "memory: lower size" + " or max_deals" * match
            ) from None

    def reset(self, deals: Sequence[Mapping[str, Any]] | None = None) -> Step:
        """Start each row's next episode, or one given deal a row."""
        if self._rows is None:
            numbers = self._first + np.arange(self.size)
        else:
            numbers = self._progress["number"] + self.size
        rows = self._engine.begin(numbers)
        given = {} if deals is None else self._place(rows, numbers, deals)
        self._rows, self._given = rows, given
        self._progress["number"], self._progress["steps"] = numbers, 0
        return self.look()

    def _place(
        self, rows: np.ndarray, numbers: np.ndarray, deals: Sequence[Mapping[str, Any]]
    ) -> dict[int, Mapping[str, Any]]:
        if not isinstance(deals, Sequence) or len(deals) != self.size:
            raise InputError(f"deals must be a list of {self.size}, one for each row")
        for row, deal in enumerate(deals):
            try:
                rows[row : row + 1] = self._engine.with_deal(rows[row : row + 1], deal)
            except InputError as error:
                raise InputError(f"row {row}: {error}") from None
        write_deal = self.game.notation.write_deal
        return {int(number): write_deal(s) for number, s in zip(numbers, rows, strict=True)}

    def abandon(self, rows: Any) -> Step:
        """Give up these rows' episodes, and start their next ones."""
        chosen = self._chosen(rows)
        self._finals[chosen] = self._started()[chosen]
        self._progress["number"][chosen] += self.size
        self._progress["steps"][chosen] = 0
        self._started()[chosen] = self._engine.begin(self._progress["number"][chosen])
        return self.look(chosen)

    def look(self, rows: Any = None) -> Step:
        """The present position again, without rewards: of all rows, or of these."""
        chosen = self._chosen(rows)
        return Step(*self._engine.look(self._started(), chosen), *self._no_endings(len(chosen)))

    def step(self, actions: Any, rows: Any = None) -> Step:
        """Make one action in each row. If any is illegal, no row changes.

        Given `rows`, in rising order, only those move, and the result describes only those.
        """
        games, chosen = self._started(), self._chosen(rows)
        actions = self._checked(actions, chosen)
        engine, size = self._engine, len(chosen)
        sight, endings = engine.blank_sight(size), self._no_endings(size)
        state = games, self._progress, self._history, self._finals
        dealing = engine.blank, engine.key, self.size, self._skip_forced
        advance = self.game.loops.advance
        in_threads(
            self._threads, size, advance, *state, chosen, actions, *sight, *endings, *dealing
        )
        return Step(*sight.handed_out(), *endings)

    def sample(self) -> np.ndarray:
        """A uniformly random legal action for each row."""
        games, loop = self._started(), self.game.loops.sample
        actions, uniform = np.empty(self.size, np.int64), self._random.random(self.size)
        in_threads(self._threads, self.size, loop, games, uniform, actions)
        return actions

    def hidden(self) -> np.ndarray:
        """[size, m] What the seat to move does not know. For critics, never for agents."""
        return self._engine.hidden(self._started())

    def state(self) -> np.ndarray:
        """[size, n + m] The privileged state: the observation, then `hidden()`."""
        return self._engine.state(self._started())

    def numbers(self) -> np.ndarray:
        """[size] Which of the stream's episodes each row is playing."""
        return self._progress["number"].copy()

    def finals(self, rows: np.ndarray) -> np.ndarray:
        """How these rows' last episodes ended, for `game.statistics`."""
        return take_rows(self._finals, rows)

    def final_observations(self, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """What one seat of each of these rows saw as its last episode ended."""
        return self._engine.observe(self.finals(rows), seats.tolist())

    def viewpoint(self, row: int) -> Viewpoint:
        """One row as its seat to move knows it, for an agent that searches."""
        place = whole_number("row", row, 0, self.size - 1)
        return Viewpoint(self._engine, copy_rows(self._started()[place : place + 1]))

    def worlds(self, count: int, key: int) -> Worlds:
        """For each row in turn, `count` games that its seat to move cannot tell from it."""
        return Worlds.drawn(self._engine, self._started(), count, key)

    def table(self, row: int) -> Table:
        """A copy of one row, with its record."""
        self._started()
        number, steps = self._progress[whole_number("row", row, 0, self.size - 1)].item()
        table = Table.on(self._engine, number, self._given.get(number))
        for action in self._history[row, :steps]:
            table.advance(action)
        return table

    def position(self) -> dict[str, np.ndarray]:
        """Each row's episode number and actions so far: plain numbers, from which to `restore`."""
        self._started()
        if np.isin(self._progress["number"], list(self._given)).any():
            raise InputError("a position cannot hold given deals; use table(row).record()")
        steps = self._progress["steps"].copy()
        taken = np.arange(steps.max()) < steps[:, None]
        actions = self._history[:, : steps.max()] * taken
        return {"numbers": self.numbers(), "steps": steps, "actions": actions}

    def restore(self, numbers: np.ndarray, steps: np.ndarray, actions: np.ndarray) -> Step:
        """Go to the `position` of a batch that was made with the same arguments."""
        fits = numbers.shape == steps.shape == actions.shape[:1] == (self.size,)
        if not fits or steps.min() < 0 or steps.max() > actions.shape[1]:
            raise InputError(f"this is not a position of a batch of {self.size}")
        rows, loops = self._engine.begin(numbers), self.game.loops
        for row in range(self.size):
            one = rows[row : row + 1]
            for action in actions[row, : steps[row]].tolist():
                if not loops.step(one, action) or one["episode"]["over"][0]:
                    raise InputError(f"row {row} of the position does not replay")
                if one["over"][0]:
                    loops.next_deal(one, self._engine.blank)
        self._rows, self._given = rows, {}
        self._progress["number"], self._progress["steps"] = numbers, steps
        self._history[:, : steps.max()] = actions[:, : steps.max()]
        return self.look()

    def _started(self) -> np.ndarray:
        if self._rows is None:
            raise InputError("call reset() first")
        return self._rows

    def _chosen(self, rows: Any) -> np.ndarray:
        if rows is None:
            return self._every_row
        chosen = np.asarray(rows)
        if chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not chosen.size):
            chosen = chosen.astype(np.int64)
            rising = (chosen[1:] > chosen[:-1]).all()
            if not chosen.size or (rising and chosen[0] >= 0 and chosen[-1] < self.size):
                return chosen
        raise InputError(f"rows must be rising whole numbers from 0 to {self.size - 1}")

    def _no_endings(self, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rewards = np.zeros((size, self.game.seats), np.float32)
        return rewards, np.zeros(size, np.bool_), np.zeros(size, np.bool_)

    def check_space(self, actions: Any, rows: np.ndarray) -> np.ndarray:
        """The actions as int64, if there is one of the game's for each of these rows."""
        # As objects, a list's 1.5 or None is found in its own row and not spread to the others.
        given = np.asarray(actions, dtype=object if isinstance(actions, list | tuple) else None)
        if given.shape != rows.shape:
            raise IllegalMove(f"expected {len(rows)} actions, one a row, not shape {given.shape}")
        if given.dtype.kind not in "iu" or ((given < 0) | (given >= self.game.actions)).any():
            for row, action in zip(rows, given.tolist(), strict=True):
                if not self.game.is_action(action):
                    self._refuse(row, action)
        return given.astype(np.int64)

    def _checked(self, actions: Any, chosen: np.ndarray) -> np.ndarray:
        plain = isinstance(actions, np.ndarray) and actions.dtype.kind == "i"
        if plain and actions.shape == chosen.shape:  # the kernel refuses numbers out of range
            checked = actions.astype(np.int64)
        else:
            checked = self.check_space(actions, chosen)
        loop, games = self.game.loops.first_refused, self._started()
        for place in in_threads(self._threads, len(chosen), loop, games, chosen, checked):
            if place >= 0:
                self._refuse(chosen[place], int(checked[place]))
        return checked

    def _refuse(self, row: int, action: Any) -> None:
        try:
            self.table(row).step(action)
        except IllegalMove as error:
            raise IllegalMove(f"row {row}: {error}") from None
