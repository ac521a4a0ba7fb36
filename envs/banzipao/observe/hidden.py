"""What the seat to move cannot see, as a critic is given it."""

from ...kernels.bits import count
from ...kernels.compiling import kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import Row
from ..rules.patterns import RANKS, of_rank
from ..rules.scoring import with_dealer
from ..rules.state import SEATS, TWO_V_TWO

HIDDEN = Layout(
    Field("anchor", (SEATS,), "the seat counted from, which is the one to move"),
    Field("hands", (SEATS - 1, 4, RANKS), "each other seat holds over 0, 1, 2 and 3 of a rank"),
    Field("partner", (SEATS,), "the dealer's partner"),
    Field("ally", (SEATS,), "is on the mover's side in a 2v2"),
)


@kernel
def reveal(s: Row, h: Row) -> None:
    h.anchor[s.seat] = 1
    for offset in range(SEATS):
        other = (s.seat + offset) % SEATS
        h.partner[offset] = other == s.partner
        h.ally[offset] = s.mode == TWO_V_TWO and with_dealer(s, other) == with_dealer(s, s.seat)
        if offset:
            for rank in range(RANKS):
                for held in range(count(of_rank(s.hands[other], rank))):
                    h.hands[offset - 1, held, rank] = 1
