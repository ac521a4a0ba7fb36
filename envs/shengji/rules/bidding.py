"""The rules of bidding, up to the banker's taking the kitty."""

from ...kernels.bits import below, has
from ...kernels.compiling import kernel, lookup
from ...kernels.row import Row
from .dealing import draw_card, is_drawing, slot_at
from .options import TURN_KITTY
from .order import (
    FIRST_LEVEL_CARD,
    NO_TRUMP_SUIT,
    SMALL_JOKER,
    SUIT_LENGTH,
    SUITED,
    with_trump_last,
)
from .piles import EMPTY, BitPile, add, load, store
from .state import (
    BID_STRENGTH,
    BID_TRUMP,
    BIDDING,
    BIDS,
    BURYING,
    KITTY_SIZE,
    NO_BID,
    SEATS,
    hand_of,
)

FIRST_PAIR, FIRST_JOKERS = 4, 8
"""Among the bids."""
UNDECIDED = -1
"""In place of a trump suit."""

STRONGER = lookup(
    [
        [sum(1 << bid for bid in range(BIDS) if strengths[bid] > least) for least in range(5)]
        for strengths in BID_STRENGTH
    ]
)
"""By `mixed_jokers` and strength: the bids that are stronger, as bits."""


@kernel
def bids_held(hand: BitPile) -> int:
    """Rule "Bidding": the bids whose cards are in a hand, as bits in the order of `BID_CARDS`."""
    singles, pairs = hand.once >> FIRST_LEVEL_CARD, hand.twice >> FIRST_LEVEL_CARD
    small, big = has(pairs, 4), has(pairs, 5)
    mixed = has(singles, 4) and has(singles, 5)
    jokers = 1 * small + 2 * mixed + 4 * big
    return (singles & below(4)) | (pairs & below(4)) << FIRST_PAIR | jokers << FIRST_JOKERS


@kernel
def bids_open(s: Row) -> int:
    """Rules "Bidding" and "Reinforcing": what the seat to move may bid, if it has the cards."""
    if s.bid == NO_BID:
        return STRONGER[s.rules.mixed_jokers, 0]
    if s.bidder == s.seat:
        return 1 << (FIRST_PAIR + s.bid) if s.bid < FIRST_PAIR else 0
    return STRONGER[s.rules.mixed_jokers, BID_STRENGTH[s.rules.mixed_jokers, s.bid]]


@kernel
def take_turn(s: Row, bid: int) -> None:
    """Rules "Bidding" and "Bidding during the draw": a bid, or `NO_BID` for a pass."""
    if bid != NO_BID:
        s.bid, s.bidder, s.passes = bid, s.seat, 0
        s.bids[s.seat] |= 1 << bid
        s.bid_turns[bid] = s.turns
    elif not is_drawing(s):
        s.passes += 1
    s.turns += 1
    if s.passes < passes_to_end(s):
        s.seat = (s.seat + 1) % SEATS
        if is_drawing(s):
            draw_card(s)
    elif s.bid != NO_BID:
        take_kitty(s, BID_TRUMP[s.bid], s.bidder)
    elif s.rules.no_bid == TURN_KITTY:
        take_kitty(s, trump_of_turned(turned_card(s)), s.dealer)
    else:
        s.over = True


@kernel
def passes_to_end(s: Row) -> int:
    """Rules "Bidding" and "Reinforcing": a bidder that might reinforce has to pass too."""
    return SEATS if s.bid == NO_BID or s.rules.live_bids else SEATS - 1


@kernel
def turned_card(s: Row) -> int:
    """Rule "No bid": the kitty's first card, in its slot as dealt."""
    return slot_at(s.dealt_kitty, 0)


@kernel
def trump_of_turned(slot: int) -> int:
    """Rule "No bid": the card's own suit, a level card's too, and none for a joker."""
    if slot >= SMALL_JOKER:
        return NO_TRUMP_SUIT
    return slot - FIRST_LEVEL_CARD if slot >= FIRST_LEVEL_CARD else slot // SUIT_LENGTH


@kernel
def take_kitty(s: Row, trump: int, banker_if_open: int) -> None:
    """Rules "Bidding" and "Burying": trumps and banker are settled, and the banker picks it up."""
    if s.bank_open:
        s.banker = banker_if_open
    add(s.hands[s.banker], load(s.kitty))
    store(s.kitty, EMPTY)
    s.phase, s.seat, s.move_size = BURYING, s.banker, KITTY_SIZE[s.rules.decks]
    s.trump = trump
    if trump != NO_TRUMP_SUIT:
        s.order = SUITED
        for seat in range(SEATS):
            store(s.hands[seat], with_trump_last(hand_of(s, seat), trump))


@kernel
def is_void(s: Row) -> bool:
    return s.over and s.phase == BIDDING


@kernel
def is_turned(s: Row) -> bool:
    """Whether the kitty's first card has named the trumps."""
    return s.bid == NO_BID and s.phase != BIDDING


@kernel
def standing_trump(s: Row) -> int:
    """The trump suit, or the one that the standing bid would make, or `UNDECIDED`."""
    if s.phase != BIDDING:
        return s.trump
    return UNDECIDED if s.bid == NO_BID else BID_TRUMP[s.bid]
