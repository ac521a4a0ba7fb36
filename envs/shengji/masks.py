"""Which card may be picked next.

A move's cards are picked in rising slots, so each move has one spelling. What the rules oblige is
put as a choice of (core, pool): a move of the right size is legal if it contains a core and lies
within that core's pool.
"""

from ..kernels.bits import below, highest, lowest
from ..kernels.compiling import kernel
from ..kernels.row import Row, allow, allow_each
from .order import POINT_SLOTS, TRUMPS, of_suit, slots_above, suit_of_pile, suit_slots
from .piles import EMPTY, Pile, contains, doubled, load, minus, plus, size, within
from .runs import best_fit, next_fitting
from .state import (
    BID,
    BID_CARDS,
    BID_STRENGTH,
    BIDDING,
    BIDS,
    BURYING,
    END_LEAD,
    LEADING,
    NO_BID,
    PASS,
    hand_of,
)


@kernel
def list_legal(s: Row) -> None:
    hand, picked = hand_of(s, s.seat), load(s.picked)
    if s.phase == BIDDING:
        allow(s, PASS)
        allow_each(s, BID, possible_bids(s, hand))
    elif s.phase == BURYING:
        allow_each(s, 0, burial_picks(s, hand, picked))
    elif s.phase == LEADING:
        allow_each(s, 0, lead_picks(s, hand, picked))
        if picked.once and (s.rules.throws or size(picked) == 1 or picked.once == picked.twice):
            allow(s, END_LEAD)
    else:
        allow_each(s, 0, follow_picks(s, hand, picked))


@kernel
def possible_bids(s: Row, hand: Pile) -> int:
    strengths = BID_STRENGTH[s.rules.mixed_jokers]
    standing = 0 if s.bid == NO_BID else strengths[s.bid]
    bids = 0
    for bid in range(BIDS):
        if strengths[bid] > standing and contains(hand, load(BID_CARDS[bid])):
            bids |= 1 << bid
    return bids


@kernel
def still_pickable(pool: Pile, picked: Pile) -> Pile:
    return within(minus(pool, picked), ~below(max(highest(picked.once), 0)))


@kernel
def picks_towards(core: Pile, pool: Pile, picked: Pile, move_size: int) -> int:
    """The next picks that skip no core card and leave enough of the pool."""
    later, needed = still_pickable(pool, picked), minus(core, picked)
    remaining = move_size - size(picked)
    if not contains(pool, picked) or not contains(later, needed) or size(needed) > remaining:
        return 0
    if size(needed) == remaining:
        return 1 << lowest(needed.once)
    picks = later.once & below(lowest(needed.once) + 1) if needed.once else later.once
    while picks and size(within(later, ~below(highest(picks)))) < remaining:
        picks ^= 1 << highest(picks)
    return picks


@kernel
def plain_cards(hand: Pile, order: int, level: int) -> Pile:
    """Neither trumps nor points."""
    return within(hand, ~POINT_SLOTS[level] & ~suit_slots(order, TRUMPS))


@kernel
def burial_picks(s: Row, hand: Pile, picked: Pile) -> int:
    if s.rules.bury_points:
        return picks_towards(EMPTY, hand, picked, s.move_size)
    no_points = picks_towards(EMPTY, within(hand, ~POINT_SLOTS[s.level]), picked, s.move_size)
    return no_points | picks_towards(plain_cards(hand, s.order, s.level), hand, picked, s.move_size)


@kernel
def lead_picks(s: Row, hand: Pile, picked: Pile) -> int:
    if picked.once == 0:
        return hand.once
    later = of_suit(still_pickable(hand, picked), s.order, suit_of_pile(picked, s.order))
    if s.rules.throws:
        return later.once
    last = highest(picked.once)
    if picked.once != picked.twice:
        return later.once & (1 << last)
    higher = slots_above(s.order, last)
    return later.twice & higher & ~slots_above(s.order, lowest(higher)) if higher else 0


@kernel
def when_short(
    hand: Pile, order: int, suit: int, move_size: int, must_trump: int
) -> tuple[Pile, Pile]:
    """The core and the pool for a hand that has too few of the led suit."""
    followers = of_suit(hand, order, suit)
    if not must_trump or suit == TRUMPS:
        return followers, hand
    with_trumps = plus(followers, of_suit(hand, order, TRUMPS))
    return (followers, with_trumps) if size(with_trumps) >= move_size else (with_trumps, hand)


@kernel
def follow_picks(s: Row, hand: Pile, picked: Pile) -> int:
    followers = of_suit(hand, s.order, s.led_suit)
    if size(followers) < s.move_size:
        core, pool = when_short(hand, s.order, s.led_suit, s.move_size, s.rules.must_trump)
        return picks_towards(core, pool, picked, s.move_size)
    # Pairs that the picks have gone past cannot be in the move.
    pairs = followers.twice & (picked.twice | ~below(max(highest(picked.once), 0)))
    fit = best_fit(followers.twice, s.order, s.led_shape)
    if fit == 0:
        return picks_towards(EMPTY, followers, picked, s.move_size)
    picks, runs = 0, next_fitting(pairs + 1, pairs, s.order, fit)
    while runs:
        picks |= picks_towards(doubled(runs), followers, picked, s.move_size)
        runs = next_fitting(runs, pairs, s.order, fit)
    return picks
