"""Features of a pick that look ahead to the rest of its move.

Cards are picked in rising order, so a pick gives up all the cards below it. What that costs shows
only in the cheapest way to end the move.
"""

import numpy as np

from ....envs.kernels.arrays import scratch
from ....envs.kernels.bits import below, count, highest, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ....envs.shengji.rules.masks import still_pickable
from ....envs.shengji.rules.order import SLOTS, TRUMPS, of_suit, points
from ....envs.shengji.rules.piles import BitPile, minus, one, plus, size, within
from ....envs.shengji.rules.state import BURYING
from .burial import usual_burial_pool
from .situation import Situation, Trick, read_duty
from .values import Prices, card_value

ABOVE_ANY_COST = 1 << 32


@kernel
def describe_fills(o: Row, me: Situation, trick: Trick, actions: np.ndarray, features: Row) -> None:
    pool = still_pickable(pool_of(o, me, trick), me.picked)
    ranked = cheapest_first(me, pool.once if o.to_pick > 1 else 0, scratch(SLOTS, np.int64))
    costs, least = scratch(SLOTS, np.int64), ABOVE_ANY_COST
    for choice in range(len(actions)):
        slot, f = actions[choice], features[choice]
        move, cost = plus(me.picked, one(slot)), card_value(me, slot, Prices(0, 0))
        later = within(minus(pool, one(slot)), ~below(slot))
        for entry in ranked:
            if size(move) >= o.move_size:
                break
            value, card = divmod(entry, SLOTS)
            while later.once >> card & 1 and size(move) < o.move_size:
                move, later, cost = plus(move, one(card)), minus(later, one(card)), cost + value
        costs[choice], least = cost, min(least, cost)
        describe_ending(me, move, f)
    for choice in range(len(actions)):
        extra = costs[choice] - least
        features[choice].fill_cost, features[choice].fill_best = min(extra // 10, 20), extra == 0


@kernel
def pool_of(o: Row, me: Situation, trick: Trick) -> BitPile:
    """The cards that the move is usually made from."""
    return usual_burial_pool(o, me) if o.phase[BURYING] else read_duty(o, me, trick).pool


@kernel
def cheapest_first(me: Situation, slots: int, room: np.ndarray) -> np.ndarray:
    """Each slot as its card's value × `SLOTS` + the slot, ascending."""
    ranked = room[: count(slots)]
    for filled in range(len(ranked)):
        entry, index = card_value(me, lowest(slots), Prices(0, 0)) * SLOTS + lowest(slots), filled
        while index and ranked[index - 1] > entry:
            ranked[index], index = ranked[index - 1], index - 1
        ranked[index], slots = entry, without_lowest(slots)
    return ranked


@kernel
def describe_ending(me: Situation, move: BitPile, f: Row) -> None:
    kept = minus(me.hand, move)
    f.fill_points = points(minus(move, me.picked), me.level) // 5
    f.fill_breaks = count(me.hand.twice & move.once & ~move.twice)
    for suit in range(TRUMPS):
        if of_suit(move, me.order, suit).once:
            top_unseen = highest(of_suit(me.unseen, me.order, suit).once)
            f.fill_voids += of_suit(kept, me.order, suit).once & below(max(top_unseen, 0)) == 0
