"""Which card may be picked next.

A move's cards are picked in rising slots, so each move has one spelling. A pick is allowed if the
move can still be finished in a way that does its duty.
"""

from ...kernels.bits import below, highest, lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row, allow, allow_each
from .bidding import bids_held, bids_open
from .duties import Duty, bankers_duties, followers_duty
from .order import of_suit, slots_above, suit_of_pile
from .piles import BitPile, contains, doubled, load, minus, size, within
from .runs import next_fitting
from .state import BID, BIDDING, BURYING, END_LEAD, LEADING, PASS, hand_of


@kernel
def list_legal(s: Row) -> None:
    hand, picked = hand_of(s, s.seat), load(s.picked)
    if s.phase == BIDDING:
        allow(s, PASS)
        allow_each(s, BID, bids_held(hand) & bids_open(s))
    elif s.phase == BURYING:
        for duty in bankers_duties(s):
            allow_each(s, 0, dutiful_picks(s, duty, picked))
    elif s.phase == LEADING:
        allow_each(s, 0, lead_picks(s, hand, picked))
        if picked.once and (s.rules.throws or size(picked) == 1 or picked.once == picked.twice):
            allow(s, END_LEAD)
    else:
        allow_each(s, 0, dutiful_picks(s, followers_duty(s), picked))


@kernel
def still_pickable(pool: BitPile, picked: BitPile) -> BitPile:
    return within(minus(pool, picked), ~below(max(highest(picked.once), 0)))


@kernel
def picks_towards(core: BitPile, pool: BitPile, picked: BitPile, move_size: int) -> int:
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
def dutiful_picks(s: Row, duty: Duty, picked: BitPile) -> int:
    if duty.fit == 0:
        return picks_towards(duty.core, duty.pool, picked, s.move_size)
    # Pairs that the picks have gone past cannot be in the move.
    pairs = duty.pool.twice & (picked.twice | ~below(max(highest(picked.once), 0)))
    picks, runs = 0, next_fitting(pairs + 1, pairs, s.order, duty.fit)
    while runs:
        picks |= picks_towards(doubled(runs), duty.pool, picked, s.move_size)
        runs = next_fitting(runs, pairs, s.order, duty.fit)
    return picks


@kernel
def lead_picks(s: Row, hand: BitPile, picked: BitPile) -> int:
    """Rules "Leading" and "Throws": any cards of one suit, or else a single or a run."""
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
