"""What every seat can deduce from a move, kept as bounds on each hand.

No rule reads these. A move is noted just before it is made.
"""

from ...kernels.bits import count, lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row
from .bidding import is_turned, turned_card
from .order import NO_TRUMP_SUIT, TRUMPS, slots_above, suit_slots, with_trump_last
from .piles import BitPile, either, load, minus, one, size, store
from .runs import longest_run, total
from .state import BID_CARDS, NO_BID, SEATS, whole_deck
from .throws import is_throw


@kernel
def know_nothing(s: Row) -> None:
    for seat in range(SEATS):
        store(s.most[seat], whole_deck(s))


@kernel
def rule_out(s: Row, seat: int, cards: int, pairs: int) -> None:
    """The seat holds no card in the slots `cards`, and no pair in the slots `pairs`."""
    most = load(s.most[seat])
    store(s.most[seat], BitPile(most.once & ~cards, most.twice & ~cards & ~pairs))


@kernel
def note_shown(s: Row, cards: BitPile) -> None:
    store(s.shown[s.seat], either(load(s.shown[s.seat]), cards))


@kernel
def note_bid(s: Row, bid: int) -> None:
    if bid != NO_BID:
        note_shown(s, load(BID_CARDS[bid]))


@kernel
def note_trumps(s: Row) -> None:
    """Once the banker has the kitty: it has any turned card, and the slots have moved."""
    if is_turned(s):
        note_shown(s, one(turned_card(s)))
    if s.trump != NO_TRUMP_SUIT:
        for seat in range(SEATS):
            store(s.shown[seat], with_trump_last(load(s.shown[seat]), s.trump))


@kernel
def note_lead(s: Row, tried: BitPile, led: BitPile) -> None:
    if is_throw(tried, s.order):
        note_throw(s, tried, led)
    note_played(s, led)


@kernel
def note_played(s: Row, play: BitPile) -> None:
    store(s.most[s.seat], minus(load(s.most[s.seat]), play))
    store(s.shown[s.seat], minus(load(s.shown[s.seat]), play))


@kernel
def note_follow(s: Row, play: BitPile) -> None:
    note_played(s, play)
    suit, trumps = suit_slots(s.order, s.led_suit), suit_slots(s.order, TRUMPS)
    if play.once & ~suit:
        out_of_trumps = s.rules.must_trump and play.once & ~suit & ~trumps
        rule_out(s, s.seat, suit | trumps if out_of_trumps else suit, 0)
    elif count(play.twice) < total(s.led_shape):
        # It gave every pair that it had, so it has no copy of a card just played either.
        rule_out(s, s.seat, play.once, suit)


@kernel
def note_throw(s: Row, throw: BitPile, led: BitPile) -> None:
    """The thrower holds these cards, and nobody beats a part smaller than the one that failed."""
    note_shown(s, throw)
    singles, pairs, lone_pairs = throw.once & ~throw.twice, throw.twice, 0
    while pairs:
        run = longest_run(pairs, s.order)
        lone_pairs, pairs = lone_pairs | (run if count(run) == 1 else 0), pairs & ~run
    stands = led == throw
    cards = slots_above(s.order, lowest(singles)) if singles and (stands or size(led) > 1) else 0
    pairs = (
        slots_above(s.order, lowest(lone_pairs)) if lone_pairs and (stands or size(led) > 2) else 0
    )
    for offset in range(1, SEATS):
        rule_out(s, (s.seat + offset) % SEATS, cards, pairs)
