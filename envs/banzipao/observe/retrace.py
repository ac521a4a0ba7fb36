"""Playing a Banzipao deal again in one of a seat's worlds. The log says what each move was."""

import numpy as np

from ...kernels.bits import highest, lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row, Rows
from ..rules.moves import called_bit, dealt_to
from ..rules.patterns import LOWEST_PATTERN, of_rank, rank_of, tally
from ..rules.state import CALL, PLAY, PLAY_CALLED, SEATS
from .history import CALLED, LED, PASSED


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
