"""Obvious kinds of move, which a search tries even if the policy has overlooked them."""

import numpy as np

from ...envs.kernels.compiling import compile_loop, kernel
from ...envs.kernels.row import Row, Rows
from ...envs.shengji.observe.observation import OBSERVATION
from ...envs.shengji.rules.order import SUITS, TRUMPS, of_suit
from ...envs.shengji.rules.piles import BitPile, doubled, size, store
from ...envs.shengji.rules.runs import longest_run
from ...envs.shengji.rules.state import BURYING, END_LEAD, FOLLOWING, LEADING
from ...envs.shengji.text.card_names import slots_in
from .analysis.burial import VOID, cheapest_burial
from .analysis.situation import Situation, read_situation, read_trick
from .analysis.tricks import POINT, best_attempt, cheapest_follow, unbeatable_parts
from .analysis.values import Prices

AT_ANY_COST = 10_000


@kernel
def list_burials(o: Row, me: Situation, piles: np.ndarray) -> None:
    """With few points and with many; each without regard to voids, and keen on them."""
    for index, per_point in enumerate((POINT, -POINT // 2)):
        for wants_voids in range(2):
            burial = cheapest_burial(o, me, Prices(per_point, 0), 2 * VOID * wants_voids)
            store(piles[2 * index + wants_voids], burial)


@kernel
def list_leads(me: Situation, piles: np.ndarray) -> None:
    """In each suit, all that nobody can top, and the longest run of pairs."""
    for suit in range(SUITS):
        store(piles[2 * suit], unbeatable_parts(me, suit))
        pairs = of_suit(me.hand, me.order, suit).twice
        if pairs:
            store(piles[2 * suit + 1], doubled(longest_run(pairs, me.order)))


@kernel
def list_follows(o: Row, me: Situation, piles: np.ndarray) -> None:
    """The fewest points, the most, the cheapest try for the trick, and the surest."""
    trick = read_trick(o, me.order)
    followers = of_suit(me.hand, me.order, trick.suit)
    cards = followers if followers.once else of_suit(me.hand, me.order, TRUMPS)
    for index, per_point in enumerate((POINT, -POINT)):
        store(piles[2 * index], cheapest_follow(o, me, trick, Prices(per_point, 0)))
        if size(cards) >= trick.size:
            attempt = best_attempt(me, trick, cards, Prices(0, 0), AT_ANY_COST * index)
            store(piles[2 * index + 1], attempt.play)


def _list_moves(seen: Rows, piles: np.ndarray) -> None:
    o, me = seen[0], read_situation(seen[0])
    if o.phase[BURYING]:
        list_burials(o, me, piles)
    elif o.phase[LEADING]:
        list_leads(me, piles)
    elif o.phase[FOLLOWING]:
        list_follows(o, me, piles)


list_moves = compile_loop(_list_moves, "shengji")


def plain_moves(observation: np.ndarray) -> list[list[int]]:
    seen, piles = OBSERVATION.records(observation[None]), np.zeros((2 * SUITS, 2), np.int64)
    list_moves(seen, piles)
    end = [END_LEAD] * int(seen["phase"][0, LEADING])
    return [[*slots_in(BitPile(*pile)), *end] for pile in piles.tolist() if pile[0]]
