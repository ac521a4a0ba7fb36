"""Playing a Shengji deal again. A world says which cards every move had, the burial too."""

import numpy as np

from ...kernels.bits import lowest, without_lowest
from ...kernels.compiling import kernel
from ...kernels.row import NOBODY, Row, Rows
from ..rules.piles import load, minus
from ..rules.state import BID, BIDDING, BURYING, END_LEAD, LARGEST_HAND, LEADING, PASS, SEATS


@kernel
def deal_again(world: Row, s: Row) -> None:
    s.level, s.dealer = world.level, world.dealer
    s.banker = NOBODY if world.bank_open else world.banker
    for seat in range(SEATS):
        for place in range(LARGEST_HAND):
            s.dealt[seat, place] = world.dealt[seat, place]
    for place in range(len(s.dealt_kitty)):
        s.dealt_kitty[place] = world.dealt_kitty[place]


@kernel
def mark_next(world: Row, s: Row, viewer: int, events: Rows, marks: np.ndarray) -> None:
    marks[next_bid(world, s) if s.phase == BIDDING else next_pick(world, s)] = True


@kernel
def next_bid(world: Row, s: Row) -> int:
    bids = world.bids[s.seat]
    while bids:
        if world.bid_turns[lowest(bids)] == s.turns:
            return BID + lowest(bids)
        bids = without_lowest(bids)
    return PASS


@kernel
def next_pick(world: Row, s: Row) -> int:
    move = load(world.plays[s.tricks, s.seat])
    if s.phase == BURYING:
        move = load(world.kitty)
    elif s.phase == LEADING:
        move = load(world.tried[s.tricks])
    rest = minus(move, load(s.picked)).once
    return lowest(rest) if rest else END_LEAD
