"""Banzipao's events. Every move is public, so a seat's history is the log."""

from ...kernels.bits import lowest, without_lowest
from ...kernels.compiling import inlined, kernel
from ...kernels.layout import Field
from ...kernels.row import Row, Rows
from ..rules.moves import apply, cards_for, pattern_of
from ..rules.patterns import CARDS, KIND, KIND_NAMES, NO_PATTERN, RANKS, TOP, rank_of
from ..rules.state import CALL, MAX_STEPS, NO_CARD, PLAY, SEATS

KINDS = ("pass", "claim", "solo", "counter", "call", "lead", "beat")
"""The first four are in the order of their actions."""
PASSED, _, _, _, CALLED, LED, BEAT = range(1, len(KINDS) + 1)

FIELDS = (
    Field("kind", (), "from 1: pass, claim, solo, counter, call, a card led, or one that beats", 7),
    Field("seat", (), "who moved, counted from the own seat", SEATS - 1),
    Field("first", (), "the event begins a move"),
    Field("card", (), "1 + the card played or called", CARDS),
    Field("rank", (), "1 + its rank, or the top rank of the play that was passed", RANKS),
    Field("pattern", (), "1 + the kind of the play, or of the one passed", len(KIND_NAMES)),
)
# The longest deal has only single cards, and so one event for each action.
LONGEST = MAX_STEPS


@inlined
def write(event: Row, kind: int, seat: int, card: int, pattern: int, first: bool) -> None:
    event.kind, event.seat, event.first, event.card = kind, seat, first, card + 1
    event.pattern = 0 if pattern == NO_PATTERN else KIND[pattern] + 1
    if card != NO_CARD:
        event.rank = rank_of(card) + 1
    else:
        event.rank = 0 if pattern == NO_PATTERN else TOP[pattern] + 1


@kernel
def note(s: Row, action: int, log: Rows, count: int) -> int:
    if action >= PLAY:
        kind = LED if s.standing == NO_PATTERN else BEAT
        cards, start = cards_for(s, action), count
        s.named = cards  # so that `apply` need not choose them again
        while cards:
            write(log[count], kind, s.seat, lowest(cards), pattern_of(action), count == start)
            cards, count = without_lowest(cards), count + 1
    else:
        kind, card = (CALLED, action - CALL) if action >= CALL else (PASSED + action, NO_CARD)
        write(log[count], kind, s.seat, card, s.standing, True)
        count += 1
    apply(s, action)
    return count


@kernel
def recall(s: Row, seat: int, log: Rows, count: int, events: Rows) -> int:
    for place in range(count):
        events[place] = log[place]
        events[place].seat = (log[place].seat - seat) & (SEATS - 1)
    return count
