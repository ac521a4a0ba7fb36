"""Foresees the support with which the opponent may answer a stab.

An assassin lies face down, so the answer does not depend on which card it is. One forecast for a
line therefore judges all the stabs on it.
"""

import numpy as np

from ....envs.gelin.rules.lines import FACES, HIDDEN_COLOUR, LINES, NUMBERS
from ....envs.gelin.rules.state import ASSASSINATING
from ....envs.kernels.arrays import scratch
from ....envs.kernels.bits import any_set, has
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row, Rows
from ..analysis.situation import OWN, THEIRS, KnownCards, is_open, read_cards
from .beliefs import pile_rank

SUPPORTS = NUMBERS + 1
"""None, or one of each number."""


@kernel
def foresee_supports(o: Row, habits: Rows, beliefs: Rows) -> None:
    """Add to the beliefs the piles that would follow a stab."""
    if not (o.phase[ASSASSINATING] and o.cards_left[THEIRS]):
        return
    cards, chances, held = read_cards(o, beliefs), scratch(SUPPORTS, np.float32), beliefs[0]
    held.foresees = True
    for own in range(LINES):
        line = FACES[own]
        for hidden in range(NUMBERS):
            if held.piles[line, hidden, 0] and not o.stabbed[THEIRS, line]:
                support_chances(o, cards, line, hidden, habits[own].reply, chances)
                for support in range(SUPPORTS):
                    held.answered[line, hidden, support] = (
                        held.piles[line, hidden, 0] * chances[support]
                    )


@kernel
def support_chances(
    o: Row, cards: KnownCards, line: int, hidden: int, reply: Row, chances: np.ndarray
) -> None:
    """On the opponent's line, if its hidden number is `hidden` + 1."""
    chances[0], first = reply.none[hidden], NUMBERS * HIDDEN_COLOUR[line]
    for support in range(1, SUPPORTS):
        chances[support] = 0
        if has(cards.unseen, first + support - 1) and support - 1 != hidden:
            rank = pile_rank(o, cards, line, hidden + 1, support)
            chances[support] = reply.support[support - 1] * reply.rank[rank]
    chances /= chances.sum()


@kernel
def write_replies(o: Row, habits: Rows, truth: Rows, believed: Rows, real: Rows) -> None:
    """The forecasts and what came of them, once the opponent is done and no line is face up."""
    if o.cards_left[THEIRS] or any_set(o.settled[OWN]):
        return
    cards, chances = read_cards(o, truth), scratch(SUPPORTS, np.float32)
    for own in range(LINES):
        line = FACES[own]
        if is_open(o, own) and o.stabbed[THEIRS, line]:
            hidden = truth[0].piles[line].argmax() // SUPPORTS
            support_chances(o, cards, line, hidden, habits[own].reply, chances)
            add_chances(o, cards, line, hidden, chances, believed[own].reply)
            add_chances(o, cards, line, hidden, truth[0].piles[line, hidden], real[own].reply)


@kernel
def add_chances(
    o: Row, cards: KnownCards, line: int, hidden: int, chances: np.ndarray, reply: Row
) -> None:
    reply.none[hidden] = chances[0]
    for support in range(1, SUPPORTS):
        if chances[support]:
            reply.support[support - 1] = chances[support]
            reply.rank[pile_rank(o, cards, line, hidden + 1, support)] += chances[support]
