"""What the rules oblige a burial or a follow to be.

Masks, refusals, pictures, the heuristic and the features all read it from here.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...kernels.compiling import kernel
from ...kernels.row import Row
from .order import POINT_SLOTS, TRUMPS, of_suit, suit_slots
from .piles import EMPTY, BitPile, doubled, plus, size, within
from .runs import best_fit, next_fitting
from .state import BURYING, hand_of


class Duty(NamedTuple):
    """A move of the right size is legal if it has the core and the fit, and lies in the pool."""

    core: BitPile
    pool: BitPile
    fit: int
    """The lengths of runs that it must take from the pool's pairs, as a shape. Then no core."""


@kernel
def plain_cards(hand: BitPile, order: int, level: int) -> BitPile:
    """Neither trumps nor points."""
    return within(hand, ~POINT_SLOTS[level] & ~suit_slots(order, TRUMPS))


@kernel
def duties_to_bury(hand: BitPile, order: int, level: int, bury_points: bool) -> tuple[Duty, Duty]:
    """Rule "Burying": either will do. The first is the usual one, and the second a last resort."""
    with_points = Duty(plain_cards(hand, order, level), hand, 0)
    return Duty(EMPTY, hand if bury_points else within(hand, ~POINT_SLOTS[level]), 0), with_points


@kernel
def duty_to_follow(
    hand: BitPile, order: int, suit: int, shape: int, cards: int, must_trump: bool
) -> Duty:
    """Rule "Following": to a lead of this suit, with these runs, and of so many cards."""
    followers = of_suit(hand, order, suit)
    if size(followers) >= cards:
        return Duty(EMPTY, followers, best_fit(followers.twice, order, shape))
    if not must_trump or suit == TRUMPS:
        return Duty(followers, hand, 0)
    with_trumps = plus(followers, of_suit(hand, order, TRUMPS))
    if size(with_trumps) >= cards:
        return Duty(followers, with_trumps, 0)
    return Duty(with_trumps, hand, 0)


@kernel
def bankers_duties(s: Row) -> tuple[Duty, Duty]:
    return duties_to_bury(hand_of(s, s.seat), s.order, s.level, s.rules.bury_points != 0)


@kernel
def followers_duty(s: Row) -> Duty:
    hand, must_trump = hand_of(s, s.seat), s.rules.must_trump != 0
    return duty_to_follow(hand, s.order, s.led_suit, s.led_shape, s.move_size, must_trump)


def cores_and_pools(s: Row) -> Iterator[tuple[BitPile, BitPile]]:
    """Every way for the seat that buries or follows to do its duty, with each fit spelled out."""
    for core, pool, fit in bankers_duties(s) if s.phase == BURYING else [followers_duty(s)]:
        runs = pool.twice + 1
        while fit and (runs := next_fitting(runs, pool.twice, s.order, fit)):
            yield doubled(runs), pool
        if not fit and size(core) <= s.move_size <= size(pool):
            yield core, pool
