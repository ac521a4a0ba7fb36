"""A card-counting Shengji player. It plans a whole move, and then picks it a card at a time."""

import numpy as np

from ...envs.kernels.bits import first_set, lowest
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from ...envs.shengji.rules.piles import BitPile, contains, minus
from ...envs.shengji.rules.state import BIDDING, BURYING, END_LEAD, LEADING
from .analysis.bids import choose_bid
from .analysis.burial import plan_burial
from .analysis.situation import Situation, read_situation, read_trick
from .analysis.tricks import plan_follow, plan_lead


@kernel
def plan(o: Row, me: Situation) -> BitPile:
    """The whole move. It does not depend on the cards picked so far."""
    if o.phase[BURYING]:
        return plan_burial(o, me)
    if o.phase[LEADING]:
        return plan_lead(o, me)
    return plan_follow(o, me, read_trick(o, me.order))


@kernel
def is_forced(mask: np.ndarray) -> bool:
    legal = 0
    for action in range(len(mask)):
        legal += mask[action]
    return legal == 1


@kernel
def choose(o: Row, mask: np.ndarray) -> int:
    if is_forced(mask):
        return first_set(mask)
    me = read_situation(o)
    if o.phase[BIDDING]:
        return choose_bid(o, me, mask)
    move = plan(o, me)
    rest = minus(move, me.picked).once
    action = lowest(rest) if rest else END_LEAD
    if contains(move, me.picked) and mask[action]:
        return action
    # Someone else began this move differently: end it as soon and as low as the rules allow.
    return END_LEAD if mask[END_LEAD] else first_set(mask)
