"""Records as batches of decisions, each as the seat that made it saw it."""

import functools
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.engine import Engine
from ..core.history import Logs
from ..core.table import Table
from ..errors import InputError, shown, whole_number
from ..kernels.row import copy_rows, joined_rows, take_rows
from .files import RawRecord, Source, stored_records
from .format import Played, Record
from .transcripts import replay_in_place

LARGEST_BATCH = 2**20


class DecisionBatch(NamedTuple):
    """What `read_decisions` yields: n decisions, one for each action, in the records' order."""

    observation: np.ndarray
    """[n, size] int8: what the seat to move observed."""
    action_mask: np.ndarray
    """[n, actions] bool: its legal actions."""
    history: np.ndarray | None
    """[n, longest, columns] int8: its history, padded with zeros. None with `history=False`."""
    lengths: np.ndarray | None
    """[n] How many events each history has."""
    rules: np.ndarray
    """[n, r] int8: the rules, whose fields `game.rule_inputs` names."""
    action: np.ndarray
    """[n] The action that was taken."""
    seat: np.ndarray
    """[n] The seat that took it."""
    returns: np.ndarray
    """[n] What that seat won in the deal, or in the whole match; NaN if it was not finished."""
    deal_returns: np.ndarray
    """[n, seats] What every seat won in the decision's deal, in a match too."""
    hidden: np.ndarray
    """[n, m] int8: what the seat did not know. For a critic, never for a policy."""
    record: np.ndarray
    """[n] Which record the decision is from, counted from 0."""


class _Replayed(NamedTuple):
    """A replayed deal. The first three arrays have an entry for each decision."""

    rows: np.ndarray
    """As they were before each action."""
    actions: np.ndarray
    logged: np.ndarray
    """How many events of the log had happened."""
    logs: Logs | None
    returns: np.ndarray
    """[seats] NaN if it was not finished."""

    def take(self, indices: np.ndarray) -> "_Replayed":
        taken = take_rows(self.rows, indices), self.actions[indices], self.logged[indices]
        return _Replayed(*taken, self.logs, self.returns)


class _Part(NamedTuple):
    """Some of a deal's decisions, on their way into a batch."""

    deal: _Replayed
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
    """Replay records of one game, and yield their decisions as arrays to learn from.

    Memory does not grow as it reads. A record that does not replay raises `InputError`, which names
    its file, line and move.

    Args:
        source: A file of JSON lines, one record's file, a folder of these, a record, or several.
        size: The decisions in each `DecisionBatch`. The last has the rest.
        seats: Keep only these seats' decisions, as in `[0]`.
        skip_forced: Leave out the decisions that had one legal action.
        history: False is quicker, and leaves `history` and `lengths` None.

    >>> from paizhuo import envs
    >>> table = envs.Table("gelin", seed=1)
    >>> while not table.over:
    ...     table.play(next(table.view().legal_moves()))
    >>> batch = next(envs.read_decisions(table.record(), size=4, seats=[0]))
    >>> batch.seat.tolist(), batch.returns.tolist() == [table.returns[0]] * 4
    ([0, 0, 0, 0], True)
    """
    size = whole_number("size", size, 1, LARGEST_BATCH)
    return decisions_of(stored_records(source), size, seats, skip_forced, history)


def decisions_of(
    records: Iterable[RawRecord],
    size: int,
    seats: Collection[int] | None,
    skip_forced: bool,
    history: bool,
) -> Iterator[DecisionBatch]:
    """As `read_decisions`, of records that have already been found."""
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


def _replayed(data: Any, history: bool) -> tuple[Engine, list[_Replayed], np.ndarray]:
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
    """An engine for a record's rules. Records with the same rules share one."""
    try:
        return _engine(json.dumps([record.game, record.rules, record.match, record.max_deals]))
    except TypeError:  # a record made in Python may hold more than JSON does
        return Engine(record.game, record.rules, record.match, record.max_deals)


@functools.lru_cache(maxsize=64)
def _engine(settings: str) -> Engine:
    game, rules, match, max_deals = json.loads(settings)
    return Engine(game, rules, match, max_deals)


def _replayed_deal(engine: Engine, rows: np.ndarray, played: Played, history: bool) -> _Replayed:
    game, before, actions, logged = engine.game, bytearray(), [], []
    logs = Logs.blank(game.history, 1) if history and game.history else None
    spare = copy_rows(rows)  # noting an action also makes it
    now, spare_bytes = rows.view(np.uint8).data, spare.view(np.uint8).data
    moves = iter(played.moves)
    for action in replay_in_place(engine, rows, moves, one_deal=True):
        if actions and logs is not None:  # the last one has proved legal
            game.loops.note(spare, actions[-1], *logs)
        before += now
        spare_bytes[:] = now
        actions.append(action)
        logged.append(0 if logs is None else logs.counts[0])
    if list(moves):
        raise InputError("the deal is over")
    arrays = np.frombuffer(before, game.row), np.array(actions, int), np.array(logged, int)
    return _Replayed(*arrays, logs, _final_returns(rows[0]))


def _final_returns(state: Any) -> np.ndarray:
    """The returns of a deal or an episode; NaN if it is not over."""
    returns = state["returns"].astype(np.float32)
    return returns if state["over"] else returns * np.nan


def _wanted(
    engine: Engine, deal: _Replayed, seats: Collection[int] | None, skip_forced: bool
) -> _Replayed:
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
