"""A Shengji position in brief. Side suits come shortest first, since their names mean nothing."""

from ...envs.kernels.bits import any_set, count, first_set, highest
from ...envs.kernels.compiling import kernel, lookup
from ...envs.kernels.layout import Field
from ...envs.kernels.row import Row
from ...envs.shengji.rules.order import TRUMPS, of_suit, points, slots_above
from ...envs.shengji.rules.piles import minus, size, within
from ...envs.shengji.rules.scoring import BAND_PER_DECK
from ...envs.shengji.rules.state import BID_STRENGTH, BIDDING, BIDS, FOLLOWING, SEATS
from .analysis.bids import trumps_if
from .analysis.odds import expected_length
from .analysis.situation import NEXT, Situation, is_attacking, is_defending, read_situation
from .analysis.suits import Suit, read_suit

PERCENT = 100
HAND_SIZES = lookup([1, 2, 3, 5, 8, 12])
OF_TRUMPS, OF_LED, OF_SIDE = 0, 1, 2
"""The columns of a field by suit: trumps, the led suit once more, and then the side suits."""
COLUMNS = OF_SIDE + TRUMPS
_SUITS = (COLUMNS,)

LEFT_OUT = ("to_move", "bids", "void", "picked", "kitty", "trick", "may_hold", "shown", "levels")
ADDED = (
    Field("length", _SUITS, "own trumps, cards of the led suit, and of each side suit", 10),
    Field("pairs", _SUITS, "pairs among them", 3),
    Field("points", _SUITS, "their points, in fives", 6),
    Field("winners", _SUITS, "those that nobody can top", 4),
    Field("above_best", _SUITS, "unseen cards that beat the best of them", 6),
    Field("others", _SUITS, "unseen cards of the suit", 20),
    Field("other_points", _SUITS, "their points, in fives", 10),
    Field("out", (*_SUITS, 3), "the chance that each other seat has none", PERCENT),
    Field("likely_trumps", (3,), "of each other seat", 10),
    Field("side_winners", (), "own side cards that nobody can top", 4),
    Field("own_points", (), "in the hand, in fives", 12),
    Field("points_out", (), "among the unseen cards, in fives", 24),
    Field("defending", (), "the own team has the bank"),
    Field("attacking", (), "the other team has"),
    Field("bands", (6,), "how far the attackers are into each band, in fives", 8),
    Field("to_band", (), "how many fives they lack for the next one", 8),
    Field("trick_crosses", (), "the trick's points would be enough"),
    Field("small_hand", (len(HAND_SIZES),), "the hand has at most 1, 2, 3, 5, 8 or 12 cards"),
    Field("bid_strength", (4,), "each seat's strongest bid", 4),
    Field("standing_trumps", (), "while bidding, own trumps under the standing bid", 12),
)


@kernel
def summarise(o: Row, summary: Row) -> None:
    me = read_situation(o)
    summarise_suits(o, me, summary)
    summarise_score(o, me, summary)
    for index in range(len(HAND_SIZES)):
        summary.small_hand[index] = size(me.hand) <= HAND_SIZES[index]
    for seat in range(SEATS):
        for bid in range(BIDS):
            if o.bids[seat, bid]:
                summary.bid_strength[seat] = BID_STRENGTH[o.mixed_jokers, bid]
    if o.phase[BIDDING] and any_set(o.trump):
        summary.standing_trumps = size(trumps_if(me.hand, first_set(o.trump)))


@kernel
def summarise_suits(o: Row, me: Situation, summary: Row) -> None:
    for number in range(TRUMPS + 1):
        suit = read_suit(me, number)
        if suit.own.once or suit.unseen.once:
            summarise_suit(me, suit, summary, column_of(me, number))
            if o.phase[FOLLOWING] and o.led_suit[number]:
                summarise_suit(me, suit, summary, OF_LED)
        if number != TRUMPS:
            summary.side_winners += size(suit.winners)
    for seat in range(NEXT, SEATS):
        summary.likely_trumps[seat - 1] = expected_length(me, seat, TRUMPS) + 0.5


@kernel
def column_of(me: Situation, suit: int) -> int:
    if suit == TRUMPS:
        return OF_TRUMPS
    length, column = size(of_suit(me.hand, me.order, suit)), OF_SIDE
    for other in range(TRUMPS):
        # A suit that does not exist ties with a void, and must come first to stay out of the way.
        column += (size(of_suit(me.hand, me.order, other)), -other) < (length, -suit)
    return column


@kernel
def summarise_suit(me: Situation, suit: Suit, summary: Row, column: int) -> None:
    own = minus(suit.own, me.picked)
    summary.length[column], summary.pairs[column] = size(own), count(own.twice)
    summary.points[column], summary.winners[column] = points(own, me.level) // 5, size(suit.winners)
    if own.once:
        above = within(suit.unseen, slots_above(me.order, highest(own.once)))
        summary.above_best[column] = size(above)
    summary.others[column] = size(suit.unseen)
    summary.other_points[column] = points(suit.unseen, me.level) // 5
    for other in range(3):
        summary.out[column, other] = PERCENT * suit.void[other]


@kernel
def summarise_score(o: Row, me: Situation, summary: Row) -> None:
    summary.own_points = points(me.hand, me.level) // 5
    summary.points_out = points(me.unseen, me.level) // 5
    summary.defending = is_defending(o)
    summary.attacking = is_attacking(o)
    band = BAND_PER_DECK * (2 - o.one_deck) // 5
    for index in range(len(summary.bands)):
        summary.bands[index] = min(max(o.attacker_points - band * index, 0), band)
    summary.to_band = band - o.attacker_points % band
    summary.trick_crosses = o.trick_points >= summary.to_band
