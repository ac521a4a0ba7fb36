"""How one suit stands, as far as a seat can tell."""

from typing import NamedTuple

from ....envs.kernels.compiling import kernel
from ....envs.shengji.rules.order import TRUMPS, of_suit
from ....envs.shengji.rules.piles import BitPile, size
from .odds import chance_void, suit_of_seat
from .situation import NEXT, PARTNER, PREVIOUS, Situation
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
def read_suit(me: Situation, suit: int) -> Suit:
    own, shorter = of_suit(me.hand, me.order, suit), 0
    for other in range(TRUMPS):
        shorter += 0 < size(of_suit(me.hand, me.order, other)) < size(own)
    void = (
        chance_void(me, NEXT, suit),
        chance_void(me, PARTNER, suit),
        chance_void(me, PREVIOUS, suit),
    )
    after, before = void[0] * may_ruff(me, NEXT, suit), void[2] * may_ruff(me, PREVIOUS, suit)
    return Suit(
        suit,
        own,
        of_suit(me.unseen, me.order, suit),
        unbeatable_parts(me, suit),
        shorter,
        void,
        1 - (1 - after) * (1 - before),
        void[1] * may_ruff(me, PARTNER, suit),
    )


@kernel
def may_ruff(me: Situation, seat: int, suit: int) -> bool:
    return suit != TRUMPS and suit_of_seat(me, seat, TRUMPS).once != 0
