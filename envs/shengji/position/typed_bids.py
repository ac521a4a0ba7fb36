"""Bidding as a person types it: with seats in place of passes, and no order of the draw."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError
from ...kernels.row import Row
from ..rules.dealing import cards_drawn
from ..rules.state import HAND_SIZE, SEATS
from ..text.typed_moves import NO_TRUMPS, read_words

_WITH_SEAT = re.compile(r"\s*(?:seat\s*)?(\d)\s*(?:号位)?\s*[:：](.*)", re.IGNORECASE | re.DOTALL)


class TypedMove(NamedTuple):
    """A move of a position, as it was typed."""

    number: int
    """Its place in the record, from 1. A pass that was left out has that of a move near it."""
    text: str
    seat: int | None = None
    """Who made it, if the record says so."""


def read_typed(number: int, text: str) -> TypedMove:
    """`bid 2H`, or `1: bid 2H`."""
    named = _WITH_SEAT.fullmatch(text)
    return TypedMove(number, named[2].strip(), int(named[1])) if named else TypedMove(number, text)


def with_every_pass(
    s: Row, typed: Sequence[TypedMove], seat: int, drawn: int, saw_kitty: bool
) -> tuple[list[TypedMove], list[TypedMove]]:
    """Splits the moves into the bidding, with its missing passes put back, and the rest.

    `drawn` is how many cards the seat has. A bid whose turn is not given comes as late as it can.
    """
    count = next((place for place, move in enumerate(typed) if not _is_bidding(move)), len(typed))
    later, turns = list(typed[count:]), []
    for move in typed[:count]:
        if move.seat is not None:
            turns += _passes((move.seat - s.dealer - len(turns)) % SEATS, move.number)
        turns.append(move)
    skips_draw = cards_drawn(s, seat, len(turns)) < drawn
    names_seats = any(move.seat is not None for move in turns)
    if not (skips_draw or names_seats or (saw_kitty and not turns)):
        return turns, later
    whole, number = HAND_SIZE[s.rules.decks], later[0].number if later else max(count, 1)
    if drawn < whole:
        now = (seat - s.dealer) % SEATS + SEATS * (drawn - 1)
        if skips_draw:
            turns = _up_to_last_bid(turns)
            turns = _passes((now - len(turns)) // SEATS * SEATS, 1) + turns
        return turns + _passes(now - len(turns), number), later
    if skips_draw:
        turns = _passes(SEATS * whole, 1) + _without_idle_rounds(turns)
    last_bid = len(_up_to_last_bid(turns))
    if later or saw_kitty:
        closing = SEATS - (last_bid > 0 and not s.rules.live_bids)
        end = max(last_bid, SEATS * whole * s.rules.live_bids) + closing
        return (turns[:end] if skips_draw else turns) + _passes(end - len(turns), number), later
    waiting = (seat - s.dealer - len(turns)) % SEATS
    up_to_own_turn = (not typed or not _is_pass(typed[-1])) and (waiting < SEATS - 1 or not typed)
    return turns + _passes(waiting * up_to_own_turn, number), later


def in_time_for_bids(s: Row, hand: list[str], seat: int, turns: Sequence[TypedMove]) -> list[str]:
    """The hand as typed, or with its bids' cards first if it would bid one before drawing it."""
    shown, in_time = Counter(), True
    for turn in range((seat - s.dealer) % SEATS, len(turns), SEATS):
        cards = Counter(read_words(turns[turn].text)[1]) & Counter(hand)
        shown, in_time = shown | cards, in_time and cards <= Counter(hand[: turn // SEATS + 1])
    if in_time:
        return hand
    rest = list(hand)
    for card in shown.elements():
        rest.remove(card)
    return [*shown.elements(), *rest]


def _verb(move: TypedMove) -> str | None:
    try:
        return read_words(move.text)[0]
    except InputError:  # it is refused when its turn comes
        return None


def _is_bidding(move: TypedMove) -> bool:
    return _verb(move) in ("pass", "bid", NO_TRUMPS)


def _is_pass(move: TypedMove) -> bool:
    return _verb(move) == "pass"


def _passes(count: int, number: int) -> list[TypedMove]:
    return [TypedMove(number, "pass")] * count


def _up_to_last_bid(turns: Sequence[TypedMove]) -> list[TypedMove]:
    bids = [place for place, move in enumerate(turns) if not _is_pass(move)]
    return list(turns[: max(bids, default=-1) + 1])


def _without_idle_rounds(turns: Sequence[TypedMove]) -> list[TypedMove]:
    """A round of passes before a bid was in the draw, and after it would end the bidding."""
    kept, passes = [], 0
    for move in turns:
        if _is_pass(move):
            passes += 1
        else:
            del kept[len(kept) - passes // SEATS * SEATS :]
            passes = 0
        kept.append(move)
    return kept
