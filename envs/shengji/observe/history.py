"""Shengji's events.

The log has one blank event for taking the kitty and one for burying, and none for a draw. `recall`
puts a seat's own cards there.
"""

from typing import NamedTuple

import numpy as np

from ...kernels.bits import lowest
from ...kernels.compiling import inlined, kernel, lookup
from ...kernels.layout import Field
from ...kernels.row import Row, Rows
from ..rules.bidding import is_turned, turned_card
from ..rules.dealing import cards_drawn, pile_of
from ..rules.moves import apply, completes_move, picked_with
from ..rules.order import CARD_IN, NO_TRUMP_SUIT, SLOT_UNDER, SLOTS, suit_slots, with_trump_last
from ..rules.piles import EMPTY, BitPile, load, minus, one, size
from ..rules.state import (
    BID,
    BID_CARDS,
    BIDDING,
    BURYING,
    KITTY_SIZE,
    LARGEST_HAND,
    LARGEST_KITTY,
    LEADING,
    MOST_BIDDING_TURNS,
    MOST_TRICKS,
    PASS,
    SEATS,
    hand_of,
)

KINDS = ("draw", "pass", "bid", "turn", "take", "bury", "try", "lead", "top", "follow", "discard")
DREW, PASSED, SHOWED, TURNED, TOOK, BURIED, TRIED, LED, TOPPED, FOLLOWED, DISCARDED = range(
    1, len(KINDS) + 1
)
NO_POINTS = 2 * (MOST_TRICKS - 1)
"""In the field `points`. Below it is room for a fine in every trick but the last."""
MOST_POINTS = NO_POINTS + 60


FIELDS = (
    Field("kind", (), f"from 1: {', '.join(KINDS)}", len(KINDS)),
    Field("seat", (), "who did it, counted from the own seat", SEATS - 1),
    Field("first", (), "the event begins a move, a draw, or the turning or taking of the kitty"),
    Field("card", (), "from 1: `2S` to `AS`, then H, C, D, `BJ`, `RJ`; 0 if unseen or none", SLOTS),
    Field("slot", (), "1 + the card's slot at the time", SLOTS),
    Field("position", (), "in the trick, from 1 for the lead", SEATS),
    Field("held", (), "cards in that seat's hand just before", LARGEST_HAND + LARGEST_KITTY),
    Field("points", (), f"{NO_POINTS} + the attackers' points afterwards, in fives", MOST_POINTS),
)
_BIDDING_EVENTS = LARGEST_HAND + MOST_BIDDING_TURNS + 3  # three bids may have a second card
_KITTY_EVENTS = 1 + 2 * LARGEST_KITTY
_FAILED_THROWS = sum(range(2, MOST_TRICKS + 1))
LONGEST = _BIDDING_EVENTS + _KITTY_EVENTS + _FAILED_THROWS + SEATS * LARGEST_HAND
UNLOGGED = LARGEST_HAND + 2 * (LARGEST_KITTY - 1)


class Event(NamedTuple):
    kind: int
    seat: int
    first: int
    card: int
    slot: int
    position: int
    held: int
    points: int


ONE = Event(*np.eye(8, dtype=np.int8).view(np.int64).ravel().tolist())
"""An event's eight bytes are also one int64, which is quicker to copy. These are its units."""

DRAWS = lookup(
    (CARD_IN[:, NO_TRUMP_SUIT] + 1) * ONE.card
    + np.arange(1, SLOTS + 1) * ONE.slot
    + (DREW * ONE.kind + ONE.first + NO_POINTS * ONE.points)
)
"""By level and slot: the event of drawing that card into an empty hand."""


class MoveStamp(NamedTuple):
    """What the events of one move have in common."""

    seat: int
    held: int
    position: int
    points: int
    level: int
    trump: int


@inlined
def write(event: Row, stamp: MoveStamp, kind: int, slot: int, first: bool) -> None:
    event.kind, event.seat, event.first = kind, stamp.seat, first
    event.card = 0 if slot < 0 else CARD_IN[stamp.level, stamp.trump, slot] + 1
    event.slot, event.position = slot + 1, stamp.position
    event.held, event.points = stamp.held, stamp.points


@kernel
def write_move(events: Rows, count: int, stamp: MoveStamp, kind: int, cards: BitPile) -> int:
    """An event for each card, or one if there is none. Returns the new count."""
    if cards.once == 0:
        write(events[count], stamp, kind, -1, True)
        return count + 1
    start = count
    while cards.once:
        slot = lowest(cards.once)
        write(events[count], stamp, kind, slot, count == start)
        cards, count = minus(cards, one(slot)), count + 1
    return count


@kernel
def note(s: Row, action: int, log: Rows, count: int) -> int:
    phase, seat, trick, trump = s.phase, s.seat, s.tricks, s.trump
    is_whole = phase == BIDDING or completes_move(s, action)
    held, cards = size(hand_of(s, seat)), EMPTY if phase == BIDDING else picked_with(s, action)
    apply(s, action)
    if not is_whole:
        return count
    position = (seat - s.leaders[trick]) % SEATS + 1 if phase >= LEADING else 0
    points = min(NO_POINTS + s.attacker_points // 5, MOST_POINTS)
    stamp = MoveStamp(seat, held, position, points, s.level, trump)
    if phase == BIDDING:
        return note_bidding(s, action, stamp, log, count)
    if phase == BURYING:
        return write_move(log, count, stamp, BURIED, EMPTY)
    if phase == LEADING:
        return note_lead(cards, load(s.plays[trick, seat]), stamp, log, count)
    return write_move(log, count, stamp, kind_of_follow(s, seat, trick, cards), cards)


@kernel
def note_bidding(s: Row, action: int, stamp: MoveStamp, log: Rows, count: int) -> int:
    if action != PASS:
        return write_move(log, count, stamp, SHOWED, load(BID_CARDS[action - BID]))
    count = write_move(log, count, stamp, PASSED, EMPTY)
    if s.phase == BIDDING:
        return count
    bankers = MoveStamp(s.banker, stamp.held, 0, NO_POINTS, s.level, s.trump)
    if is_turned(s):
        count = write_move(log, count, bankers, TURNED, one(SLOT_UNDER[s.trump, turned_card(s)]))
    return write_move(log, count, bankers, TOOK, EMPTY)


@kernel
def note_lead(tried: BitPile, led: BitPile, stamp: MoveStamp, log: Rows, count: int) -> int:
    if led == tried:
        return write_move(log, count, stamp, LED, led)
    start = write_move(log, count, stamp, TRIED, tried)
    count = write_move(log, start, stamp, LED, led)
    log[start].first = False
    return count


@kernel
def kind_of_follow(s: Row, seat: int, trick: int, cards: BitPile) -> int:
    if seat == (s.winner if trick == s.tricks else s.leaders[s.tricks]):
        return TOPPED
    return DISCARDED if cards.once & ~suit_slots(s.order, s.led_suit) else FOLLOWED


@kernel
def recall(s: Row, seat: int, log: Rows, count: int, events: Rows) -> int:
    logged, recalled = log.view(np.int64), events.view(np.int64)
    copied = added = 0
    if s.rules.live_bids:
        copied, added = recall_draw(s, seat, logged[:count], recalled)
    while seat == s.banker and copied < count and log[copied].kind <= BURIED:
        if log[copied].kind >= TOOK:
            added = write_kitty(s, log[copied], events, copied + added) - copied - 1
        else:
            recalled[copied + added] = seen_from(seat, logged[copied])
        copied += 1
    rest, room = logged[copied:count], recalled[copied + added :]
    for place in range(len(rest)):
        room[place] = seen_from(seat, rest[place])
    return count + added


@inlined
def seen_from(seat: int, event: int) -> int:
    """An event as one number, with its seat counted from this one."""
    return (event + (-seat % SEATS) * ONE.seat) & ~(SEATS * ONE.seat)


@inlined
def recall_draw(s: Row, seat: int, logged: Rows, recalled: Rows) -> tuple[int, int]:
    """Put each of the seat's cards before its turn. Returns the events copied, and those added."""
    draws, copied, drawn = cards_drawn(s, seat, s.turns), 0, 0
    while drawn < draws:
        while copied < len(logged) and not begins_turn(seat, logged[copied]):
            recalled[copied + drawn] = seen_from(seat, logged[copied])
            copied += 1
        rounds = min(draws - drawn, (len(logged) - copied) // SEATS)
        rounds = recall_rounds(s, seat, drawn, rounds, logged[copied:], recalled[copied + drawn :])
        copied, drawn = copied + SEATS * rounds, drawn + rounds
        if drawn < draws and (copied == len(logged) or begins_turn(seat, logged[copied])):
            recalled[copied + drawn] = draw_event(DRAWS[s.level], s.dealt[seat], drawn)
            drawn += 1
            if copied < len(logged):
                recalled[copied + drawn] = seen_from(seat, logged[copied])
                copied += 1
    return copied, draws


@inlined
def recall_rounds(s: Row, seat: int, drawn: int, most: int, logged: Rows, recalled: Rows) -> int:
    """A draw and four events at a time, until a bid of two cards shifts the seat's turn."""
    draws, dealt, at = DRAWS[s.level], s.dealt[seat], np.uint64  # unsigned indices are quicker
    for each in range(most):
        start, to = SEATS * each, (SEATS + 1) * each
        own, second = logged[at(start)], logged[at(start + 1)]
        third, fourth = logged[at(start + 2)], logged[at(start + 3)]
        if not begins_turn(seat, own):
            return each
        recalled[at(to)] = draw_event(draws, dealt, drawn + each)
        recalled[at(to + 1)], recalled[at(to + 2)] = seen_from(seat, own), seen_from(seat, second)
        recalled[at(to + 3)], recalled[at(to + 4)] = seen_from(seat, third), seen_from(seat, fourth)
    return most


@inlined
def begins_turn(seat: int, event: int) -> bool:
    return event & ((SEATS - 1) * ONE.seat + ONE.first) == seat * ONE.seat + ONE.first


@inlined
def draw_event(draws: np.ndarray, dealt: Row, drawn: int) -> int:
    return draws[np.uint8(dealt[np.uint64(drawn)])] + drawn * ONE.held


@kernel
def write_kitty(s: Row, blank: Row, events: Rows, length: int) -> int:
    """The cards that the banker took, or buried."""
    cards = load(s.kitty)
    if blank.kind == TOOK:
        cards = pile_of(s.dealt_kitty, KITTY_SIZE[s.rules.decks])
        cards = cards if s.trump == NO_TRUMP_SUIT else with_trump_last(cards, s.trump)
    stamp = MoveStamp(0, blank.held + 0, 0, NO_POINTS, s.level, s.trump)  # + 0 widens to int64
    return write_move(events, length, stamp, blank.kind + 0, cards)
