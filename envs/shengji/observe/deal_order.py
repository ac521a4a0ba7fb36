"""An order in which resampled cards may have been dealt.

A bid's cards were drawn before it was made, so they were not in the kitty. A turned card was the
kitty's first. Nothing else is known of the order but the viewer's own draws.
"""

from ...kernels.bits import below, lowest, without_lowest
from ...kernels.chance import draw, draw_member, fork
from ...kernels.compiling import kernel
from ...kernels.row import Row
from ..rules.bidding import is_turned, turned_card
from ..rules.dealing import cards_drawn, pile_of
from ..rules.order import SLOT_AS_DEALT
from ..rules.piles import EMPTY, BitPile, load, minus, nth_card, one, plus, size, store
from ..rules.state import BID_CARDS, BIDDING, HAND_SIZE, KITTY_SIZE, SEATS, hand_of


@kernel
def redeal(s: Row, viewer: int, key: int) -> None:
    """Write `dealt` and `dealt_kitty`. While bidding, `kitty` comes with the undrawn cards."""
    whole, buried = HAND_SIZE[s.rules.decks], KITTY_SIZE[s.rules.decks]
    rest = load(s.kitty) if s.phase == BIDDING else EMPTY
    for seat in range(SEATS):
        drawn = cards_drawn(s, seat, s.turns)
        if seat != viewer:
            left = deal_hand(s, seat, drawn, fork(key, seat))
            rest = plus(rest, left)
        elif not s.rules.live_bids:  # it saw its hand whole, in no order
            put_rising(s.dealt[seat], 0, pile_of(s.dealt[seat], whole))
    for seat in range(SEATS):
        undrawn = below(whole) & ~below(cards_drawn(s, seat, s.turns))
        rest = put_at_random(s.dealt[seat], undrawn, rest, fork(key, SEATS + seat))
    if s.phase == BIDDING:
        put_at_random(s.dealt_kitty, below(buried), rest, fork(key, 2 * SEATS))
        store(s.kitty, rest)
        return
    taken = pile_of(s.dealt_kitty, buried) if viewer == s.banker else rest
    if is_turned(s):
        put_rising(s.dealt_kitty, 1, minus(taken, one(turned_card(s))))
    else:
        put_rising(s.dealt_kitty, 0, taken)


@kernel
def deal_hand(s: Row, seat: int, drawn: int, key: int) -> BitPile:
    """Order the seat's drawn cards. Returns those that it got from the kitty instead."""
    free, shown, bids = below(drawn), EMPTY, s.bids[seat]
    while bids:  # the weakest, and so the earliest, first
        bid, bids = lowest(bids), without_lowest(bids)
        in_time = below(cards_drawn(s, seat, s.bid_turns[bid] + 0))
        fresh = minus(load(BID_CARDS[bid]), shown)
        for card in range(size(fresh)):
            place = draw_member(key, 1 + 2 * bid + card, free & in_time)
            s.dealt[seat, place], free = nth_card(fresh, card), free & ~(1 << place)
        shown = plus(shown, fresh)
    turned = one(turned_card(s)) if seat == s.banker and is_turned(s) else EMPTY
    unplaced = minus(minus(ever_held(s, seat), shown), turned)
    return plus(put_at_random(s.dealt[seat], free, unplaced, fork(key, 0)), turned)


@kernel
def ever_held(s: Row, seat: int) -> BitPile:
    """The seat's hand with what it has played and buried, in slots as dealt."""
    cards = hand_of(s, seat)
    if s.phase == BIDDING:
        return cards
    for trick in range(s.tricks + 1):
        cards = plus(cards, load(s.plays[trick, seat]))
    return as_dealt(plus(cards, load(s.kitty)) if seat == s.banker else cards, s.trump)


@kernel
def as_dealt(pile: BitPile, trump: int) -> BitPile:
    """The same cards, in the slots that they had before there was a trump suit."""
    moved = EMPTY
    while pile.once:
        slot = lowest(pile.once)
        moved, pile = plus(moved, one(SLOT_AS_DEALT[trump, slot])), minus(pile, one(slot))
    return moved


@kernel
def put_at_random(dealt: Row, places: int, cards: BitPile, key: int) -> BitPile:
    """Fill these places. Returns the cards that are left over."""
    while places:
        place, places = lowest(places), without_lowest(places)
        slot = nth_card(cards, draw(key, place, size(cards)))
        dealt[place], cards = slot, minus(cards, one(slot))
    return cards


@kernel
def put_rising(dealt: Row, place: int, cards: BitPile) -> None:
    """Write the cards in rising slots, from this place on."""
    while cards.once:
        slot = lowest(cards.once)
        dealt[place], place, cards = slot, place + 1, minus(cards, one(slot))
