"""What the bids and the tricks say about each holder's cards in each suit, card by card."""

from ...envs.kernels.bits import first_set
from ...envs.kernels.compiling import inlined, kernel, lookup
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows
from ...envs.shengji.observe.history import DISCARDED, FOLLOWED, LED, SHOWED, TOPPED
from ...envs.shengji.observe.observation import MOST_FIVES
from ...envs.shengji.rules.order import (
    FIRST_LEVEL_CARD,
    NO_TRUMP_SUIT,
    SLOT_UNDER,
    SLOTS,
    SMALL_JOKER,
    SUIT_LENGTH,
    SUIT_OF,
    SUITS,
    TRUMPS,
    points,
)
from ...envs.shengji.rules.piles import one
from ...envs.shengji.rules.state import BIDDING, LARGEST_HAND, PHASES, SEATS, same_team
from ..knowledge.declaration import Clues
from .analysis.situation import Situation, read_situation

HOLDERS = SEATS
"""The three other seats, and the kitty. What the banker does is the clue to that."""
KITTY = HOLDERS - 1
FIRST_TRUMP = 3 * SUIT_LENGTH
RANKS = SLOTS - FIRST_TRUMP
RANK_OF = lookup(
    [
        [
            slot - FIRST_TRUMP if suit == TRUMPS else slot % SUIT_LENGTH
            for slot, suit in enumerate(it)
        ]
        for it in SUIT_OF
    ]
)
"""By order and slot: its place in its suit."""
COPIES, LENGTHS = 2, 14
SCORES = RANKS * COPIES + LENGTHS
_CARDS, _BY_TOP = (RANKS,), (2, RANKS)

LAYOUT = Layout(
    Field("hand", _CARDS, "own cards", 2),
    Field("unseen", _CARDS, "cards that the own seat has not seen", 2),
    Field("may_hold", _CARDS, "the most that the holder can have", 2),
    Field("shown", _CARDS, "the least", 2),
    Field("points", _CARDS, "each card's points, in fives", 2),
    Field("led", _CARDS, "the cards that the holder has led", 2),
    Field("topped", _CARDS, "those with which it topped a trick in suit", 2),
    Field("ruffed", _CARDS, "or by a ruff", 2),
    Field(
        "followed", _BY_TOP, "those that it lost in suit, under a rival and under its partner", 2
    ),
    Field("discarded", _BY_TOP, "the same, out of suit", 2),
    Field("in_several", _CARDS, "those that it played in moves of several cards", 2),
    Field("last", _CARDS, "the last that it played"),
    Field("let_win", _BY_TOP, "rivals' single cards that it did not top, without and with points"),
    Field("holder", (HOLDERS,), "who it is"),
    Field("phase", (len(PHASES),), "bid, bury, lead or follow"),
    Field("is_trump", (), "the suit is trumps"),
    Field("is_led", (), "it is led in this trick"),
    Field("is_bid", (), "it is the standing bid's"),
    Field("banker", (SEATS,), "the banker, counted from the holder"),
    Field("bidder", (SEATS,), "who made the standing bid, likewise"),
    Field("bid_cards", (), "how many cards the holder has bid in the suit", 2),
    Field("bid_after", (), "the cards that it held at that bid", LARGEST_HAND),
    Field("last_bid_after", (), "those that the standing bid's maker held", LARGEST_HAND),
    Field("cards_left", (), "in the holder's hand", LARGEST_HAND),
    Field("few_left", (4,), "there are at most 2, 4, 6 or 8"),
    Field("length", (), "own cards of the suit", 10),
    Field("others", (), "unseen cards of the suit", 20),
    Field("played", (), "cards of the suit that the holder has played", 6),
    Field("left_then", (), "the cards that it held when it last played one", LARGEST_HAND),
    Field("leads_since", (), "how often it has led another suit since", 3),
    Field(
        "ruffs_missed", (2,), "its discards under a rival's side card, without and with points", 2
    ),
    Field("attacker_points", (), "in fives", MOST_FIVES),
    Field("options", (4,), "one deck, must_trump, bury_points and throws"),
)


@kernel
def groups(s: Row, slot: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """A card's copies, and its suit."""
    first = SCORES * SUIT_OF[s.order, slot]
    return (first + COPIES * RANK_OF[s.order, slot], COPIES), (first + COPIES * RANKS, LENGTHS)


@kernel
def read(o: Row, events: Rows, clues: Rows) -> None:
    me = read_situation(o)
    for holder in range(HOLDERS):
        seat = first_set(o.banker) if holder == KITTY else holder + 1
        read_table(o, me, holder, seat, clues[holder])
        read_cards(o, me, holder, clues[holder])
        if seat:
            read_bids(o, me, events, seat, clues[holder])
            read_tricks(me, events, seat, clues[holder])


@inlined
def suit_bid(o: Row, me: Situation, suit: int) -> int:
    """Where the cards of a suit that was bid are now."""
    if suit >= NO_TRUMP_SUIT:
        return TRUMPS
    trump = NO_TRUMP_SUIT if o.phase[BIDDING] else first_set(o.trump)
    return SUIT_OF[me.order, SLOT_UNDER[trump, SUIT_LENGTH * suit]]


@inlined
def read_table(o: Row, me: Situation, holder: int, seat: int, clues: Rows) -> None:
    for suit in range(SUITS):
        c = clues[suit]
        c.holder[holder] = c.phase[first_set(o.phase)] = 1
        c.is_trump, c.is_led = suit == TRUMPS, o.led_suit[suit]
        c.cards_left, c.attacker_points = o.cards_left[seat], o.attacker_points
        c.options[0], c.options[1] = o.one_deck, o.must_trump
        c.options[2], c.options[3] = o.bury_points, o.throws
        for other in range(SEATS):
            c.banker[other] = o.banker[(seat + other) % SEATS]
            c.bidder[other] = o.bidder[(seat + other) % SEATS]
        for few in range(len(c.few_left)):
            c.few_left[few] = c.cards_left <= 2 * (few + 1)
    for trump in range(len(o.trump)):
        if o.trump[trump]:
            clues[suit_bid(o, me, trump)].is_bid = 1


@inlined
def read_cards(o: Row, me: Situation, holder: int, clues: Rows) -> None:
    for slot in range(SLOTS):
        c, rank = clues[SUIT_OF[me.order, slot]], RANK_OF[me.order, slot]
        c.hand[rank], c.unseen[rank] = o.hand[slot] + o.picked[slot], o.unseen[slot]
        c.points[rank] = points(one(slot), me.level) // 5
        c.length, c.others = c.length + c.hand[rank], c.others + o.unseen[slot]
        if holder != KITTY:
            c.may_hold[rank], c.shown[rank] = o.may_hold[holder, slot], o.shown[holder, slot]


@inlined
def read_bids(o: Row, me: Situation, events: Rows, seat: int, clues: Rows) -> None:
    for event in events:
        if event.kind == SHOWED:
            for suit in range(SUITS):
                clues[suit].last_bid_after = event.held
            if event.seat == seat:
                c = clues[suit_bid(o, me, min(event.slot - 1, SMALL_JOKER) - FIRST_LEVEL_CARD)]
                c.bid_cards, c.bid_after = 1 if event.first else 2, event.held


@inlined
def read_tricks(me: Situation, events: Rows, seat: int, clues: Rows) -> None:
    on_top = top_slot = led_suit = trick_points = 0
    for index, event in enumerate(events):
        if event.kind < LED:
            continue
        slot = event.slot - 1
        is_single = event.first and (index + 1 == len(events) or events[index + 1].first)
        if event.kind == LED:
            led_suit, trick_points = SUIT_OF[me.order, slot], 0 if event.first else trick_points
        if event.seat == seat:
            with_partner = same_team(seat, on_top)
            note_card(me, event, led_suit, with_partner, is_single, clues)
            if event.kind >= FOLLOWED and is_single and not with_partner:
                note_loss(me, event, top_slot, trick_points > 0, clues)
        if event.kind <= TOPPED:
            on_top, top_slot = event.seat + 0, slot  # + 0 widens a compiled byte
        trick_points += points(one(slot), me.level)


@inlined
def note_card(
    me: Situation, event: Row, led_suit: int, with_partner: bool, is_single: bool, clues: Rows
) -> None:
    suit, rank = SUIT_OF[me.order, event.slot - 1], RANK_OF[me.order, event.slot - 1]
    c = clues[suit]
    for other in range(SUITS):
        clues[other].leads_since += event.kind == LED and event.first
    for each in range(RANKS):
        c.last[each] = each == rank
    c.played, c.left_then, c.leads_since = c.played + 1, event.held, 0
    c.in_several[rank] += not is_single
    c.led[rank] += event.kind == LED
    c.topped[rank] += event.kind == TOPPED and suit == led_suit
    c.ruffed[rank] += event.kind == TOPPED and suit != led_suit
    c.followed[int(with_partner), rank] += event.kind == FOLLOWED
    c.discarded[int(with_partner), rank] += event.kind == DISCARDED


@inlined
def note_loss(me: Situation, event: Row, top_slot: int, has_points: bool, clues: Rows) -> None:
    """The holder has left a rival's single card on top."""
    suit = SUIT_OF[me.order, top_slot]
    if event.kind == DISCARDED and suit != TRUMPS:
        clues[TRUMPS].ruffs_missed[int(has_points)] += 1
    elif event.kind == DISCARDED or suit == SUIT_OF[me.order, event.slot - 1]:
        clues[suit].let_win[int(has_points), RANK_OF[me.order, top_slot]] = 1


CLUES = Clues(LAYOUT, HOLDERS, SUITS, SCORES, read, groups)
