"""Shengji's row, phases and actions."""

from ...kernels.compiling import kernel, lookup
from ...kernels.row import Row, row_dtype
from .options import RULEBOOK
from .order import BIG_JOKER, EVERY_SLOT, FIRST_LEVEL_CARD, NO_TRUMP_SUIT, SLOTS, SMALL_JOKER
from .piles import BitPile, load
from .throws import Others

SEATS = 4
HAND_SIZE = lookup([0, 12, 25])
KITTY_SIZE = lookup([0, 6, 8])
"""By the number of decks."""
MOST_TRICKS = LARGEST_HAND = 25
LARGEST_KITTY = 8

PHASES = ("bid", "bury", "lead", "follow")
BIDDING, BURYING, LEADING, FOLLOWING = range(len(PHASES))

# Actions below SLOTS pick the card in that slot.
END_LEAD = SLOTS
PASS = END_LEAD + 1
BID = PASS + 1  # plus one of the bids below
_LEVEL_CARDS = [1 << (FIRST_LEVEL_CARD + suit) for suit in range(4)]
_SMALL, _BIG = 1 << SMALL_JOKER, 1 << BIG_JOKER
BID_CARDS = lookup(
    [(card, 0) for card in _LEVEL_CARDS]
    + [(card, card) for card in _LEVEL_CARDS]
    + [(_SMALL, _SMALL), (_SMALL | _BIG, 0), (_BIG, _BIG)]
)
BIDS = len(BID_CARDS)
BID_TRUMP = lookup([0, 1, 2, 3] * 2 + [NO_TRUMP_SUIT] * 3)
BID_STRENGTH = lookup([[1] * 4 + [2] * 4 + jokers for jokers in ([3, 0, 4], [3, 3, 3])])
"""By `mixed_jokers` and bid. 0 is no bid at all."""
NO_BID = -1
ACTIONS = BID + BIDS

MOST_BIDDING_TURNS = SEATS * LARGEST_HAND + 5 * SEATS
"""The draw, and after it four bids with their passes."""
# Then the burial, and tricks of one card or of failed throws of all.
MAX_STEPS = (
    MOST_BIDDING_TURNS + LARGEST_KITTY + sum(cards + 1 + 3 for cards in range(1, MOST_TRICKS + 1))
)

_PILE = 2
ROW = row_dtype(
    seats=SEATS,
    actions=ACTIONS,
    options=RULEBOOK.options,
    fields=[
        ("level", "i8"),
        ("dealer", "i8"),
        ("banker", "i8"),
        ("bank_open", "?"),  # the deal names no banker
        ("bid", "i8"),
        ("bidder", "i8"),
        ("passes", "i8"),  # in a row, after the draw
        ("turns", "i8"),  # of bidding, so far
        ("bids", "i8", (SEATS,)),  # that each seat has made, as bits
        ("trump", "i8"),  # none until bidding ends
        ("order", "i8"),
        ("hands", "i8", (SEATS, _PILE)),  # as far as drawn, with any cards picked for a move
        ("kitty", "i8", (_PILE,)),
        ("picked", "i8", (_PILE,)),
        ("gone", "i8", (_PILE,)),
        ("move_size", "i8"),  # of the burial, or of the plays to this trick
        ("led_suit", "i8"),
        ("led_shape", "i8"),
        ("winner", "i8"),
        ("winning_strength", "i8"),
        ("trick_points", "i8"),
        ("attacker_points", "i8"),  # fines can take them below zero
        ("points_buried", "i8"),
        ("tricks", "i8"),  # finished
        # For deductions.py.
        ("most", "i8", (SEATS, _PILE)),  # all know that a seat holds no more than this
        ("shown", "i8", (SEATS, _PILE)),  # and no less, unless it has buried them
        # For statistics.py.
        ("bid_chances", "i8"),
        ("throws", "i8"),
        ("failed_throws", "i8"),
        # The deal in its order, in slots without a trump suit, and what has been done with it.
        ("dealt", "i1", (SEATS, LARGEST_HAND)),
        ("dealt_kitty", "i1", (LARGEST_KITTY,)),
        ("bid_turns", "i1", (BIDS,)),  # when each bid was made
        ("leaders", "i8", (MOST_TRICKS + 1,)),
        ("tried", "i8", (MOST_TRICKS + 1, _PILE)),  # each lead, even one that failed
        ("plays", "i8", (MOST_TRICKS + 1, SEATS, _PILE)),
    ],
    match_fields=[("levels", "i8", (2,)), ("has_banker", "?"), ("banker", "i8")],
)


@kernel
def whole_deck(s: Row) -> BitPile:
    return BitPile(EVERY_SLOT, EVERY_SLOT if s.rules.decks == 2 else 0)


@kernel
def hand_of(s: Row, seat: int) -> BitPile:
    return load(s.hands[seat])


@kernel
def others_of(hands: Row, seat: int) -> Others:
    after, opposite, before = (seat + 1) % SEATS, (seat + 2) % SEATS, (seat + 3) % SEATS
    return load(hands[after]), load(hands[opposite]), load(hands[before])


@kernel
def same_team(seat: int, other: int) -> bool:
    return seat % 2 == other % 2
