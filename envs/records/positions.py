"""A position from one seat's knowledge: its record, and a whole deal that fits it."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.engine import Engine
from ..errors import IllegalMove, InputError, check_keys, shown, whole_number
from ..kernels.row import Rows, copy_rows
from ..system.files import shallow
from ..text.cards import read_pile, with_joker_note
from .format import FORMAT, Played, check_format, read_played


@contextlib.contextmanager
def at_move(number: int) -> Iterator[None]:
    """Say in which of a record's moves, counted from 1, an error was found."""
    try:
        yield
    except InputError as error:
        raise IllegalMove(f"move {number}: {error}") from None


def split_outcome(text: str) -> tuple[str, str]:
    """A move, and what is written after its `->`."""
    move, *outcome = re.split("[-－=][>＞]|→", text, maxsplit=1)
    return move.strip(), "".join(outcome).strip()


def read_own_hand(hands: Any, seats: int, seat: int, deck: Sequence[str]) -> list[str]:
    """The cards of the one hand that a position holds, in the order written."""
    if not isinstance(hands, list | tuple) or len(hands) != seats:
        raise InputError(f"a deal's 'hands' is a list of {seats}: the own cards, and nulls")
    for other, hand in enumerate(hands):
        if other != seat and hand is not None:
            raise InputError(f"seat {seat} has not seen hand {other}: write null for it")
    cards = read_pile(f"hand {seat}", hands[seat])
    if extra := Counter(cards) - Counter(deck):
        raise InputError(f"hand {seat} has more of {next(iter(extra))} than the deck has")
    return cards


def write_position(
    engine: Engine, rows: np.ndarray, log: Rows, seat: int, picks: Sequence[int]
) -> dict[str, Any]:
    """The JSON form of what a seat knows of the only row."""
    game, positions = engine.game, _positions(engine)
    deal, moves = positions.write(engine, rows, log, seat)
    record = {"format": FORMAT, "game": game.name, "rules": game.rulebook.recorded(engine.rules)}
    record |= {"seat": seat, "deal": deal, "moves": list(moves)}
    if engine.max_deals:
        if rows["over"][0]:
            raise InputError("the match is over, so there is no position to record")
        length = {"deals": int(rows["episode"]["deals"][0]), "max_deals": engine.max_deals}
        record["match"] = length | positions.write_standing(rows[0])
    return record | ({"picked": list(picks)} if picks else {})


def read_position(record: Any) -> tuple[Engine, np.ndarray, Sequence[str], int]:
    """A deal that looks like the position: its engine, opening row and moves; and the seat."""
    check_format(shallow(record))
    if isinstance(record, Mapping) and "seat" not in record and "game" in record:
        raise InputError("a position needs 'seat', the seat whose knowledge it holds")
    required, optional = ("game", "seat", "deal", "moves"), ("format", "rules", "match", "picked")
    check_keys("position", record, required, optional)
    engine, blank = _cleared_row(record)
    seat = engine.checked_seat(record["seat"])
    known = read_played({key: record[key] for key in ("deal", "moves")})
    with _noting_jokers(known):
        deal, moves = _positions(engine).read(engine, blank, seat, known)
    return engine, engine.with_deal(blank, deal), moves, seat


@contextlib.contextmanager
def _noting_jokers(known: Played) -> Iterator[None]:
    """A refusal that names a joker, or a JH that was typed as HJ, says how jokers are written."""
    try:
        yield
    except InputError as error:
        named = re.findall(r"\b(?:BJ|RJ|JH)\b", str(error))
        typed = ["HJ"] if "JH" in named and "HJ" in str(known).upper() else named
        error.args = (with_joker_note(error.message, " ".join(typed)),)
        raise


def _positions(engine: Engine) -> Any:
    if engine.game.positions is None:
        raise InputError(f"{engine.game.name} does not declare how a seat's position is written")
    return engine.game.positions


def _cleared_row(record: Mapping[str, Any]) -> tuple[Engine, np.ndarray]:
    in_match = record.get("match") is not None
    if in_match and not isinstance(record["match"], Mapping):
        raise InputError(f"a position's 'match' is the standing, not {shown(record['match'])}")
    standing = dict(record["match"]) if in_match else {}
    length = standing.pop("max_deals", None)
    engine = Engine(record["game"], record.get("rules"), in_match, length)
    blank = copy_rows(engine.blank)
    if in_match:
        if "deals" not in standing:
            raise InputError("the match has no 'deals', the number that are finished")
        finished = whole_number("the match's deals", standing.pop("deals"), 0, engine.max_deals - 1)
        blank["episode"]["deals"] = finished
        _positions(engine).read_standing(blank[0], standing)
    return engine, blank
