"""What a seat knows, as named fields."""

from ...kernels.bits import count, has, nibbles_as_bytes, put_bytes
from ...kernels.compiling import kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import Row
from ..rules.deductions import known_sides
from ..rules.patterns import (
    CARDS,
    DECK,
    HAND_SIZE,
    KIND,
    KIND_NAMES,
    LENGTH,
    NO_PATTERN,
    RANKS,
    TOP,
    rank_of,
    tally,
)
from ..rules.state import DEALER_CARD, MODES, NO_CARD, PHASES, SEATS

OBSERVATION = Layout(
    Field("phase", (len(PHASES),), "claim, solo, counter, call or play"),
    Field("mode", (len(MODES),), "undecided, 1v3, 1v1 or 2v2"),
    Field("two_bombs", (), "the option is on"),
    Field("hand", (RANKS,), "own cards of each rank", 4),
    Field("unseen", (RANKS,), "cards of each rank in the other three hands", 4),
    Field("played", (SEATS, RANKS), "cards of each rank that each seat has played", 4),
    Field("cards_left", (SEATS,), "cards in each hand", HAND_SIZE),
    Field("to_move", (SEATS,), "the seat to move"),
    Field("dealer", (SEATS,), "the dealer"),
    Field("dealer_card_out", (), "`7S` has been played"),
    Field("declined", (SEATS,), "passed up a solo"),
    Field("soloist", (SEATS,), "went solo"),
    Field("in_play", (SEATS,), "is not an onlooker of a 1v1"),
    Field("called", (RANKS,), "the called card's rank"),
    Field("holds_called", (), "the called card is in the own hand"),
    Field("called_out", (), "the called card has been played"),
    Field("ally", (SEATS,), "known to be on the own side"),
    Field("rival", (SEATS,), "known to be on the other side"),
    Field("standing_kind", (len(KIND_NAMES),), "the play to beat: its kind, in the table's order"),
    Field("standing_top", (RANKS,), "its highest rank"),
    Field("standing_length", (), "its number of ranks", RANKS - 1),
    Field("owner", (SEATS,), "who made it"),
    Field("passed", (SEATS,), "passed since it was made"),
    Field(
        "let_pass",
        (SEATS, 3),
        "1 + the rank of the lowest single, pair and straight that each seat has passed on, or 0",
        RANKS,
    ),
    Field("trick_size", (), "cards in the trick", CARDS),
    Field("captured", (SEATS,), "cards that each seat has captured", CARDS),
    Field("bonus", (SEATS,), "bonuses received less bonuses paid", 36, -36),
    Field("place", (SEATS, SEATS - 1), "went out first, second or third"),
)


@kernel
def write_counts(counts: Row, cards: int) -> None:
    packed = tally(cards)
    for first in (0, RANKS - 8):
        put_bytes(counts, first, nibbles_as_bytes(packed >> (4 * first)))


@kernel
def observe(s: Row, seat: int, o: Row) -> None:
    o.phase[s.phase] = o.mode[s.mode] = 1
    o.two_bombs = s.rules.two_bombs
    allies, rivals = known_sides(s, seat)
    gone = 0
    for offset in range(SEATS):
        other = (seat + offset) % SEATS
        gone |= s.played[other]
        observe_seat(s, other, o, offset)
        o.ally[offset], o.rival[offset] = has(allies, other), has(rivals, other)
    write_counts(o.hand, s.hands[seat])
    write_counts(o.unseen, DECK & ~gone & ~s.hands[seat])
    o.dealer_card_out = has(gone, DEALER_CARD)
    if s.called != NO_CARD:
        o.called[rank_of(s.called)] = 1
        o.holds_called, o.called_out = has(s.hands[seat], s.called), has(gone, s.called)
    if s.standing != NO_PATTERN:
        o.standing_kind[KIND[s.standing]] = o.standing_top[TOP[s.standing]] = 1
        o.standing_length = LENGTH[s.standing]
    o.trick_size = s.trick_size


@kernel
def observe_seat(s: Row, seat: int, o: Row, offset: int) -> None:
    """What everyone knows of one seat."""
    write_counts(o.played[offset], s.played[seat])
    o.cards_left[offset] = count(s.hands[seat])
    o.to_move[offset], o.dealer[offset] = seat == s.seat, seat == s.dealer
    o.declined[offset], o.soloist[offset] = has(s.declined, seat), seat == s.soloist
    o.in_play[offset] = has(s.in_play, seat)
    o.owner[offset], o.passed[offset] = seat == s.owner, has(s.passed, seat)
    o.captured[offset], o.bonus[offset] = s.captured[seat], s.bonus[seat]
    for kind in range(3):
        o.let_pass[offset, kind] = s.let_pass[seat, kind]
    if s.place[seat]:
        o.place[offset, s.place[seat] - 1] = 1
