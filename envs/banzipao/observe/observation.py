"""What a seat knows, and what it does not, as named fields."""

from ...kernels.bits import count, has, nibbles_as_bytes, put_bytes
from ...kernels.compiling import kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import NOBODY, Row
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
    of_rank,
    rank_of,
    tally,
)
from ..rules.scoring import with_dealer
from ..rules.state import DEALER_CARD, MODES, NO_CARD, PHASES, SEATS, TWO_V_TWO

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

HIDDEN = Layout(
    Field("anchor", (SEATS,), "the seat counted from, which is the one to move"),
    Field("hands", (SEATS - 1, 4, RANKS), "each other seat holds over 0, 1, 2 and 3 of a rank"),
    Field("partner", (SEATS,), "the dealer's partner"),
    Field("ally", (SEATS,), "is on the mover's side in a 2v2"),
)


@kernel
def write_counts(counts: Row, cards: int) -> None:
    packed = tally(cards)
    for first in (0, RANKS - 8):
        put_bytes(counts, first, nibbles_as_bytes(packed >> (4 * first)))


@kernel
def possible_partners(s: Row, seat: int) -> int:
    """The seats that may be the dealer's partner, as far as `seat` can tell."""
    if seat == s.partner or not has(s.hands[s.partner], s.called):
        return 1 << s.partner
    seats = 0
    for other in range(SEATS):
        if other != seat and other != s.dealer and s.hands[other]:
            seats |= 1 << other
    return seats


@kernel
def known_sides(s: Row, seat: int) -> tuple[int, int]:
    """The seats that `seat` knows to be with it, itself included, and against it."""
    if s.mode == TWO_V_TWO:
        possible = possible_partners(s, seat)
        side = (1 << s.dealer) | (possible if count(possible) == 1 else 0)
        others = s.in_play & ~side & ~possible
    elif s.soloist != NOBODY and has(s.in_play, seat):
        side = 1 << s.soloist
        others = s.in_play & ~side
    else:
        return 0, 0
    return (side, others) if has(side, seat) else (others, side)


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


@kernel
def reveal(s: Row, h: Row) -> None:
    h.anchor[s.seat] = 1
    for offset in range(SEATS):
        other = (s.seat + offset) % SEATS
        h.partner[offset] = other == s.partner
        h.ally[offset] = s.mode == TWO_V_TWO and with_dealer(s, other) == with_dealer(s, s.seat)
        if offset:
            for rank in range(RANKS):
                for held in range(count(of_rank(s.hands[other], rank))):
                    h.hands[offset - 1, held, rank] = 1
