"""The heuristic's bidding with a whole hand, and its burying."""

import numpy as np

from ....envs.kernels.bits import any_set, below, count, first_set, has
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ....envs.shengji.rules.duties import duties_to_bury
from ....envs.shengji.rules.order import (
    FIRST_LEVEL_CARD,
    NO_TRUMP_SUIT,
    SLOTS_FROM,
    SUIT_LENGTH,
    TRUMPS,
    UNSUITED,
    of_suit,
    suit_slots,
)
from ....envs.shengji.rules.piles import EMPTY, BitPile, minus, plus, size, within
from ....envs.shengji.rules.state import BID, BID_TRUMP, BIDS, PASS
from .situation import PARTNER, View
from .values import Prices, filled, pile_value

# Bidding is in tenths of a trump, for a hand of 25.
TRUMP_PAIR = 5
NO_TRUMP_SUIT_STRENGTH = 35
NO_TRUMP_SUIT_ATTACKING = 20
TO_OPEN_FOR_BANK = 85
TO_OPEN_AS_BANKER = 85
TO_OPEN_AS_ATTACKER = 95
TO_OVERTURN = 0
TO_OVERTURN_PARTNER = 30
TO_OVERTURN_FOR_BANK = -20

# Burying is in tenths of a point.
VOID = 180
BURIED_POINT = 4
BURIED_POINT_PER_TRUMP = 10
USUAL_TRUMPS = 12


@kernel
def trumps_if(hand: BitPile, trump: int) -> BitPile:
    """The cards that a bid would make trumps. While bidding, no suit has moved to the end."""
    suit = 0 if trump == NO_TRUMP_SUIT else suit_slots(UNSUITED, trump)
    return within(hand, suit | ~below(FIRST_LEVEL_CARD))


@kernel
def bid_strength(o: Row, hand: BitPile, trump: int) -> int:
    trumps = trumps_if(hand, trump)
    strength = (10 * size(trumps) + TRUMP_PAIR * count(trumps.twice)) * (1 + o.one_deck)
    if trump != NO_TRUMP_SUIT:
        return strength
    return strength + NO_TRUMP_SUIT_STRENGTH + NO_TRUMP_SUIT_ATTACKING * (o.banker[1] + o.banker[3])


@kernel
def strength_needed(o: Row, hand: BitPile) -> int:
    bank_is_open = not any_set(o.banker)
    if not any_set(o.bidder):
        if bank_is_open:
            return TO_OPEN_FOR_BANK
        return TO_OPEN_AS_BANKER if o.banker[0] or o.banker[PARTNER] else TO_OPEN_AS_ATTACKER
    standing = bid_strength(o, hand, first_set(o.trump))
    if o.bidder[PARTNER]:
        return standing + TO_OVERTURN_PARTNER
    return standing + (TO_OVERTURN_FOR_BANK if bank_is_open else TO_OVERTURN)


@kernel
def choose_bid(o: Row, v: View, mask: np.ndarray) -> int:
    best, needed = PASS, strength_needed(o, v.hand)
    for bid in range(BIDS):
        # On a tie the later bid wins: a pair is harder to overturn than a single.
        if mask[BID + bid] and bid_strength(o, v.hand, BID_TRUMP[bid]) >= needed:
            best, needed = BID + bid, bid_strength(o, v.hand, BID_TRUMP[bid])
    return best


@kernel
def usual_burial_pool(o: Row, v: View) -> BitPile:
    return duties_to_bury(v.hand, v.order, v.level, o.bury_points != 0)[0].pool


@kernel
def plan_burial(o: Row, v: View) -> BitPile:
    """Try emptying each set of side suits, aces apart, and fill up with the cheapest cards."""
    trumps = size(of_suit(v.hand, v.order, TRUMPS)) * (1 + o.one_deck)
    # Points are safe in the kitty of a hand that is long enough in trumps to take the last trick.
    prices = Prices(BURIED_POINT - BURIED_POINT_PER_TRUMP * (trumps - USUAL_TRUMPS) // 10, 0)
    pool = usual_burial_pool(o, v)
    side = within(pool, ~suit_slots(v.order, TRUMPS))
    if size(side) >= o.move_size:
        pool = side
    best, best_cost = EMPTY, 0
    for suits in range(1 << TRUMPS):
        emptied = EMPTY
        for suit in range(TRUMPS):
            if has(suits, suit):
                aces = SLOTS_FROM[v.order, suit, SUIT_LENGTH - 1]
                emptied = plus(emptied, within(of_suit(pool, v.order, suit), ~aces))
        if size(emptied) <= o.move_size:
            burial = filled(v, emptied, pool, o.move_size, prices)
            cost = pile_value(v, burial, prices) - VOID * voids(minus(v.hand, burial), v.order)
            if best.once == 0 or cost < best_cost:
                best, best_cost = burial, cost
    return best


@kernel
def voids(hand: BitPile, order: int) -> int:
    """The side suits of which the hand has nothing but aces."""
    total = 0
    for suit in range(TRUMPS):
        aces = SLOTS_FROM[order, suit, SUIT_LENGTH - 1]
        total += aces != 0 and of_suit(hand, order, suit).once & ~aces == 0
    return total
