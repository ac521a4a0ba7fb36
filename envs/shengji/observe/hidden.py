"""The whole deal as a critic sees it.

Seats are counted from the banker and not from the mover, so the vector changes little from one
decision to the next, and the change in a critic's value is mostly the decision's own effect. For
the same reason the hands are whole during the draw.
"""

from ...kernels.bits import below, count, highest, lowest
from ...kernels.compiling import kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import NOBODY, Row
from ..rules.bidding import UNDECIDED, standing_trump
from ..rules.dealing import is_drawing, pile_of
from ..rules.order import (
    NO_TRUMP_SUIT,
    SLOTS,
    STEP_OF,
    SUITED,
    SUITS,
    TRUMPS,
    UNSUITED,
    of_suit,
    points,
    suit_of_pile,
    suit_slots,
    with_trump_last,
)
from ..rules.piles import EMPTY, BitPile, load, minus, one, size, within
from ..rules.runs import CANNOT_WIN, shape_of, strength
from ..rules.scoring import BAND_PER_DECK
from ..rules.state import (
    BID_STRENGTH,
    BIDDING,
    BURYING,
    FOLLOWING,
    HAND_SIZE,
    LEADING,
    NO_BID,
    PHASES,
    SEATS,
    hand_of,
)
from ..rules.tricks import what_is_led
from .observation import MOST_FIVES, offset_of, write_few, write_many

_BY_SUIT = (SEATS, SUITS)

HIDDEN = Layout(
    Field("anchor", (SEATS,), "the seat counted from: the banker, else the bidder or the dealer"),
    Field("phase", (len(PHASES),), "bid, bury, lead or follow"),
    Field("to_move", (SEATS,), "the seat to move"),
    Field("bid_strength", (5,), "of the standing bid; 0 without one"),
    Field("bank_open", (), "the last bidder will be the banker"),
    Field("passes", (SEATS + 1,), "passes in a row, while bidding; 0 during the draw"),
    Field("hands", (SEATS, SLOTS), "unpicked cards, undrawn too, in the standing trumps' slots", 2),
    Field("lengths", _BY_SUIT, "how many each seat has of each suit, up to 16", 16),
    Field("void", _BY_SUIT, "it has none"),
    Field("pairs", _BY_SUIT, "its pairs there, up to 4", 4),
    Field("points", _BY_SUIT, "its points there, in fives, up to 8", 8),
    Field("winners", _BY_SUIT, "its cards there that no opponent's card beats, up to 4", 4),
    Field("trump_steps", (SEATS,), "a quarter of the sum of its trumps' steps, up to 32", 32),
    Field("cards_left", (), "cards in the hand opposite the anchor", 25),
    Field("kitty", (SLOTS,), "the kitty, or the cards picked for it", 2),
    Field("kitty_points", (), "its points, in fives", 16),
    Field("attacker_points", (6,), "how far the attackers are into each band, in fives", 8),
    Field("points_left", (), "points in the hands, in fives", MOST_FIVES),
    Field("winning", (SEATS,), "who is on top, counting the cards picked"),
    Field("can_win", (SEATS,), "who wins if each later seat plays as high as it can"),
    Field("trick_points", (2, 2), "the trick's fives, up to 8, under each of those two's team", 8),
)


@kernel
def anchor_of(s: Row) -> int:
    if s.banker != NOBODY:
        return s.banker
    return s.dealer if s.bidder == NOBODY else s.bidder


@kernel
def has_trump_suit(s: Row) -> bool:
    return UNDECIDED < standing_trump(s) < NO_TRUMP_SUIT


@kernel
def as_bid(s: Row, pile: BitPile) -> BitPile:
    """While bidding, the cards in the slots that they would have if bidding ended now."""
    if s.phase == BIDDING and has_trump_suit(s):
        return with_trump_last(pile, standing_trump(s))
    return pile


@kernel
def cards_in_play(s: Row) -> BitPile:
    """The mover's picks, or what a throw of them would come to."""
    picked = load(s.picked)
    return what_is_led(s, picked) if s.phase == LEADING and picked.once else picked


@kernel
def kept(s: Row, seat: int, picked: BitPile) -> BitPile:
    """The hand that a seat has left after the mover's picks; during the draw, all of it."""
    seat %= SEATS
    if is_drawing(s):
        return as_bid(s, pile_of(s.dealt[seat], HAND_SIZE[s.rules.decks]))
    return as_bid(s, minus(hand_of(s, seat), picked if seat == s.seat else EMPTY))


@kernel
def reveal(s: Row, h: Row) -> None:
    anchor, picked = anchor_of(s), cards_in_play(s)
    h.anchor[anchor] = h.phase[s.phase] = h.to_move[offset_of(s.seat, anchor)] = 1
    h.bid_strength[0 if s.bid == NO_BID else BID_STRENGTH[s.rules.mixed_jokers, s.bid]] = 1
    h.bank_open, h.passes[s.passes] = s.banker == NOBODY, s.phase == BIDDING
    order = SUITED if has_trump_suit(s) else UNSUITED
    hands = (
        kept(s, anchor, picked),
        kept(s, anchor + 1, picked),
        kept(s, anchor + 2, picked),
        kept(s, anchor + 3, picked),
    )
    for offset in range(SEATS):
        opposing = hands[(offset + 1) % SEATS].once | hands[(offset + 3) % SEATS].once
        reveal_hand(hands[offset], opposing, order, s.level, h, offset)
    h.cards_left = size(hand_of(s, (anchor + 2) % SEATS))
    kitty = picked if s.phase == BURYING else as_bid(s, load(s.kitty))
    write_few(h.kitty, kitty)
    h.kitty_points = points(kitty, s.level) // 5
    band = BAND_PER_DECK * s.rules.decks
    for index in range(len(h.attacker_points)):
        h.attacker_points[index] = min(max(s.attacker_points - band * index, 0), band) // 5
    if s.phase == FOLLOWING or (s.phase == LEADING and picked.once):
        reveal_trick(s, anchor, picked, h)


@kernel
def reveal_hand(hand: BitPile, opposing: int, order: int, level: int, h: Row, offset: int) -> None:
    write_many(h.hands[offset], hand)
    h.points_left += points(hand, level) // 5
    for suit in range(SUITS):
        cards, against = of_suit(hand, order, suit), opposing & suit_slots(order, suit)
        winners = within(cards, ~below(highest(against))) if against else cards
        h.lengths[offset, suit], h.void[offset, suit] = min(size(cards), 16), cards.once == 0
        h.pairs[offset, suit] = min(count(cards.twice), 4)
        h.points[offset, suit] = min(points(cards, level) // 5, 8)
        h.winners[offset, suit] = min(size(winners), 4)
    trumps, steps = of_suit(hand, order, TRUMPS), 0
    while trumps.once:
        steps += STEP_OF[order, lowest(trumps.once)]
        trumps = minus(trumps, one(lowest(trumps.once)))
    h.trump_steps[offset] = min(steps // 4, 32)


@kernel
def reveal_trick(s: Row, anchor: int, picked: BitPile, h: Row) -> None:
    suit, shape, cards = s.led_suit, s.led_shape, s.move_size
    winner, best, following = s.winner, s.winning_strength, s.seat
    if s.phase == LEADING:
        suit, shape = suit_of_pile(picked, s.order), shape_of(picked.twice, s.order)
        cards, following = size(picked), (s.seat + 1) % SEATS
        winner, best = s.seat, strength(picked, s.order, suit, shape)
    fives = min((s.trick_points + points(picked, s.level)) // 5, 8)
    h.winning[offset_of(winner, anchor)] = 1
    h.trick_points[0, offset_of(winner, anchor) % 2] = fives
    while following != s.leaders[s.tricks]:
        reach = best_strength(hand_of(s, following), s.order, suit, shape, cards)
        if reach > best:
            winner, best = following, reach
        following = (following + 1) % SEATS
    h.can_win[offset_of(winner, anchor)] = 1
    h.trick_points[1, offset_of(winner, anchor) % 2] = fives


@kernel
def best_strength(hand: BitPile, order: int, suit: int, shape: int, cards: int) -> int:
    """The strength of the hand's highest answer to such a lead."""
    followers = of_suit(hand, order, suit)
    usable = followers if followers.once else of_suit(hand, order, TRUMPS)
    return strength(usable, order, suit, shape) if size(usable) >= cards else CANNOT_WIN
