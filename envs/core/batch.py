"""Many games stepped together, each dealt again as soon as it ends."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import IllegalMove, InputError, checked_indices, whole_number
from ..kernels.row import copy_rows, put_rows, take_rows
from ..options import Rules
from ..records.files import Source
from ..system.threads import MOST_THREADS, in_threads
from .engine import LAST_DEAL_NUMBER, Engine
from .episodes import Episodes
from .history import NO_LOGS, Logs
from .past import Past
from .starts import Starts
from .table import Table, View, Worlds

LARGEST_BATCH = 2**20
NOT_LOGGED = -1


class Step(NamedTuple):
    """What `Batch.reset` and `Batch.step` give: the next decision in each row, and what just ended.

    The arrays are the caller's to keep. Nothing overwrites them.
    """

    seat: np.ndarray
    """[size] The seat to move."""
    observation: np.ndarray
    """[size, n] int8: what that seat observes."""
    action_mask: np.ndarray
    """[size, actions] bool: its legal actions. There is always one."""
    rewards: np.ndarray
    """[size, seats] float32: the returns of the episode that just ended, otherwise zero."""
    done: np.ndarray
    """[size] The row's episode ended, and the row has been dealt again."""
    truncated: np.ndarray
    """[size] It ended because a match reached `max_deals`."""

    def select(self, rows: np.ndarray) -> "Step":
        """The same step, of only these rows: indices, or a bool for each row."""
        return Step(*(array[rows] for array in self))


class Batch:
    """Many games stepped together, each dealt again as soon as it ends. Call `reset` first.

    Row i plays episodes i, i + size, i + 2 size, … of the seed, whatever the number of threads. An
    episode is a deal, or with `match` a whole match.

    Args:
        game: The game's name.
        size: How many games are played at once. Each is a *row* of the arrays.
        seed: Decides the cards. Without one, a fresh one is drawn and kept in `batch.seed`.
        rules: As for a `Table`. With a list, row i plays under `rules[i % len(rules)]`.
        threads: How many threads share each step.
        match, max_deals, stream: As for a `Table`.
        first: The number of row 0's first episode.
        skip_forced: Each step also makes the actions after it that leave no choice.

    >>> from paizhuo import envs
    >>> batch = envs.Batch("gelin", size=8, seed=0)
    >>> step = batch.reset()
    >>> while not step.done.any():
    ...     step = batch.step(batch.sample())
    >>> step.action_mask.shape == (8, batch.game.actions), step.rewards.shape
    (True, (8, 2))
    >>> envs.Table.from_record(batch.final_record(step.done.argmax())).over
    True
    """

    def __init__(
        self,
        game: str,
        size: int = 1024,
        seed: int | None = None,
        rules: Rules | Sequence[Rules] = None,
        threads: int = 1,
        *,
        match: bool = False,
        max_deals: int | None = None,
        stream: str = "training",
        first: int = 0,
        skip_forced: bool = False,
    ) -> None:
        self.size = whole_number("size", size, 1, LARGEST_BATCH)
        """The number of rows."""
        is_mix = isinstance(rules, list | tuple)
        mix: Any = rules if is_mix else [rules]
        if not 1 <= len(mix) <= self.size:
            raise InputError(f"a mix has from 1 to {self.size} rules, one a row, not {len(mix)}")
        self._engine = Engine(game, mix[0], match, max_deals, seed, stream)
        self.game = self._engine.game
        """The `Game` that is being played."""
        self.seed = self._engine.seed
        """The seed that was given, or the one that was drawn."""
        engines = [Engine(game, each, match, max_deals, self.seed, stream) for each in mix]
        self._engines = engines
        self.rules: Any = [each.rules for each in engines] if is_mix else self._engine.rules
        """The value of every option; for a mix, a list of those."""
        self.threads = whole_number("threads", threads, 1, MOST_THREADS)
        """How many threads share each step."""
        self._every_row = np.arange(self.size)
        self._first = whole_number("first", first, 0, LAST_DEAL_NUMBER)
        self._skip_forced = bool(skip_forced)
        self._random = np.random.default_rng(self.seed)
        self._rows: np.ndarray | None = None
        self._episodes = Episodes(engines, self.size, self._skip_forced)
        self._finals = np.zeros(self.size, self.game.row)
        self._logs: Logs | None = None
        """Once asked for: the log of each row's deal, then that of each row's last episode."""

    def reset(
        self,
        deals: Sequence[Mapping[str, Any]] | None = None,
        *,
        records: Source | None = None,
        shuffle: bool = False,
    ) -> Step:
        """Start each row's next episode, and give its first decision.

        `deals` has a deal for each row, written as in a record, to play in place of the seed's.

        With `records`, a list of them or a file, every episode until the next `reset` begins where
        one of them ends. Episode k has record k % len(records), or with `shuffle` a random one.
        What a record leaves open is dealt afresh for each episode: the unseen cards of a seat's
        position, or the whole deal of a record that has no "deal".

        >>> from paizhuo import envs
        >>> table, batch = envs.Table("banzipao", seed=1), envs.Batch("banzipao", size=2, seed=0)
        >>> table.play("pass")
        >>> step = batch.reset(records=[table.view().record()])
        >>> batch.view(0).hand == batch.view(1).hand == table.view().hand
        True
        >>> batch.table(0).record() == batch.table(1).record()
        False
        """
        if records is not None and deals is not None:
            raise InputError("give deals or records, and not both: a record has its own deal")
        if records is None and shuffle:
            raise InputError("shuffle is the order of the records, so it needs records")
        starts = None if records is None else Starts(records, self._engines, self._first, shuffle)
        is_first = self._rows is None
        numbers = self._first + self._every_row if is_first else self.numbers() + self.size
        self._rows, self._episodes.starts = self._episodes.start(numbers, deals), starts
        if self._logs is not None:
            self._logs.counts[: self.size] = 0
        self._go_to_starts(self._every_row)
        return self.look()

    @property
    def starts(self) -> Starts | None:
        """The `records` of the last `reset`, if it had any. Their `fingerprint` is a hash."""
        return self._episodes.starts

    def _go_to_starts(self, chosen: np.ndarray) -> None:
        if self.starts is None or not len(chosen):
            return
        logs = None if self._logs is None else Logs.blank(self._engine.history, len(chosen))
        put_rows(self._started(), chosen, self._episodes.go_to_starts(chosen, logs))
        if self._logs is not None and logs is not None:
            self._logs.put(chosen, logs)

    def substitute(
        self, row: int, seed: int, number: int, deal: Mapping[str, Any] | None = None
    ) -> None:
        """In place of a row's episode, start episode `number` of another seed, or a given deal."""
        games = self._started()
        games[row : row + 1] = self._episodes.substitute(row, seed, number, deal)
        if self._logs is not None:
            self._logs.counts[row] = 0

    def abandon(self, rows: Any) -> Step:
        """Give up these rows' episodes, start their next ones, and give those rows' decisions."""
        chosen = self._chosen(rows)
        self._finals[chosen] = self._started()[chosen]
        self._started()[chosen] = self._episodes.abandon(chosen)
        if self._logs is not None:
            self._logs.put(self.size + chosen, self._logs.take(chosen))
            self._logs.counts[chosen] = 0
        self._go_to_starts(chosen)
        return self.look(chosen)

    def look(self, rows: Any = None) -> Step:
        """The present position again, without rewards: of all rows, or of these."""
        chosen = self._chosen(rows)
        return Step(*self._engine.look(self._started(), chosen), *self._no_endings(len(chosen)))

    def step(self, actions: Any, rows: Any = None) -> Step:
        """Make one action in each row, and give the next decisions and the rewards.

        With `rows`, in rising order, only those move, and the result describes only those. If any
        action is illegal, `IllegalMove` names its row and no row changes.
        """
        games, chosen = self._started(), self._chosen(rows)
        actions = self._checked(actions, chosen)
        engine, episodes, size = self._engine, self._episodes, len(chosen)
        episodes.about_to_take(chosen, actions)
        buffers, endings = engine.buffers(size), self._no_endings(size)
        state = games, episodes.progress, episodes.actions, self._finals, *(self._logs or NO_LOGS)
        dealing = episodes.blanks, engine.key, self.size, self._skip_forced
        advance, outputs = self.game.loops.advance, (*buffers, *endings)
        in_threads(self.threads, size, advance, *state, chosen, actions, *outputs, *dealing)
        step = Step(*buffers.handed_out(), *endings)
        if episodes.starts is not None and step.done.any():
            self._go_to_starts(ended := chosen[step.done])
            for array, again in zip(step, engine.look(games, ended), strict=False):
                array[step.done] = again
        return step

    def sample(self) -> np.ndarray:
        """[size] A uniformly random legal action for each row, drawn from the batch's seed."""
        games, loop = self._started(), self.game.loops.sample
        actions, uniform = np.empty(self.size, np.int64), self._random.random(self.size)
        in_threads(self.threads, self.size, loop, games, uniform, actions)
        return actions

    def hidden(self, rows: Any = None) -> np.ndarray:
        """[rows, m] int8: what each seat to move does not know. For critics, never for agents."""
        return self._engine.hidden(self._started(), self._chosen(rows), self.threads)

    def true_rows(self, rows: Any = None) -> np.ndarray:
        """For the package's own training: copies of the games' whole states."""
        return take_rows(self._started(), self._chosen(rows))

    def state(self, rows: Any = None) -> np.ndarray:
        """[rows, n + m] The privileged state: the observation, then `hidden()`."""
        return self._engine.state(self._started(), self._chosen(rows))

    def final_state(self, rows: Any) -> np.ndarray:
        """As `state`, as these rows' last episodes ended, from the seat that moved last."""
        return self._engine.state(self._finals, self._chosen(rows))

    def history(self, rows: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The histories of the seats to move, [rows, longest, columns] int8, and their lengths.

        Each is padded with zeros. The first call catches up with the games in progress, and from
        then on the batch keeps their histories as it steps.
        """
        games, chosen = self._started(), self._chosen(rows)
        seats = games["seat"][chosen]
        return self._engine.recall(games, self._logged(), chosen, seats, self.threads)

    def keep_history(self) -> None:
        """Begin to keep histories. `history` does so itself, but not safely in several threads."""
        if self.game.history is not None:
            self._logged()

    def _logged(self) -> Logs:
        if self._logs is None:
            logs = Logs.blank(self._engine.history, 2 * self.size)
            logs.counts[self.size :] = NOT_LOGGED
            if (steps := self.steps()).any() or self.starts is not None:
                steps[named := self._episodes.rows_with_named_moves()] = 0
                self._episodes.replay(self._every_row, steps, logs)
                for row in named:  # these were restored, and their actions alone do not replay
                    logs.write(row, self.table(row)._deal_so_far().log)
            self._logs = logs
        return self._logs

    def rules_of(self, row: int) -> dict[str, Any]:
        """The value of every option in one row, by name."""
        return dict(self._episodes.engine_of(row).rules)

    def rule_inputs(self, rows: Any = None) -> np.ndarray:
        """[rows, r] int8: each row's rules, whose fields `game.rule_inputs` names."""
        return self._rule_inputs[self._chosen(rows) % len(self._episodes.blanks)]

    @functools.cached_property
    def _rule_inputs(self) -> np.ndarray:
        return self.game.rule_inputs.of_rows(self._episodes.blanks)

    def seats(self, rows: np.ndarray) -> np.ndarray:
        """The seat to move in each of these rows."""
        return self._started()["seat"][rows]

    def steps(self) -> np.ndarray:
        """[size] How many actions each row's episode has had."""
        return self._episodes.progress["steps"].copy()

    def numbers(self) -> np.ndarray:
        """[size] Which of the seed's episodes each row is playing."""
        return self._episodes.progress["number"].copy()

    def number(self, row: int) -> int:
        """Which of the seed's episodes one row is playing."""
        return int(self._episodes.progress["number"][row])

    def finals(self, rows: np.ndarray) -> np.ndarray:
        """The raw states in which these rows' last episodes ended, for `game.statistics`."""
        return take_rows(self._finals, rows)

    def final_record(self, row: int) -> dict[str, Any]:
        """The record of the deal or match that a row's last step ended. Ask before it moves on."""
        return self._episodes.final_record(row)

    def final_observations(self, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """What one seat of each of these rows observed as its last episode ended."""
        return self._engine.observe(self.finals(rows), seats.tolist())

    def final_history(self, rows: np.ndarray, seats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `history`, for one seat of each of these rows, as its last episode ended."""
        chosen = self._chosen(rows)
        logs = self._logged().take(self.size + chosen)
        if (logs.counts == NOT_LOGGED).any():
            raise InputError("a final history is kept only once history() has been called")
        viewers = np.array([self._engine.checked_seat(seat) for seat in seats], np.int64)
        indices = np.arange(len(chosen))
        return self._engine.recall(self.finals(chosen), logs, indices, viewers.reshape(len(chosen)))

    def view(self, row: int, seat: int | None = None) -> View:
        """All that a seat knows of one row's deal; by default the seat to move."""
        engine, games = self._episodes.engine_of(row), self._started()
        is_mid_move = self.starts is not None and self.starts.has_picks
        if self.game.history is None or is_mid_move or self.named_moves(row, self.number(row)):
            return self.table(row).view(seat)
        chosen, logs = np.array([row]), Logs.blank(engine.history, 1)
        steps, replay = self._episodes.progress["steps"][chosen], self._episodes.replay
        start, whole = replay(chosen, steps, logs)
        if picks := tuple(self._episodes.actions[row, whole : steps[0]].tolist()):
            start, _ = replay(chosen, np.array([whole]), Logs.blank(engine.history, 1))
        seat = int(games["seat"][row]) if seat is None else seat
        return View(engine, start, picks, Past(logs.log(0), {}), seat)

    def worlds(self, count: int, key: int, history: bool = False, rows: Any = None) -> Worlds:
        """For each row in turn, `count` imagined deals. See `View.worlds`."""
        chosen = self._chosen(rows)
        logs = self._logged().take(chosen) if history else None
        return Worlds.drawn(self._engine, take_rows(self._started(), chosen), count, key, logs)

    def table(self, row: int) -> Table:
        """A copy of one row as a `Table`, which can be drawn, recorded or played on."""
        self._started()
        return self._episodes.table(row)

    def name_move(self, row: int, move: str) -> None:
        """Let the row's next action make this very move.

        One action may stand for several moves that differ only in their suits. A player that chose
        among them calls this first.
        """
        one, notation = self._started()[row : row + 1], self.game.notation
        named = copy_rows(one)
        (action,) = notation.read_move(named[0], move)
        if notation.write_move(named[0], action) != notation.write_move(one[0], action):
            self.keep_history()  # from now on the actions alone would not replay it
            one[:] = named
            self._episodes.name_move(row, move)

    def named_moves(self, row: int, number: int) -> dict[int, str]:
        """By step, the moves that `name_move` changed in this episode of the row."""
        return self._episodes.named_moves(row, number)

    def position(self) -> dict[str, np.ndarray]:
        """Each row's episode number, actions and named moves, as plain numbers for `restore`."""
        self._started()
        return self._episodes.position()

    def restore(
        self,
        numbers: np.ndarray,
        steps: np.ndarray,
        actions: np.ndarray,
        named: np.ndarray | None = None,
    ) -> Step:
        """Go to what `position()` gave in a batch that was made and reset in the same way."""
        self._rows, self._logs = self._episodes.restore(numbers, steps, actions, named), None
        return self.look()

    def _started(self) -> np.ndarray:
        if self._rows is None:
            raise InputError("call reset() first")
        return self._rows

    def _chosen(self, rows: Any) -> np.ndarray:
        return self._every_row if rows is None else checked_indices("rows", rows, self.size)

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
        for index in in_threads(self.threads, len(chosen), loop, games, chosen, checked):
            if index >= 0:
                self._refuse(chosen[index], int(checked[index]))
        return checked

    def _refuse(self, row: int, action: Any) -> None:
        try:
            self.table(row).step(action)
        except IllegalMove as error:
            raise IllegalMove(f"row {row}: {error}") from None
