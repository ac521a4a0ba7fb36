"""What each other seat's plays and passes say about its cards, rank by rank."""

from ...envs.banzipao.observe.history import CALLED, LED, PASSED
from ...envs.banzipao.rules.patterns import CARDS, HAND_SIZE, PAIR, RANKS, STRAIGHT, rank_of
from ...envs.banzipao.rules.state import MODES, PHASES, SEATS
from ...envs.kernels.bits import any_set, first_set
from ...envs.kernels.compiling import inlined, kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import NOBODY, Row, Rows
from ..knowledge.declaration import Clues

HOLDERS, COPIES = SEATS - 1, 4
OF_CALLED, OF_OTHERS, SCORES = range(RANKS * COPIES, RANKS * COPIES + 3)
KINDS = STRAIGHT + 2
"""Single, pair, straight, and all that is stronger."""
TIES = 4
TO_DEALER, TO_STRANGER, TO_ALLY, TO_RIVAL = range(TIES)
"""What the table knew of two seats' sides. The first two are while the partner is hidden."""
_RANKS, _SEATS = (RANKS,), (SEATS,)

LAYOUT = Layout(
    Field("hand", _RANKS, "own cards", 4),
    Field("unseen", _RANKS, "cards in the other hands", 4),
    Field("called", _RANKS, "the called card's rank"),
    Field("played", (2, KINDS, RANKS), "the holder's cards, led and beating, by kind", 2),
    Field(
        "passed", (TIES, KINDS - 1, RANKS), "the plays that it has passed on, by whose they were"
    ),
    Field("passed_late", (TIES,), "how often that seat had at most three cards left", 2),
    Field("passed_large", (TIES,), "how often the trick had eight cards or more", 2),
    Field("beat", (TIES, 2), "how often it has beaten such a seat in kind, and with a bomb", 2),
    Field("beat_high", (TIES,), "and with an ace or a two", 2),
    Field("skipped", (2, RANKS), "the ranks that it went past to beat a single, and a pair"),
    Field("last", _RANKS, "the rank of its last play"),
    Field("holder", (HOLDERS,), "who it is"),
    Field("phase", (len(PHASES),), "claim, solo, counter, call or play"),
    Field("mode", (len(MODES),), "undecided, 1v3, 1v1 or 2v2"),
    Field("dealer", _SEATS, "the dealer, counted from the holder"),
    Field("soloist", _SEATS, "who went solo, likewise"),
    Field("ally", _SEATS, "who is known to be on the own side"),
    Field("rival", _SEATS, "and on the other"),
    Field("cards_left", _SEATS, "cards in each hand", HAND_SIZE),
    Field("captured", _SEATS, "cards that each has captured", CARDS),
    Field("few_left", (6,), "the holder has at most 1 to 6 cards"),
    Field("flags", (5,), "it declined a solo; it is in play; holds_called, called_out, two_bombs"),
)


@kernel
def groups(s: Row, card: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """A card's rank, and whether it is the called one."""
    return (COPIES * rank_of(card), COPIES), (OF_CALLED if card == s.called else OF_OTHERS, 1)


@kernel
def read(o: Row, events: Rows, clues: Rows) -> None:
    for holder in range(HOLDERS):
        read_table(o, holder + 1, clues[holder, 0])
        read_moves(o, events, holder + 1, clues[holder, 0])


@inlined
def read_table(o: Row, seat: int, c: Row) -> None:
    for rank in range(RANKS):
        c.hand[rank], c.unseen[rank], c.called[rank] = o.hand[rank], o.unseen[rank], o.called[rank]
    c.holder[seat - 1] = c.phase[first_set(o.phase)] = c.mode[first_set(o.mode)] = 1
    for offset in range(SEATS):
        other = (seat + offset) % SEATS
        c.dealer[offset], c.soloist[offset] = o.dealer[other], o.soloist[other]
        c.ally[offset], c.rival[offset] = o.ally[other], o.rival[other]
        c.cards_left[offset], c.captured[offset] = o.cards_left[other], o.captured[other]
    for few in range(len(c.few_left)):
        c.few_left[few] = o.cards_left[seat] <= few + 1
    c.flags[0], c.flags[1], c.flags[2] = o.declined[seat], o.in_play[seat], o.holds_called
    c.flags[3], c.flags[4] = o.called_out, o.two_bombs


@inlined
def tie_of(o: Row, seat: int, other: int, partner: int) -> int:
    """`partner` is the dealer's, once the called card has been played."""
    if any_set(o.soloist):
        return TO_RIVAL if o.soloist[seat] or o.soloist[other] else TO_ALLY
    if partner == NOBODY:
        return TO_DEALER if o.dealer[other] else TO_STRANGER
    side = 1 << first_set(o.dealer) | 1 << partner
    return TO_ALLY if side >> seat & 1 == side >> other & 1 else TO_RIVAL


@inlined
def read_moves(o: Row, events: Rows, seat: int, c: Row) -> None:
    called = trick_size = standing = 0
    partner = NOBODY
    for index, event in enumerate(events):
        called = event.card + 0 if event.kind == CALLED else called  # + 0 widens a compiled byte
        if not event.pattern:
            continue
        tie = tie_of(o, seat, events[standing].seat + 0, partner)
        if event.seat == seat and event.kind == PASSED:
            note_pass(events[: index + 1], events[standing].seat, tie, trick_size, c)
        elif event.seat == seat:
            note_card(event, events[standing], tie, c)
        if event.kind >= LED:
            trick_size = 1 if event.kind == LED and event.first else trick_size + 1
            standing = index if event.first else standing
            partner = event.seat + 0 if event.card == called else partner


@inlined
def note_pass(events: Rows, owner: int, tie: int, trick_size: int, c: Row) -> None:
    """The pass is the last of the events."""
    kind, left = events[-1].pattern - 1, HAND_SIZE
    for event in events:
        left -= event.kind >= LED and event.seat == owner
    if kind <= STRAIGHT:
        c.passed[tie, kind, events[-1].rank - 1] = 1
    c.passed_late[tie] += left <= 3
    c.passed_large[tie] += trick_size >= 8


@inlined
def note_card(event: Row, standing: Row, tie: int, c: Row) -> None:
    kind, rank = event.pattern - 1, event.rank - 1
    c.played[event.kind - LED, min(kind, KINDS - 1), rank] += 1
    for each in range(RANKS):
        c.last[each] = each == rank
    if event.kind != LED and event.first:
        c.beat[tie, int(event.pattern != standing.pattern)] += 1
        c.beat_high[tie] += rank >= RANKS - 2
        if kind <= PAIR:
            for skipped in range(standing.rank, rank):
                c.skipped[kind, skipped] = 1


CLUES = Clues(LAYOUT, HOLDERS, 1, SCORES, read, groups, whole_hand_phases=["counter"])
