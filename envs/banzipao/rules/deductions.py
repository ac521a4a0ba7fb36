"""What a seat can tell of the teams. No rule reads this."""

from ...kernels.bits import count, has
from ...kernels.compiling import kernel
from ...kernels.row import NOBODY, Row
from .state import SEATS, TWO_V_TWO


@kernel
def possible_partners(s: Row, seat: int) -> int:
    """The seats that may be the dealer's partner, as far as `seat` can tell."""
    if seat == s.partner or not has(s.hands[s.partner], s.called):
        return 1 << s.partner
    seats = 0
    for other in range(SEATS):
        if other != seat and other != s.dealer and s.hands[other]:
            seats |= 1 << other
    return seats


@kernel
def known_sides(s: Row, seat: int) -> tuple[int, int]:
    """The seats that `seat` knows to be with it, itself included, and against it."""
    if s.mode == TWO_V_TWO:
        possible = possible_partners(s, seat)
        side = (1 << s.dealer) | (possible if count(possible) == 1 else 0)
        others = s.in_play & ~side & ~possible
    elif s.soloist != NOBODY and has(s.in_play, seat):
        side = 1 << s.soloist
        others = s.in_play & ~side
    else:
        return 0, 0
    return (side, others) if has(side, seat) else (others, side)
