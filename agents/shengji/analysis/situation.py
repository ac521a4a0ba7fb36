"""A Shengji observation as piles of cards."""

from typing import NamedTuple

from ....envs.kernels.bits import first_set, low_bits
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import NOBODY, Row
from ....envs.shengji.rules.duties import Duty, duty_to_follow
from ....envs.shengji.rules.order import NO_TRUMP_SUIT, SLOTS, SUITED, UNSUITED, suit_of_pile
from ....envs.shengji.rules.piles import BitPile, plus, size
from ....envs.shengji.rules.runs import CANNOT_WIN, shape_of, strength
from ....envs.shengji.rules.state import BIDDING, SEATS
from ....envs.shengji.rules.throws import Others

SELF, NEXT, PARTNER, PREVIOUS = range(SEATS)
"""Seats, counted from the observer."""


class Situation(NamedTuple):
    """What the observer knows. Kernels call it `me`."""

    order: int
    level: int
    hand: BitPile
    """With the picked cards."""
    picked: BitPile
    unseen: BitPile
    may_hold: Others
    cards_left: tuple[int, int, int]
    """Of the other three seats."""


class Trick(NamedTuple):
    suit: int
    shape: int
    size: int
    points: int
    strength: int
    """Of the play that is winning."""
    winner: int
    still_to_play: int
    """How many seats play after the observer."""


@kernel
def read_pile(counts: Row) -> BitPile:
    """Eight slots at a time: a count is 0, 1 or 2, so two of its bits say all."""
    once = twice = 0
    for first in range(0, SLOTS, 8):
        first, word = min(first, SLOTS - 8), 0
        for byte in range(8):
            word |= (int(counts[first + byte]) & 0xFF) << (8 * byte)
        once |= low_bits(word | word >> 1) << first
        twice |= low_bits(word >> 1) << first
    return BitPile(once, twice)


@kernel
def read_situation(o: Row) -> Situation:
    order = UNSUITED if o.phase[BIDDING] or o.trump[NO_TRUMP_SUIT] else SUITED
    picked = read_pile(o.picked)
    may_hold = read_pile(o.may_hold[0]), read_pile(o.may_hold[1]), read_pile(o.may_hold[2])
    left = o.cards_left[NEXT] + 0, o.cards_left[PARTNER] + 0, o.cards_left[PREVIOUS] + 0  # as int64
    hand = plus(read_pile(o.hand), picked)
    return Situation(order, first_set(o.level), hand, picked, read_pile(o.unseen), may_hold, left)


@kernel
def is_defending(o: Row) -> int:
    """1 if the own team has the bank, and otherwise 0."""
    return o.banker[SELF] + o.banker[PARTNER]


@kernel
def is_attacking(o: Row) -> int:
    """1 if the other team has it. Both are 0 while the bank is open."""
    return o.banker[NEXT] + o.banker[PREVIOUS]


@kernel
def read_trick(o: Row, order: int) -> Trick:
    """The trick that the observer must follow."""
    leader, winner = first_set(o.leader), first_set(o.winning)
    led, best = read_pile(o.trick[leader]), read_pile(o.trick[winner])
    suit, shape = suit_of_pile(led, order), shape_of(led.twice, order)
    power = strength(best, order, suit, shape)
    return Trick(suit, shape, size(led), 5 * o.trick_points, power, winner, (leader - 1) % SEATS)


@kernel
def read_duty(o: Row, me: Situation, trick: Trick) -> Duty:
    return duty_to_follow(me.hand, me.order, trick.suit, trick.shape, trick.size, o.must_trump != 0)


@kernel
def trick_led_by(lead: BitPile, order: int) -> Trick:
    """The trick that the observer would open, before its own cards are counted."""
    suit, shape = suit_of_pile(lead, order), shape_of(lead.twice, order)
    return Trick(suit, shape, size(lead), 0, CANNOT_WIN, NOBODY, SEATS - 1)
