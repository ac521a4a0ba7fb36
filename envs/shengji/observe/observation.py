"""What a seat knows, as named fields."""

import numpy as np

from ...kernels.bits import BYTE_WORDS, mark, put_bytes, spread
from ...kernels.compiling import kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import NOBODY, Row
from ..rules.bidding import UNDECIDED, standing_trump
from ..rules.order import ACE, RANK_NAMES, SLOTS, SUITS, of_suit, points
from ..rules.piles import EMPTY, BitPile, common, load, minus, plus, size
from ..rules.state import (
    BIDDING,
    BIDS,
    FOLLOWING,
    HAND_SIZE,
    LEADING,
    NO_BID,
    PHASES,
    SEATS,
    hand_of,
    whole_deck,
)

OTHERS = SEATS - 1
MOST_FIVES = 40

OBSERVATION = Layout(
    Field("phase", (len(PHASES),), "bid, bury, lead or follow"),
    Field("one_deck", (), "`decks` is 1"),
    Field("must_trump", (), "the option is on"),
    Field("bury_points", (), "the option is on"),
    Field("throws", (), "the option is on"),
    Field("mixed_jokers", (), "the option is on"),
    Field("level", (len(RANK_NAMES),), "the level rank, from 2 to A"),
    Field("trump", (5,), "the standing bid's or turned card's trump suit: S, H, C, D or none"),
    Field("to_move", (SEATS,), "the seat to move"),
    Field("dealer", (SEATS,), "the dealer"),
    Field("banker", (SEATS,), "the banker, once there is one"),
    Field("bidder", (SEATS,), "who made the standing bid"),
    Field("bids", (SEATS, BIDS), "the bids that each seat has shown, in the actions' order"),
    Field("passes", (), "passes in a row, while bidding; 0 during the draw", SEATS),
    Field("cards_left", (SEATS,), "cards in each hand, picked ones included", 33),
    Field("attacker_points", (), "the attackers' points, in fives, from 0 to 200", MOST_FIVES),
    Field("kitty_points", (), "buried points in fives, for the banker", 16),
    Field("trick_points", (), "points in the trick, in fives", MOST_FIVES),
    Field("leader", (SEATS,), "who leads this trick"),
    Field("winning", (SEATS,), "who is winning it"),
    Field("led_suit", (SUITS,), "the led suit: one of the slots' four, or trumps"),
    Field("throw_failed", (), "the lead is what remained of a throw"),
    Field("move_size", (), "cards in the burial, or in each play to this trick", 25),
    Field("to_pick", (), "how many of them the own move still needs", 25),
    Field("void", (OTHERS, SUITS), "each other seat is known to have none of a suit"),
    Field("hand", (SLOTS,), "own cards that are not picked", 2),
    Field("picked", (SLOTS,), "own cards picked for the unfinished move", 2),
    Field("unseen", (SLOTS,), "cards in the other hands, undrawn, or in an unseen kitty", 2),
    Field("kitty", (SLOTS,), "the buried cards, for the banker", 2),
    Field("trick", (SEATS, SLOTS), "what each seat has played to this trick", 2),
    Field("may_hold", (OTHERS, SLOTS), "the most that each other seat can hold", 2),
    Field("shown", (OTHERS, SLOTS), "bid, turned or in a failed throw, and not played since", 2),
    Field("levels", (2,), "in a match, the own and the other team's level", ACE, match_only=True),
)


def has_cards_to_come(seen: np.ndarray) -> np.ndarray:
    """Of observations of the bidding, as records: the seat may show now, or wait for a card."""
    return seen["cards_left"][:, 0] < HAND_SIZE[2 - seen["one_deck"]]


@kernel
def write_few(counts: Row, pile: BitPile) -> None:
    mark(counts, pile.once)
    mark(counts, pile.twice)


@kernel
def write_many(counts: Row, pile: BitPile) -> None:
    """As `write_few`, but eight slots at a time. It is quicker unless the pile is mostly empty."""
    for first in range(0, SLOTS, 8):
        first = min(first, SLOTS - 8)
        once, twice = (pile.once >> first) & 0xFF, (pile.twice >> first) & 0xFF
        put_bytes(counts, first, BYTE_WORDS[once] + BYTE_WORDS[twice])


@kernel
def known_kitty(s: Row, seat: int) -> BitPile:
    return load(s.kitty) if seat == s.banker and s.phase != BIDDING else EMPTY


@kernel
def unseen_by(s: Row, seat: int) -> BitPile:
    return minus(whole_deck(s), plus(plus(load(s.gone), hand_of(s, seat)), known_kitty(s, seat)))


@kernel
def offset_of(other: int, seat: int) -> int:
    return (other - seat) % SEATS


@kernel
def observe(s: Row, seat: int, o: Row) -> None:
    o.phase[s.phase] = o.level[s.level] = 1
    o.one_deck, o.must_trump, o.throws = s.rules.decks == 1, s.rules.must_trump, s.rules.throws
    o.bury_points, o.mixed_jokers = s.rules.bury_points, s.rules.mixed_jokers
    o.levels[0], o.levels[1] = s.episode.levels[seat % 2], s.episode.levels[1 - seat % 2]
    o.to_move[offset_of(s.seat, seat)] = o.dealer[offset_of(s.dealer, seat)] = 1
    observe_bidding(s, seat, o)
    observe_cards(s, seat, o)
    if s.phase >= LEADING:
        observe_trick(s, seat, o)


@kernel
def observe_bidding(s: Row, seat: int, o: Row) -> None:
    if s.banker != NOBODY:
        o.banker[offset_of(s.banker, seat)] = 1
    if s.bid != NO_BID:
        o.bidder[offset_of(s.bidder, seat)] = 1
    if standing_trump(s) != UNDECIDED:
        o.trump[standing_trump(s)] = 1
    for other in range(SEATS):
        spread(o.bids[offset_of(other, seat)], s.bids[other])
    o.passes = s.passes if s.phase == BIDDING else 0


@kernel
def observe_cards(s: Row, seat: int, o: Row) -> None:
    picked = load(s.picked) if seat == s.seat else EMPTY
    unseen, kitty = unseen_by(s, seat), known_kitty(s, seat)
    write_many(o.hand, minus(hand_of(s, seat), picked))
    write_few(o.picked, picked)
    write_many(o.unseen, unseen)
    if kitty.once:
        write_many(o.kitty, kitty)
        o.kitty_points = points(kitty, s.level) // 5
    o.move_size = s.move_size
    o.to_pick = max(s.move_size - size(picked), 0) if seat == s.seat and not s.over else 0
    o.cards_left[0] = size(hand_of(s, seat))
    unplaced, order, has_suits = unseen, s.order, s.phase != BIDDING
    for offset in range(1, SEATS):
        unplaced = minus(unplaced, load(s.shown[(seat + offset) % SEATS]))
    for offset in range(1, SEATS):
        other = (seat + offset) % SEATS
        shown = load(s.shown[other])
        may_hold = common(load(s.most[other]), plus(unplaced, shown))
        o.cards_left[offset] = size(hand_of(s, other))
        write_many(o.shown[offset - 1], shown)
        write_many(o.may_hold[offset - 1], may_hold)
        if has_suits:
            for suit in range(SUITS):
                o.void[offset - 1, suit] = of_suit(may_hold, order, suit).once == 0


@kernel
def observe_trick(s: Row, seat: int, o: Row) -> None:
    leader = s.leaders[s.tricks]
    o.leader[offset_of(leader, seat)] = 1
    o.attacker_points = min(max(s.attacker_points, 0) // 5, MOST_FIVES)
    if s.phase == FOLLOWING:
        o.winning[offset_of(s.winner, seat)] = o.led_suit[s.led_suit] = 1
        o.trick_points = s.trick_points // 5
        o.throw_failed = size(load(s.tried[s.tricks])) != s.move_size
        for other in range(SEATS):
            write_many(o.trick[offset_of(other, seat)], load(s.plays[s.tricks, other]))
