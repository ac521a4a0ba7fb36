"""How one suit stands, as far as a seat can tell."""

from typing import NamedTuple

from ....envs.kernels.compiling import kernel
from ....envs.shengji.rules.order import TRUMPS, of_suit
from ....envs.shengji.rules.piles import BitPile, size
from .odds import chance_void, suit_of_seat
from .situation import PARTNER, View
from .tricks import unbeatable_parts


class Suit(NamedTuple):
    number: int
    own: BitPile
    unseen: BitPile
    winners: BitPile
    """Own cards that nobody can top in the suit."""
    shorter: int
    """How many side suits the hand is shorter in, without being void."""
    void: tuple[float, float, float]
    """The chance that each other seat has none."""
    ruffed: float
    """That an opponent has none, and may have trumps."""
    partner_ruffs: float


@kernel
def read_suit(v: View, suit: int) -> Suit:
    own, shorter = of_suit(v.hand, v.order, suit), 0
    for other in range(TRUMPS):
        shorter += 0 < size(of_suit(v.hand, v.order, other)) < size(own)
    void = chance_void(v, 1, suit), chance_void(v, PARTNER, suit), chance_void(v, 3, suit)
    after, before = void[0] * may_ruff(v, 1, suit), void[2] * may_ruff(v, 3, suit)
    return Suit(
        suit,
        own,
        of_suit(v.unseen, v.order, suit),
        unbeatable_parts(v, suit),
        shorter,
        void,
        1 - (1 - after) * (1 - before),
        void[1] * may_ruff(v, PARTNER, suit),
    )


@kernel
def may_ruff(v: View, seat: int, suit: int) -> bool:
    return suit != TRUMPS and suit_of_seat(v, seat, TRUMPS).once != 0
