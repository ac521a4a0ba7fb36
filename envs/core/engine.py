"""One game under one set of rules: the checked way to make rows and to read them."""

import copy
import functools
import secrets
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import IllegalMove, InputError, shown, unknown, whole_number
from ..kernels.chance import stream_key
from ..kernels.row import allows, copy_rows
from ..messages import message
from ..options import Rules
from ..records.format import LONGEST_MATCH
from ..scene import Scene
from ..system.threads import in_threads
from ..text.cards import with_joker_note
from ..text.scene_text import write_table
from .game import Move, get_game
from .history import History, Logs, SeenMove

STREAMS = ("training", "tuning", "benchmark")
"""Separate supplies of deals, so that no result is measured on deals that were trained on."""

_stream_key = functools.lru_cache(maxsize=64)(stream_key)

LAST_DEAL_NUMBER = 2**62


class Buffers(NamedTuple):
    """The arrays into which a loop writes what the seats to move see."""

    seats: np.ndarray
    views: np.ndarray
    """The observations, as records."""
    masks: np.ndarray

    def handed_out(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.seats, self.views[:, None].view(np.int8), self.masks.view(np.bool_)


class Engine:
    """Makes and reads the rows of one game under one set of rules. `Table` explains the arguments.

    It holds no game in progress, so tables and batches can share one. Where a method speaks of *the
    only row*, it takes an array of one row, since a lone record is slow to pass to compiled code.
    """

    def __init__(
        self,
        game: str,
        rules: Rules = None,
        match: bool = False,
        max_deals: int | None = None,
        seed: int | None = 0,
        stream: str = "training",
    ) -> None:
        if stream not in STREAMS:
            raise InputError(unknown("stream", stream, STREAMS))
        self.game = get_game(game)
        self.rules = self.game.rulebook.resolve(rules)
        self.max_deals = self._match_length(match, max_deals)
        self.seed = secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)
        self.stream = stream
        self.blank = np.zeros(1, self.game.row)
        """One row that holds the rules and no cards. Every deal starts from a copy of it."""
        self.blank["episode"]["max_deals"] = self.max_deals
        for name, option in self.game.rulebook.options.items():
            self.blank["rules"][name] = option.code(self.rules.get(name))

    def _match_length(self, match: bool, max_deals: int | None) -> int:
        if match not in (False, True):
            raise InputError(f"match must be True or False, not {match!r}")
        if not match:
            if max_deals is not None:
                raise InputError("max_deals is the length of a match, so it needs match=True")
            return 0
        if not self.game.max_deals:
            raise InputError(f"{self.game.name} is played a deal at a time and has no matches")
        if pins := set(self.rules) - set(self.game.rulebook.without_pins(self.rules)):
            raise InputError(f"a match decides its own {' and '.join(sorted(pins))}")
        if max_deals is None:
            return self.game.max_deals
        return whole_number("max_deals", max_deals, 1, LONGEST_MATCH)

    def reseeded(self, seed: int) -> "Engine":
        engine = copy.copy(self)
        engine.seed = whole_number("seed", seed, 0)
        return engine

    def without_seed(self) -> "Engine":
        """A copy for a view to keep, since the seed would deal the hidden cards again."""
        engine = copy.copy(self)
        engine.seed, engine.stream = 0, STREAMS[0]
        return engine

    @property
    def history(self) -> History:
        if self.game.history is None:
            raise InputError(f"{self.game.name} does not declare a history")
        return self.game.history

    @functools.cached_property
    def recorded_rules(self) -> dict[str, Any]:
        return self.game.rulebook.recorded(self.rules)

    @property
    def key(self) -> int:
        return _stream_key(self.stream, self.seed)

    def begin(self, numbers: np.ndarray, blanks: np.ndarray | None = None) -> np.ndarray:
        """Rows at the start of these episodes, under the engine's rules or each under a blank's."""
        rows = np.zeros(len(numbers), self.game.row)
        blanks = self.blank if blanks is None else blanks
        self.game.loops.begin(rows, blanks, self.key, np.array(numbers, np.int64))
        return rows

    def opening(self, number: int, deal: Any = None) -> np.ndarray:
        """One row at the start of an episode, with its own cards or with a written deal."""
        rows = self.begin(np.array([number]))
        return rows if deal is None else self.with_deal(rows, deal)

    def with_deal(self, rows: np.ndarray, deal: Any) -> np.ndarray:
        """A row in the same episode as the only one of `rows`, at the start of a written deal."""
        fresh = copy_rows(self.blank)
        fresh["episode"] = rows["episode"]
        self.game.notation.read_deal(fresh[0], deal)
        self.game.loops.start_given(fresh)
        return fresh

    def play(self, start: np.ndarray, text: Any) -> tuple[Move, list[int]]:
        """A move typed at the only row, and its actions, or a refusal that names the rule."""
        if start["over"][0]:
            raise IllegalMove(message("the game is over"))
        if not isinstance(text, str):
            raise IllegalMove(f"a move is text, not {shown(text)}; step() takes an action")
        rows = copy_rows(start)
        try:
            actions = self.game.notation.read_move(rows[0], text)
            return self._move_of(start, rows, actions), actions
        except InputError as error:
            reason = with_joker_note(error.message, text)
            refusal = IllegalMove(
                message(
                    "seat {seat} cannot play {move}: {reason}",
                    seat=start["seat"][0],
                    move=shown(text),
                    reason=reason,
                )
            )
            refusal.reason = reason
            raise refusal from None

    def _move_of(self, start: np.ndarray, rows: np.ndarray, actions: Sequence[int]) -> Move:
        *picks, last = actions
        if all(self.game.loops.step(rows, each) for each in picks) and allows(rows[0], last):
            written, after = self.game.notation.write_move(rows[0], last), copy_rows(rows)
            assert written is not None, "read_move gives the actions of a whole move"
            self.game.loops.step(after, last)
            return Move(start, written, after, rows, int(last))
        raise IllegalMove(self.game.explain(start[0], actions))

    def legal_moves(self, start: np.ndarray) -> Iterator[str]:
        """Each whole move once, depth first. Cards may be picked in any order, so rows recur."""
        pending, reached, found = [start], set(), set()
        while pending:
            rows, further = pending.pop(), []
            for action in np.flatnonzero(self.look(rows)[2]).tolist():
                if (move := self.game.notation.write_move(rows[0], action)) is None:
                    self.game.loops.step(picked := copy_rows(rows), action)
                    if (mark := hash(picked.tobytes())) not in reached:
                        reached.add(mark)
                        further.append(picked)
                elif move not in found:
                    found.add(move)
                    yield move
            pending += reversed(further)

    def redrawn(self, rows: np.ndarray, seat: int, key: int) -> np.ndarray:
        """A copy in which all that the seat has not seen is drawn again."""
        world = copy_rows(rows)
        self.game.loops.redraw(world, self.checked_seat(seat), key)
        return world

    def recall(
        self, rows: np.ndarray, logs: Logs, chosen: np.ndarray, seats: np.ndarray, threads: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """One seat's history of each chosen row, padded with zeros, and the lengths."""
        history, size = self.history, len(chosen)
        # Never 0: numpy gives empty rows a stride of 1, and `clear` would write past their end.
        room = min(logs.counts[chosen].max(initial=1) + history.unlogged, history.longest)
        events, lengths = np.empty((size, room, history.size), np.int8), np.empty(size, np.int64)
        records = events.reshape(size, room * history.size).view(history.dtype)
        loop = self.game.loops.remember
        in_threads(threads, size, loop, rows, *logs, chosen, seats, records, lengths)
        return events[:, : lengths.max(initial=0)], lengths

    def history_of(self, rows: np.ndarray, log: np.ndarray, seat: int) -> np.ndarray:
        """[events, n] A seat's history of the only row."""
        logs, only = Logs.of(self.history, log), np.zeros(1, np.int64)
        return self.recall(rows, logs, only, np.array([seat]))[0][0]

    def moves_of(self, rows: np.ndarray, log: np.ndarray, seat: int) -> list[SeenMove]:
        """A seat's history of the only row, as moves in notation."""
        events = self.history.records(self.history_of(rows, log, seat))
        return self.history.moves(rows[0], seat, events)

    def observe(self, rows: np.ndarray, seats: Iterable[int]) -> np.ndarray:
        """One seat's observation of each row."""
        checked = np.array([self.checked_seat(seat) for seat in seats], np.int64).reshape(len(rows))
        vectors, records = self.game.observation.zeros(len(rows))
        self.game.loops.look_from(rows, checked, records)
        return vectors

    def hidden(
        self, rows: np.ndarray, chosen: np.ndarray | None = None, threads: int = 1
    ) -> np.ndarray:
        """What the seat to move does not know: in each row, or in each chosen one."""
        chosen = np.arange(len(rows)) if chosen is None else chosen
        vectors, records = self.game.hidden.zeros(len(chosen))
        in_threads(threads, len(chosen), self.game.loops.uncover, rows, chosen, records)
        return vectors

    def look(
        self, rows: np.ndarray, chosen: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The seat to move, its observation and its mask: in each row, or in each chosen one."""
        chosen = np.arange(len(rows)) if chosen is None else chosen
        buffers = self.buffers(len(chosen))
        self.game.loops.look(rows, chosen, *buffers)
        return buffers.handed_out()

    def buffers(self, size: int) -> Buffers:
        observation = self.game.observation  # numpy is slow to make records, but not to view them
        views = np.empty(size * observation.size, np.int8).view(observation.dtype)
        masks = np.empty((size, self.game.actions), np.int8)
        return Buffers(np.empty(size, np.int64), views, masks)

    def state(self, rows: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
        """The privileged state: the mover's observation, then what is hidden from it."""
        return np.concatenate([self.look(rows, chosen)[1], self.hidden(rows, chosen)], axis=1)

    def render(self, rows: np.ndarray, seat: int | None) -> str:
        if self.game.render is None:
            return write_table(self.scene(rows, seat))
        return self.game.render(rows[0], None if seat is None else self.checked_seat(seat))

    def scene(self, rows: np.ndarray, seat: int | None) -> Scene:
        if self.game.scene is None:
            raise InputError(f"{self.game.name} does not declare a scene, so it cannot be drawn")
        return self.game.scene(rows[0], None if seat is None else self.checked_seat(seat))

    def checked_seat(self, seat: Any) -> int:
        return whole_number("seat", seat, 0, self.game.seats - 1)
