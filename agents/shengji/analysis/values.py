"""What cards are worth keeping, in tenths of a point, and choosing the cheapest."""

from typing import NamedTuple

from ....envs.kernels.bits import has, highest, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.shengji.rules.order import (
    LEVEL_STEP,
    STEP_OF,
    SUIT_OF,
    TRUMPS,
    of_suit,
    points,
    slots_above,
)
from ....envs.shengji.rules.piles import EMPTY, BitPile, doubled, minus, one, plus, size, within
from ....envs.shengji.rules.runs import next_fitting
from .situation import Situation

TRUMP = 30
TRUMP_STEP = 2
HIGH_TRUMP_STEP = 10  # for each step from the level cards up
TOP_TRUMP = 30  # shared with the unseen trumps above it
SIDE_WINNER = 50
SIDE_LENGTH = 2
PAIR = 20


class Prices(NamedTuple):
    per_point: int
    """What parting with a point costs; negative where points are welcome."""
    best_trump: int
    """Added for the hand's highest trump, which may decide the last trick."""


@kernel
def card_value(me: Situation, slot: int, prices: Prices) -> int:
    suit, step = SUIT_OF[me.order, slot], STEP_OF[me.order, slot]
    higher = size(within(me.unseen, slots_above(me.order, slot)))
    value = prices.per_point * points(one(slot), me.level)
    if has(me.hand.twice, slot):
        value += PAIR
    if suit != TRUMPS:
        # Cards of a short suit go first, to make a void.
        length = size(of_suit(me.hand, me.order, suit))
        return value + SIDE_LENGTH * length + SIDE_WINNER // (1 + higher) ** 2
    value += TRUMP + TRUMP_STEP * step + HIGH_TRUMP_STEP * max(step - LEVEL_STEP + 1, 0)
    return value + TOP_TRUMP // (1 + higher) + prices.best_trump * (slot == highest(me.hand.once))


@kernel
def pile_value(me: Situation, pile: BitPile, prices: Prices) -> int:
    value = 0
    while pile.once:
        slot = lowest(pile.once)
        value, pile = value + card_value(me, slot, prices), minus(pile, one(slot))
    return value


@kernel
def cheapest_card(me: Situation, slots: int, prices: Prices) -> int:
    best, best_value = lowest(slots), card_value(me, lowest(slots), prices)
    while without_lowest(slots):
        slots = without_lowest(slots)
        value = card_value(me, lowest(slots), prices)
        if value < best_value:
            best, best_value = lowest(slots), value
    return best


@kernel
def filled(me: Situation, core: BitPile, pool: BitPile, cards: int, prices: Prices) -> BitPile:
    """The core, made up to this many cards with the cheapest of the pool."""
    while size(core) < cards and minus(pool, core).once:
        core = plus(core, one(cheapest_card(me, minus(pool, core).once, prices)))
    return core


@kernel
def cheapest_runs(me: Situation, pairs: int, shape: int, prices: Prices) -> BitPile:
    """The cheapest of the pairs that make runs of the shape's lengths."""
    best, best_value = EMPTY, 0
    runs = next_fitting(pairs + 1, pairs, me.order, shape) if shape else 0
    while runs:
        value = pile_value(me, doubled(runs), prices)
        if best.once == 0 or value < best_value:
            best, best_value = doubled(runs), value
        runs = next_fitting(runs, pairs, me.order, shape)
    return best
