"""Many games stepped together, each dealt again as soon as it ends."""

import functools
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .engine import LAST_DEAL_NUMBER, Engine
from .errors import IllegalMove, InputError, whole_number
from .kernels.loops import PROGRESS
from .options import Rules
from .table import Table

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
        threads = min(whole_number("threads", threads, 1, MOST_THREADS), self.size)
        edges = [self.size * part // threads for part in range(threads + 1)]
        self._parts = [slice(*edge) for edge in pairwise(edges)]
        self._first = whole_number("first", first, 0, LAST_DEAL_NUMBER)
        self._skip_forced = bool(skip_forced)
        self._random = np.random.default_rng(self.seed)
        self._rows: np.ndarray | None = None
        self._finals = np.zeros(self.size, self.game.row)
        self._progress = np.zeros(self.size, PROGRESS)
        self._given: dict[int, Mapping[str, Any]] = {}
        longest = self.game.max_steps * max(self._engine.max_deals, 1)
        self._history = np.zeros((self.size, longest), np.int16)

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

    def look(self) -> Step:
        """The present position again, without rewards."""
        step, views = self._fresh_step()
        self.game.loops.look(self._started(), step.seat, views, step.action_mask)
        return step

    def step(self, actions: Any) -> Step:
        """Make one action in each row. If any is illegal, no row changes."""
        rows, actions = self._started(), self._checked(actions)
        loops, engine = self.game.loops, self._engine
        step, views = self._fresh_step()

        def advance(part: slice) -> None:
            loops.advance(
                rows[part],
                self._progress[part],
                self._history[part],
                self._finals[part],
                actions[part],
                step.rewards[part],
                step.done[part],
                step.truncated[part],
                engine.blank,
                engine.key,
                self.size,
                self._skip_forced,
            )
            loops.look(rows[part], step.seat[part], views[part], step.action_mask[part])

        mine, *others = self._parts
        waiting = [_pool(os.getpid(), len(others)).submit(advance, part) for part in others]
        advance(mine)
        for future in waiting:
            future.result()
        return step

    def sample(self) -> np.ndarray:
        """A uniformly random legal action for each row."""
        actions = np.empty(self.size, np.int64)
        self.game.loops.sample(self._started(), self._random.random(self.size), actions)
        return actions

    def hidden(self) -> np.ndarray:
        """[size, m] What the seat to move does not know. For critics, never for agents."""
        return self._engine.hidden(self._started())

    def state(self) -> np.ndarray:
        """[size, n + m] The privileged state: the observation, then `hidden()`."""
        return self._engine.state(self._started())

    def finals(self, done: np.ndarray) -> np.ndarray:
        """The last rows of the episodes that `done` marks, for `game.statistics`."""
        whole_rows = self._finals.view(f"V{self.game.row.itemsize}")
        return whole_rows[done].view(self.game.row)

    def table(self, row: int) -> Table:
        """A copy of one row, with its record."""
        self._started()
        number, steps = self._progress[whole_number("row", row, 0, self.size - 1)].item()
        table = Table.on(self._engine, number, self._given.get(number))
        for action in self._history[row, :steps]:
            table.step(action)
        return table

    def position(self) -> dict[str, np.ndarray]:
        """Each row's episode number and actions so far: plain numbers, from which to `restore`."""
        self._started()
        if np.isin(self._progress["number"], list(self._given)).any():
            raise InputError("a position cannot hold given deals; use table(row).record()")
        steps = self._progress["steps"].copy()
        actions = self._history[:, : steps.max()].copy()
        return {"numbers": self._progress["number"].copy(), "steps": steps, "actions": actions}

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

    def _fresh_step(self) -> tuple[Step, np.ndarray]:
        observation, views = self.game.observation.zeros(self.size)
        step = Step(
            seat=np.empty(self.size, np.int64),
            observation=observation,
            action_mask=np.zeros((self.size, self.game.actions), np.bool_),
            rewards=np.zeros((self.size, self.game.seats), np.float32),
            done=np.zeros(self.size, np.bool_),
            truncated=np.zeros(self.size, np.bool_),
        )
        return step, views

    def _checked(self, actions: Any) -> np.ndarray:
        given = np.asarray(actions, dtype=object if isinstance(actions, list | tuple) else None)
        if given.shape != (self.size,):
            raise IllegalMove(f"expected {self.size} actions, one a row, not shape {given.shape}")
        if given.dtype.kind not in "iu":
            for row, action in enumerate(given.tolist()):
                if not self.game.is_action(action):
                    self._refuse(row, action)
        checked = given.astype(np.int64)
        row = self.game.loops.first_refused(self._started(), checked)
        if row >= 0:
            self._refuse(row, int(given[row]))
        return checked

    def _refuse(self, row: int, action: Any) -> None:
        try:
            self.table(row).step(action)
        except IllegalMove as error:
            raise IllegalMove(f"row {row}: {error}") from None


@functools.cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="paizhuo")
