"""The heuristic's bidding. Strengths are in tenths of a trump, for a hand of 25.

A bid is judged by the trumps that the hand can expect once it is whole. During the draw, waiting
tells more about the hand, but another seat may bid first, and then only a stronger bid will do.
"""

from typing import NamedTuple

import numpy as np

from ....envs.kernels.bits import any_set, below, count, first_set
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ....envs.shengji.rules.order import FIRST_LEVEL_CARD, NO_TRUMP_SUIT, UNSUITED, suit_slots
from ....envs.shengji.rules.piles import BitPile, size, within
from ....envs.shengji.rules.state import BID, BID_TRUMP, BIDS, HAND_SIZE, PASS
from .situation import PARTNER, SELF, Situation, is_attacking, is_defending

TRUMP_PAIR = 5
NO_TRUMP_SUIT_STRENGTH = 35
NO_TRUMP_SUIT_ATTACKING = 20


class Bar(NamedTuple):
    """The strength that a bid must promise."""

    at_the_end: float
    per_card_to_come: float = 0.0


class Bars(NamedTuple):
    open_for_bank: Bar
    open_as_banker: Bar
    open_as_attacker: Bar
    # These three are over what the standing bid promises.
    overturn: Bar
    overturn_partner: Bar
    overturn_for_bank: Bar


WITH_A_WHOLE_HAND = Bars(
    open_for_bank=Bar(85.0),
    open_as_banker=Bar(85.0),
    open_as_attacker=Bar(95.0),
    overturn=Bar(0.0),
    overturn_partner=Bar(30.0),
    overturn_for_bank=Bar(-20.0),
)
# Tuned as replies to each other on 30,000 deals of the tuning stream under `club`.
DURING_THE_DRAW = Bars(
    open_for_bank=Bar(85.0, 0.4),
    open_as_banker=Bar(80.0, 0.6),
    open_as_attacker=Bar(85.0, 0.6),
    overturn=Bar(0.0, 1.0),
    overturn_partner=Bar(30.0, 1.0),
    overturn_for_bank=Bar(-10.0, 1.0),
)
TO_REINFORCE_DURING_THE_DRAW = 90.0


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
    return strength + NO_TRUMP_SUIT_STRENGTH + NO_TRUMP_SUIT_ATTACKING * is_attacking(o)


@kernel
def cards_to_come(o: Row, me: Situation) -> int:
    """Those that the seat has yet to draw. It is 0 without `live_bids`."""
    return max(HAND_SIZE[2 - o.one_deck] - size(me.hand), 0)


@kernel
def promise(o: Row, me: Situation, trump: int) -> float:
    """The strength of the whole hand under this trump suit, if it draws its share of the rest."""
    share = size(trumps_if(me.unseen, trump)) / size(me.unseen)
    return bid_strength(o, me.hand, trump) + 10 * share * cards_to_come(o, me) * (1 + o.one_deck)


@kernel
def bar_to_clear(o: Row, bars: Bars) -> Bar:
    bank_is_open = not any_set(o.banker)
    if o.bidder[PARTNER]:
        return bars.overturn_partner
    if any_set(o.bidder):
        return bars.overturn_for_bank if bank_is_open else bars.overturn
    if bank_is_open:
        return bars.open_for_bank
    return bars.open_as_banker if is_defending(o) else bars.open_as_attacker


@kernel
def strength_needed(o: Row, me: Situation) -> float:
    to_come = cards_to_come(o, me)
    if to_come and o.bidder[SELF]:
        return TO_REINFORCE_DURING_THE_DRAW
    bar = bar_to_clear(o, DURING_THE_DRAW if to_come else WITH_A_WHOLE_HAND)
    needed = bar.at_the_end + bar.per_card_to_come * to_come * (1 + o.one_deck)
    return needed + promise(o, me, first_set(o.trump)) if any_set(o.bidder) else needed


@kernel
def choose_bid(o: Row, me: Situation, mask: np.ndarray) -> int:
    best, needed = PASS, strength_needed(o, me)
    for bid in range(BIDS):
        # On a tie the later bid wins: a pair is harder to overturn than a single.
        if mask[BID + bid] and promise(o, me, BID_TRUMP[bid]) >= needed:
            best, needed = BID + bid, promise(o, me, BID_TRUMP[bid])
    return best
