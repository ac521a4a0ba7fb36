"""Where Shengji's cards are. Its places are the suits as they are followed."""

import numpy as np

from ...envs.shengji.rules.order import (
    FIVE_POINTS,
    NO_TRUMP_SUIT,
    SLOTS,
    STEP_OF,
    SUIT_OF,
    SUITED,
    SUITS,
    TEN_POINTS,
    TRUMPS,
    UNSUITED,
)
from ...envs.shengji.rules.state import BID, BID_CARDS, BID_TRUMP, BIDDING
from ..knowledge.cards import NOWHERE, CardLayout, Places

PICK, END, PASS, BID_ONE, BID_TWO = range(5)


def _slots(bits: np.ndarray) -> np.ndarray:
    return (bits[..., None] >> np.arange(SLOTS) & 1).astype(np.int8)


_POINTS = 5 * _slots(FIVE_POINTS) + 10 * _slots(TEN_POINTS)
_BID_USES = _slots(BID_CARDS).sum(1)
_SUITS, _STEPS = SUIT_OF.astype(np.int8), STEP_OF.astype(np.int8)
_PLACES = np.array([[*suits, NOWHERE, NOWHERE, *BID_TRUMP] for suits in SUIT_OF], np.int8)


def _order(seen: np.ndarray) -> np.ndarray:
    has_suit = seen["trump"][:, :NO_TRUMP_SUIT].any(1) & (seen["phase"][:, BIDDING] == 0)
    return np.where(has_suit, SUITED, UNSUITED)


def _winning_play(seen: np.ndarray) -> np.ndarray:
    return seen["trick"][np.arange(len(seen)), seen["winning"].argmax(1)]


def _standing_bid(seen: np.ndarray) -> np.ndarray:
    return seen["trump"] * seen["phase"][:, BIDDING, None]


CARDS = CardLayout(
    piles=["hand", "picked", "unseen", _winning_play, "may_hold"],
    uses=np.vstack([np.eye(BID, SLOTS), _BID_USES]),
    kinds=[PICK] * SLOTS + [END, PASS, *np.where(_BID_USES.sum(1) == 1, BID_ONE, BID_TWO)],
    table=[
        *("phase", "dealer", "banker", "bidder", "passes", "cards_left", "attacker_points"),
        *("kitty_points", "trick_points", "leader", "winning", "move_size", "to_pick"),
    ],
    suits=lambda seen: _SUITS[_order(seen)],
    ranks=lambda seen: _STEPS[_order(seen)],
    values=lambda seen: _POINTS[seen["level"].argmax(1)],
    places=Places(
        suits=range(SUITS),
        flags=[np.arange(SUITS) == TRUMPS, "led_suit", "void", _standing_bid],
        of_actions=lambda seen: _PLACES[_order(seen)],
    ),
)
