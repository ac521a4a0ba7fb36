"""What follows from a Banzipao observation, whichever action is taken."""

from ...envs.banzipao.rules.patterns import RANKS, SHORTEST_RUN, ranks_with, run_starts
from ...envs.banzipao.rules.state import SEATS
from ...envs.kernels.bits import count
from ...envs.kernels.compiling import kernel, lookup
from ...envs.kernels.layout import Field
from ...envs.kernels.row import Row
from .analysis.hand_split import best_split
from .analysis.situation import as_tally, is_threat, threat_hands

HAND_SIZES = lookup([0, 1, 2, 3, 5, 8])

LEFT_OUT = ("to_move",)
ADDED = (
    Field("own_sets", (3, RANKS), "the hand has over 0, 1 and 2 of a rank"),
    Field("unseen_sets", (3, RANKS), "so have the unseen cards"),
    Field("unseen_pair_runs", (), "how many 板子炮 they could make", 6),
    Field("small_hand", (SEATS, len(HAND_SIZES)), "it has at most 0, 1, 2, 3, 5 or 8 cards"),
    Field("small_threat", (len(HAND_SIZES),), "so has the shortest hand that may be a rival's"),
    Field("threats", (SEATS,), "the seat still plays, and may be a rival"),
    Field("owner_side", (2,), "the standing play is a known ally's, or a known rival's"),
    Field("first_out_side", (2,), "so was the first seat out"),
    Field(
        "capture_lead", (), "cards captured by known allies, less those of known rivals", 26, -52
    ),
    Field("burden", (), "the burden of the hand, in tenths of a lead", 30, -127),
    Field("plays", (), "plays in its best split", 8),
    Field("losers", (), "those that will probably be beaten", 6),
)


@kernel
def summarise(o: Row, summary: Row) -> None:
    for over in range(3):
        for rank in range(RANKS):
            summary.own_sets[over, rank] = o.hand[rank] > over
            summary.unseen_sets[over, rank] = o.unseen[rank] > over
    summary.unseen_pair_runs = count(run_starts(ranks_with(as_tally(o.unseen), 2), SHORTEST_RUN))
    fewest, _ = threat_hands(o)
    for index in range(len(HAND_SIZES)):
        summary.small_threat[index] = fewest <= HAND_SIZES[index]
    for seat in range(SEATS):
        summarise_seat(o, seat, summary)
    split = best_split(as_tally(o.hand))
    summary.burden = max(split.burden // 10, -127)
    summary.plays, summary.losers = split.plays, split.losers


@kernel
def summarise_seat(o: Row, seat: int, summary: Row) -> None:
    for index in range(len(HAND_SIZES)):
        summary.small_hand[seat, index] = o.cards_left[seat] <= HAND_SIZES[index]
    summary.threats[seat] = seat != 0 and is_threat(o, seat)
    summary.capture_lead += o.captured[seat] * (o.ally[seat] - o.rival[seat])
    if o.owner[seat]:
        summary.owner_side[0], summary.owner_side[1] = o.ally[seat], o.rival[seat]
    if o.place[seat, 0]:
        summary.first_out_side[0], summary.first_out_side[1] = o.ally[seat], o.rival[seat]
