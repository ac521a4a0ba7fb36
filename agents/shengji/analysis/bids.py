"""The heuristic's bidding during the draw: show now, or wait for another card.

A bid is judged by the trumps that the hand can expect once it is whole. Waiting tells more about
the hand, but another seat may bid first, and then only a stronger bid will do.
"""

from typing import NamedTuple

import numpy as np

from ....envs.kernels.bits import any_set, first_set
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ....envs.shengji.rules.piles import size
from ....envs.shengji.rules.state import BID, BID_TRUMP, BIDS, HAND_SIZE, PASS
from .burial import bid_strength, trumps_if
from .situation import PARTNER, View


class Bar(NamedTuple):
    """What a bid must promise, in tenths of a trump for a hand of 25."""

    at_the_end: float
    per_card_to_come: float


class Timing(NamedTuple):
    open_for_bank: Bar
    open_as_banker: Bar
    open_as_attacker: Bar
    reinforce: Bar
    # These three are over what the standing bid promises.
    overturn: Bar
    overturn_partner: Bar
    overturn_for_bank: Bar


# Tuned as replies to each other on 30,000 deals of the tuning stream under `club`.
# Published figures depend on them, so they stay as they are.
TIMING = Timing(
    open_for_bank=Bar(85.0, 0.4),
    open_as_banker=Bar(80.0, 0.6),
    open_as_attacker=Bar(85.0, 0.6),
    reinforce=Bar(90.0, 0.0),
    overturn=Bar(0.0, 1.0),
    overturn_partner=Bar(30.0, 1.0),
    overturn_for_bank=Bar(-10.0, 1.0),
)


@kernel
def cards_to_come(o: Row, v: View) -> int:
    """While bidding. It is 0 without `live_bids`."""
    return HAND_SIZE[2 - o.one_deck] - size(v.hand)


@kernel
def promise(o: Row, v: View, trump: int) -> float:
    """The strength of the whole hand under this trump suit, if it draws its share of the rest."""
    share = size(trumps_if(v.unseen, trump)) / size(v.unseen)
    return bid_strength(o, v.hand, trump) + 10 * share * cards_to_come(o, v) * (1 + o.one_deck)


@kernel
def bar_to_clear(o: Row, timing: Timing) -> Bar:
    bank_is_open = not any_set(o.banker)
    if o.bidder[0]:
        return timing.reinforce
    if o.bidder[PARTNER]:
        return timing.overturn_partner
    if any_set(o.bidder):
        return timing.overturn_for_bank if bank_is_open else timing.overturn
    if bank_is_open:
        return timing.open_for_bank
    return timing.open_as_banker if o.banker[0] or o.banker[PARTNER] else timing.open_as_attacker


@kernel
def choose_early_bid(o: Row, v: View, mask: np.ndarray, timing: Timing) -> int:
    bar = bar_to_clear(o, timing)
    best, needed = (
        PASS,
        bar.at_the_end + bar.per_card_to_come * cards_to_come(o, v) * (1 + o.one_deck),
    )
    if any_set(o.bidder) and not o.bidder[0]:
        needed += promise(o, v, first_set(o.trump))
    for bid in range(BIDS):
        # On a tie the later bid wins: a pair is harder to overturn than a single.
        if mask[BID + bid] and promise(o, v, BID_TRUMP[bid]) >= needed:
            best, needed = BID + bid, promise(o, v, BID_TRUMP[bid])
    return best
