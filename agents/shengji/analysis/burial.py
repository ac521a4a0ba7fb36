"""The heuristic's burial: the cards that are worth least, in tenths of a point."""

from ....envs.kernels.bits import has
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ....envs.shengji.rules.duties import duties_to_bury
from ....envs.shengji.rules.order import (
    SLOTS_FROM,
    SUIT_LENGTH,
    TRUMPS,
    of_suit,
    suit_slots,
)
from ....envs.shengji.rules.piles import EMPTY, BitPile, minus, plus, size, within
from .situation import Situation
from .values import Prices, filled, pile_value

VOID = 180
BURIED_POINT = 4
BURIED_POINT_PER_TRUMP = 10
USUAL_TRUMPS = 12


@kernel
def usual_burial_pool(o: Row, me: Situation) -> BitPile:
    return duties_to_bury(me.hand, me.order, me.level, o.bury_points != 0)[0].pool


@kernel
def plan_burial(o: Row, me: Situation) -> BitPile:
    trumps = size(of_suit(me.hand, me.order, TRUMPS)) * (1 + o.one_deck)
    # Points are safe in the kitty of a hand that is long enough in trumps to take the last trick.
    prices = Prices(BURIED_POINT - BURIED_POINT_PER_TRUMP * (trumps - USUAL_TRUMPS) // 10, 0)
    return cheapest_burial(o, me, prices, VOID)


@kernel
def cheapest_burial(o: Row, me: Situation, prices: Prices, void_worth: int) -> BitPile:
    """Try emptying each set of side suits, aces apart, and fill up with the cheapest cards."""
    pool = usual_burial_pool(o, me)
    side = within(pool, ~suit_slots(me.order, TRUMPS))
    if size(side) >= o.move_size:
        pool = side
    best, best_cost = EMPTY, 0
    for suits in range(1 << TRUMPS):
        emptied = EMPTY
        for suit in range(TRUMPS):
            if has(suits, suit):
                aces = SLOTS_FROM[me.order, suit, SUIT_LENGTH - 1]
                emptied = plus(emptied, within(of_suit(pool, me.order, suit), ~aces))
        if size(emptied) <= o.move_size:
            burial = filled(me, emptied, pool, o.move_size, prices)
            cost = pile_value(me, burial, prices)
            cost -= void_worth * voids(minus(me.hand, burial), me.order)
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
