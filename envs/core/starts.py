"""Part-played deals for a batch's episodes to begin at.

Each is replayed once, when it is read. An episode copies its row, and a kernel deals what is open.
"""

import contextlib
import functools
import hashlib
import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, shown
from ..kernels.chance import fork
from ..kernels.compiling import compile_loop
from ..kernels.row import NOBODY, Rows, allows, copy_rows, joined_rows
from ..records.datasets import engine_of
from ..records.files import Source, stored_records
from ..records.format import Played, Record
from ..records.transcripts import Choice, moves_in, replay_in_place
from .engine import Engine
from .game import Game
from .history import Logs
from .past import Past
from .table import View

MOST_STARTS = 2**16
DEALS_TRIED = 4096
"""A record without a deal is refused if its moves fit none of so many."""
DEALS_COMPARED = 32


class Start(NamedTuple):
    """A record under one engine's rules, with its row and log as they stand after its moves."""

    engine: Engine
    played: Played
    rows: np.ndarray
    log: Rows
    viewer: int = NOBODY
    """In a seat's position: that seat. All that it has not seen is left to chance."""
    picks: tuple[int, ...] = ()
    """Its actions towards an unfinished move, which the row has too."""
    actions: np.ndarray | None = None
    """In a record without a deal: those of its moves. The whole deal is left to chance."""

    def drawn(self, key: int) -> tuple[np.ndarray, Rows]:
        """Its row and its log, with what is left to chance dealt by this key."""
        game = self.engine.game
        if self.actions is not None:
            rows, logs = np.zeros(1, game.row), Logs.blank(self.engine.history, 1)
            _fitting_loop(game)(rows, *logs, self.engine.blank, key, self.actions)
            return rows, logs.log(0)
        if self.viewer == NOBODY:
            return self.rows, self.log
        game.loops.redraw(rows := copy_rows(self.rows), self.viewer, key)
        return rows, self.log

    def written(self, key: int) -> Played:
        """The same, as a record's deal and whole moves."""
        positions = self.engine.game.positions
        if positions is None or (self.actions is None and self.viewer == NOBODY):
            return self.played
        return positions.write(self.engine, *self.drawn(key), None)


class Starts:
    """Which start each episode has. A row takes only those that are under its own rules."""

    def __init__(
        self, source: Source, engines: Sequence[Engine], first: int, shuffle: bool
    ) -> None:
        if engines[0].max_deals:
            raise InputError("a start is part of one deal, so a batch of matches takes none")
        stored = list(itertools.islice(stored_records(source), MOST_STARTS + 1))
        if not 1 <= len(stored) <= MOST_STARTS:
            raise InputError(f"give from 1 to {MOST_STARTS:,} records to start at")
        book, digest = engines[0].game.rulebook, hashlib.sha256()
        distinct = {book.describe(engine.rules): engine for engine in engines}
        by_rules: dict[str, list[Start]] = {rules: [] for rules in distinct}
        for each in stored:
            with each.named_in_errors():
                for start in _read(each.data, [*distinct.values()]):
                    by_rules[book.describe(start.engine.rules)].append(start)
            digest.update(json.dumps(each.data, sort_keys=True, default=str).encode())
        if lacking := [rules for rules, starts in by_rules.items() if not starts]:
            raise InputError(f"some games are under {lacking[0]}, and none of the starts is")
        self._by_row = [by_rules[book.describe(engine.rules)] for engine in engines]
        self._engine, self._first, self._shuffle = engines[0], first, shuffle
        self.has_picks = any(start.picks for starts in self._by_row for start in starts)
        self.fingerprint = digest.hexdigest()

    def _of(self, chosen: np.ndarray, numbers: np.ndarray) -> Iterator[tuple[Start, int]]:
        """Each episode's start, and the key of its chance."""
        keys, mix = self._engine.begin(numbers)["episode"]["key"], len(self._by_row)
        turns = keys if self._shuffle else (numbers - self._first) // mix
        for row, turn, key in zip(chosen.tolist(), turns.tolist(), keys.tolist(), strict=True):
            starts = self._by_row[row % mix]
            yield starts[turn % len(starts)], key

    def begin(self, chosen: np.ndarray, numbers: np.ndarray, logs: Logs | None) -> np.ndarray:
        """These rows at the beginning of these episodes. Their `logs` are written too."""
        drawn = [start.drawn(key) for start, key in self._of(chosen, numbers)]
        if logs is not None:
            for index, (_, log) in enumerate(drawn):
                logs.write(index, log)
        return joined_rows([rows for rows, _ in drawn])

    def written(self, row: int, number: int) -> tuple[Mapping[str, Any], list[Choice]]:
        """An episode's whole deal, and what had been played of it when the episode began."""
        ((start, key),) = self._of(np.array([row]), np.array([number]))
        deal, moves = start.written(key)
        return deal, [*moves, *start.picks]


def _read(data: Any, engines: Sequence[Engine]) -> list[Start]:
    """The record's start under each engine that has its rules. Those differ in their pins."""
    viewer, picks, has_deal = NOBODY, (), True
    if isinstance(data, Mapping) and "seat" in data:
        view = View.from_record(data)
        if view.in_match:
            raise InputError("a start is part of one deal, and this position has a 'match'")
        data, viewer, picks = view.table().record(), view.seat, view.picks
    elif isinstance(data, Mapping) and data.get("deal") is None and "deals" not in data:
        data, has_deal = {**data, "deal": None}, False
    record, game = Record.from_json(data), engines[0].game
    if record.match:
        raise InputError("a start is part of one deal, and this is the record of a match")
    if (own := engine_of(record)).game is not game:
        raise InputError(f"this is a record of {own.game.name}, not {game.name}")
    book, (played,) = game.rulebook, record.deals
    rules = book.without_pins(own.rules)
    if not (fitting := [each for each in engines if book.without_pins(each.rules) == rules]):
        raise InputError(
            f"its rules are {book.describe(rules)}, but the games' rules are "
            + " and ".join(book.describe(each.rules) for each in engines)
        )
    if has_deal:
        return [_replayed(engine, played, viewer, picks) for engine in fitting]
    return [_without_deal(engine, played.moves) for engine in fitting]


def _replayed(engine: Engine, played: Played, viewer: int, picks: tuple[int, ...]) -> Start:
    game, opening = engine.game, engine.opening(0, played.deal)
    moves = list(moves_in(engine, opening, played.moves))
    rows = copy_rows(moves[-1].after) if moves else opening
    if rows["over"][0]:
        raise InputError("this deal is over, so nothing is left to play: drop its last moves")
    for action in picks:
        game.loops.step(rows, action)
    played = Played(game.notation.write_deal(opening[0]), [move.text for move in moves])
    return Start(engine, played, rows, Past.empty(game).after(game, moves).log, viewer, picks)


def _without_deal(engine: Engine, moves: Sequence[str]) -> Start:
    """Fresh deals are told by the moves' actions, so those must mean the same in every deal."""
    if engine.game.positions is None:
        raise InputError(f"a start in {engine.game.name} needs its 'deal'")
    deal, actions = _first_fit(engine.without_seed(), moves)
    start = _replayed(engine, Played(deal, moves), NOBODY, ())._replace(actions=actions)
    for key in range(DEALS_COMPARED):
        both = zip(start.played.moves, start.written(key).moves, strict=False)
        for number, (given, made) in enumerate(both, 1):
            if given != made:
                raise InputError(
                    f"move {number}: {shown(given)} depends on the deal, and in another it would "
                    f"be {shown(made)}: give the 'deal', or one seat's position"
                )
    return start


def _first_fit(engine: Engine, moves: Sequence[str]) -> tuple[dict[str, Any], np.ndarray]:
    """A deal in which these moves can be made and leave it unfinished, and their actions there."""
    for number in range(DEALS_TRIED):
        rows = copy_rows(opening := engine.opening(number))
        with contextlib.suppress(InputError):
            actions = np.array([*replay_in_place(engine, rows, moves)], np.int64)
            if not rows["over"][0]:
                return engine.game.notation.write_deal(opening[0]), actions
    cause = "they end the deal"
    try:
        list(moves_in(engine, engine.opening(0), moves))
    except InputError as error:
        cause = str(error)
    raise InputError(
        f"it has no 'deal', and its moves fit none of {DEALS_TRIED:,}; in one, {cause}"
    )


@functools.cache
def _fitting_loop(game: Game) -> Callable[..., None]:
    shuffle, start = game.kernels.shuffle, game.kernels.start
    refresh, make = game.loops.refresh, game.loops.make

    def deal_until_legal(
        rows: Rows, logs: Rows, counts: np.ndarray, blank: Rows, key: int, actions: np.ndarray
    ) -> None:
        s, attempt, made = rows[0], 0, -1
        while made < len(actions) or s.over:
            rows[0], counts[0], attempt, made = blank[0], 0, attempt + 1, 0
            shuffle(s, fork(key, attempt))
            start(s)
            refresh(s)
            while made < len(actions) and allows(s, actions[made]):
                make(s, actions[made], logs, counts, 0)
                made += 1

    return compile_loop(deal_until_legal, game.name)
