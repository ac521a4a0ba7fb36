"""Records as batches of decisions, each as the seat that made it saw it."""

import functools
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.engine import Engine
from ..core.game import Game
from ..core.history import Logs
from ..core.table import Table
from ..errors import InputError, shown, whole_number
from ..kernels.row import copy_rows, joined_rows, take_rows
from .files import Source, Stored, stored_records
from .format import Played, Record
from .transcripts import actions_in

LARGEST_BATCH = 2**20


class DecisionBatch(NamedTuple):
    """One row for each action, in the order of the records. `docs/data.md` explains each array."""

    observation: np.ndarray
    action_mask: np.ndarray
    history: np.ndarray | None
    lengths: np.ndarray | None
    rules: np.ndarray
    action: np.ndarray
    seat: np.ndarray
    returns: np.ndarray
    deal_returns: np.ndarray
    hidden: np.ndarray
    record: np.ndarray


class _Deal(NamedTuple):
    """A replayed deal. The arrays but the last two have an entry for each decision."""

    rows: np.ndarray
    """As they were before each action."""
    actions: np.ndarray
    logged: np.ndarray
    """How many events of the log had happened."""
    logs: Logs | None
    returns: np.ndarray
    """[seats] NaN if it was not finished."""

    def take(self, places: np.ndarray) -> "_Deal":
        taken = take_rows(self.rows, places), self.actions[places], self.logged[places]
        return _Deal(*taken, self.logs, self.returns)


class _Part(NamedTuple):
    """Some of a deal's decisions, on their way into a batch."""

    deal: _Deal
    episode_returns: np.ndarray
    record: int


def read_decisions(
    source: Source,
    size: int = 4096,
    *,
    seats: Collection[int] | None = None,
    skip_forced: bool = False,
    history: bool = True,
) -> Iterator[DecisionBatch]:
    """Batches of `size` decisions, and a last one of the rest. Memory does not grow as it reads.

    `source` is a file of JSON lines, a record's file, a folder of these, a record, or several.
    """
    size = whole_number("size", size, 1, LARGEST_BATCH)
    return decisions_of(stored_records(source), size, seats, skip_forced, history)


def decisions_of(
    records: Iterable[Stored],
    size: int,
    seats: Collection[int] | None,
    skip_forced: bool,
    history: bool,
) -> Iterator[DecisionBatch]:
    first, waiting, room = None, [], size
    for number, stored in enumerate(records):
        with stored.named_in_errors():
            engine, deals, returns = _replayed(stored.data, history)
            if engine.game is not (first := first or engine).game:
                raise InputError(
                    f"this is a record of {engine.game.name}, "
                    f"and those before it are of {first.game.name}"
                )
        for deal in deals:
            deal = _wanted(engine, deal, seats, skip_forced)
            while (count := len(deal.actions)) >= room:
                waiting.append(_Part(deal.take(np.arange(room)), returns, number))
                yield _batch(first, waiting)
                deal, waiting, room = deal.take(np.arange(room, count)), [], size
            if count:
                waiting.append(_Part(deal, returns, number))
                room -= count
    if first is not None and waiting:
        yield _batch(first, waiting)


def _replayed(data: Any, history: bool) -> tuple[Engine, list[_Deal], np.ndarray]:
    """A record's engine, its deals, and the returns of the whole episode."""
    record = Record.from_json(data)
    try:
        engine = engine_of(record)
        rows, deals = engine.blank, []
        for played in record.deals:
            if deals and (rows["episode"]["over"][0] or not rows["over"][0]):
                raise InputError("this deal cannot follow the one before it")
            rows = engine.with_deal(rows, played.deal)
            deals.append(_replayed_deal(engine, rows, played, history))
    except InputError:
        Table.from_record(data)  # which says at which move, and names the rule
        raise
    return engine, deals, _final_returns(rows[0]["episode"])


def engine_of(record: Record) -> Engine:
    try:
        return _engine(json.dumps([record.game, record.rules, record.match, record.max_deals]))
    except TypeError:  # a record made in Python may hold more than JSON does
        return Engine(record.game, record.rules, record.match, record.max_deals, 0, "training")


@functools.lru_cache(maxsize=64)
def _engine(settings: str) -> Engine:
    game, rules, match, max_deals = json.loads(settings)
    return Engine(game, rules, match, max_deals, 0, "training")


def _replayed_deal(engine: Engine, rows: np.ndarray, played: Played, history: bool) -> _Deal:
    game, before, actions, logged = engine.game, bytearray(), [], []
    logs = Logs.blank(game.history, 1) if history and game.history else None
    spare = copy_rows(rows)  # noting an action also makes it
    now, spare_bytes = rows.view(np.uint8).data, spare.view(np.uint8).data
    for action in actions_in(engine, rows, played.moves):
        if actions:  # the last one has proved legal
            _note(game, spare, actions[-1], logs)
        before += now
        spare_bytes[:] = now
        actions.append(action)
        logged.append(0 if logs is None else logs.counts[0])
    arrays = np.frombuffer(before, game.row), np.array(actions, int), np.array(logged, int)
    return _Deal(*arrays, logs, _final_returns(rows[0]))


def _note(game: Game, rows: np.ndarray, action: int, logs: Logs | None) -> None:
    if logs is not None:
        game.loops.note(rows, action, *logs)


def _final_returns(state: Any) -> np.ndarray:
    """Of a deal or an episode."""
    returns = state["returns"].astype(np.float32)
    return returns if state["over"] else returns * np.nan


def _wanted(engine: Engine, deal: _Deal, seats: Collection[int] | None, skip_forced: bool) -> _Deal:
    if seats is None and not skip_forced:
        return deal
    wanted = np.ones(len(deal.actions), np.bool_)
    if seats is not None:
        if not isinstance(seats, Collection) or not len(seats):
            raise InputError(f"seats is a list of seats, such as [0], not {shown(seats)}")
        wanted &= np.isin(deal.rows["seat"], [engine.checked_seat(seat) for seat in seats])
    if skip_forced:
        wanted &= np.bitwise_count(deal.rows["legal"].view(np.uint64)).sum(axis=1) > 1
    return deal.take(np.flatnonzero(wanted))


def _batch(engine: Engine, parts: Sequence[_Part]) -> DecisionBatch:
    deals, episode_returns, records = zip(*parts, strict=True)
    rows, every = joined_rows([deal.rows for deal in deals]), np.arange(len(parts))
    owner = np.repeat(every, [len(deal.actions) for deal in deals])
    seat, observation, mask = engine.look(rows)
    history = lengths = None
    if deals[0].logs is not None:
        logs = Logs.joined([deal.logs for deal in deals]).take(owner)
        logs.counts[:] = np.concatenate([deal.logged for deal in deals])
        history, lengths = engine.recall(rows, logs, np.arange(len(rows)), seat)
    return DecisionBatch(
        observation,
        mask,
        history,
        lengths,
        rules=engine.game.rule_inputs.of_rows(rows),
        action=np.concatenate([deal.actions for deal in deals]),
        seat=seat,
        returns=np.array(episode_returns)[owner, seat],
        deal_returns=np.array([deal.returns for deal in deals])[owner],
        hidden=engine.hidden(rows),
        record=np.array(records)[owner],
    )
