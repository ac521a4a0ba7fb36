"""Banzipao's events. Every move is public, so a seat's history is the log."""

import numpy as np

from ...core.history import History, Retracing, SeenMove
from ...kernels.bits import highest, lowest, without_lowest
from ...kernels.compiling import inlined, kernel
from ...kernels.layout import Field
from ...kernels.row import Row, Rows
from ..rules.moves import apply, called_bit, cards_for, dealt_to, pattern_of
from ..rules.patterns import (
    CARDS,
    KIND,
    KIND_NAMES,
    LOWEST_PATTERN,
    NO_PATTERN,
    RANKS,
    TOP,
    of_rank,
    rank_of,
    tally,
)
from ..rules.state import CALL, MAX_STEPS, NO_CARD, PLAY, PLAY_CALLED, SEATS
from ..text.notation import CARD_NAMES

KINDS = ("pass", "claim", "solo", "counter", "call", "lead", "beat")
"""The first four are in the order of their actions."""
PASSED, _, _, _, CALLED, LED, BEAT = range(1, len(KINDS) + 1)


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


@kernel
def deal_again(world: Row, s: Row) -> None:
    for seat in range(SEATS):
        s.hands[seat] = dealt_to(world, seat)


@kernel
def mark_next(world: Row, s: Row, viewer: int, events: Rows, marks: np.ndarray) -> None:
    kind = events[0].kind
    if kind < LED:
        marks[CALL + events[0].card - 1 if kind == CALLED else kind - PASSED] = True
        return
    s.named = 0
    for place, event in enumerate(events):
        if place and event.first:
            break
        s.named |= 1 << (event.card - 1)
    low, ranks = rank_of(lowest(s.named)), rank_of(highest(s.named)) - rank_of(lowest(s.named)) + 1
    pattern = LOWEST_PATTERN[of_rank(tally(s.named), low), ranks] + low
    marks[(PLAY_CALLED if s.named & called_bit(s) else PLAY) + pattern] = True


def moves(s: Row, seat: int, events: Rows) -> list[SeenMove]:
    seen: list[tuple[int, list[str]]] = []
    for event in events:
        if event.first:
            verb = [KINDS[event.kind - 1]] if event.kind < LED else []
            seen.append(((seat + int(event.seat)) % SEATS, verb))
        if event.card:
            seen[-1][1].append(CARD_NAMES[event.card - 1])
    return [(mover, " ".join(words)) for mover, words in seen]


HISTORY = History(
    Field("kind", (), "from 1: pass, claim, solo, counter, call, a card led, or one that beats", 7),
    Field("seat", (), "who moved, counted from the own seat", SEATS - 1),
    Field("first", (), "the event begins a move"),
    Field("card", (), "1 + the card played or called", CARDS),
    Field("rank", (), "1 + its rank, or the top rank of the play that was passed", RANKS),
    Field("pattern", (), "1 + the kind of the play, or of the one passed", len(KIND_NAMES)),
    version=0,
    longest=MAX_STEPS,  # the longest deal has single cards, so an event an action
    note=note,
    recall=recall,
    moves=moves,
    retracing=Retracing(deal_again, mark_next),
)
