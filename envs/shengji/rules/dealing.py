"""The rules of dealing, and of drawing the cards one at a time."""

from ...kernels.chance import draw, fork, shuffled
from ...kernels.compiling import kernel
from ...kernels.row import NOBODY, Row
from .order import NO_TRUMP_SUIT, RANK_NAMES, SLOTS, UNSUITED
from .piles import EMPTY, BitPile, add, one, plus, store
from .state import BIDDING, HAND_SIZE, KITTY_SIZE, NO_BID, SEATS

LEVELS = len(RANK_NAMES)


@kernel
def shuffle(s: Row, key: int) -> None:
    """Rule "Dealing": the order of the cards, and the dealer, the banker and the level."""
    cards = shuffled(fork(key, 0), SLOTS * s.rules.decks)
    buried = KITTY_SIZE[s.rules.decks]
    for place in range(buried):
        s.dealt_kitty[place] = cards[place] % SLOTS
    for place in range(buried, len(cards)):
        s.dealt[place % SEATS, (place - buried) // SEATS] = cards[place] % SLOTS
    s.dealer, s.banker = draw(key, 1, SEATS), NOBODY
    if s.episode.max_deals == 0:
        s.level = draw(key, 2, LEVELS) if s.rules.level < 0 else s.rules.level
        if draw(key, 3, 2) if s.rules.banker < 0 else s.rules.banker:
            s.banker = s.dealer
    elif s.episode.has_banker:
        s.dealer = s.banker = s.episode.banker
        s.level = s.episode.levels[s.banker % 2]


@kernel
def hand_out(s: Row) -> None:
    """Rule "Dealing": whole hands, or with `live_bids` the dealer's first card."""
    s.phase, s.seat, s.bid = BIDDING, s.dealer, NO_BID
    s.bidder = s.winner = NOBODY
    s.bank_open = s.banker == NOBODY
    s.trump, s.order = NO_TRUMP_SUIT, UNSUITED
    store(s.kitty, pile_of(s.dealt_kitty, KITTY_SIZE[s.rules.decks]))
    for seat in range(SEATS):
        store(s.hands[seat], pile_of(s.dealt[seat], cards_drawn(s, seat, 0)))


@kernel
def is_drawing(s: Row) -> bool:
    """Rule "Bidding during the draw": whether this turn comes with a card."""
    return s.rules.live_bids != 0 and s.turns < SEATS * HAND_SIZE[s.rules.decks]


@kernel
def draw_card(s: Row) -> None:
    """Rule "Bidding during the draw": the seat to move takes its next card."""
    add(s.hands[s.seat], one(slot_at(s.dealt[s.seat], s.turns // SEATS)))


@kernel
def cards_drawn(s: Row, seat: int, turn: int) -> int:
    """How many of its cards a seat has at a turn of the bidding, counted from 0."""
    whole = HAND_SIZE[s.rules.decks]
    if not s.rules.live_bids:
        return whole
    return min((turn - (seat - s.dealer) % SEATS) // SEATS + 1, whole)


@kernel
def slot_at(dealt: Row, place: int) -> int:
    return int(dealt[place]) + 0  # + 0 widens a compiled byte


@kernel
def pile_of(dealt: Row, cards: int) -> BitPile:
    """The first cards of a hand or of the kitty."""
    pile = EMPTY
    for place in range(cards):
        pile = plus(pile, one(slot_at(dealt, place)))
    return pile
