"""One half of a deal: its cards and corners, and what each duel pays by the rules."""

from typing import NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import (
    FACES,
    HIDDEN_COLOUR,
    NUMBERS,
    TEN,
    Line,
    duel_points,
    rank_of,
)
from ....envs.kernels.bits import below, nth
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ..analysis.situation import OWN, THEIRS
from .tree import ASSASSIN, HIDDEN, MOST_DUELS, NONE, SIDES, SUPPORT

HALVES = 2
MINI_NUMBERS = 4


class Half(NamedTuple):
    """All that a solution depends on. It is public, so both seats find the same."""

    numbers: tuple[int, ...]
    """By side: the numbers of its cards, as bits from that for 1."""
    corners: tuple[tuple[int, ...], ...]
    """By side and duel."""
    corner_aces: tuple[tuple[int, ...], ...]
    ten: int


@kernel
def line_in(half: int, side: int, duel: int) -> int:
    """The side's own line in a duel."""
    line = MOST_DUELS * half + duel
    return FACES[line] if side else line


@kernel
def duel_on(line: int, side: int) -> tuple[int, int]:
    """The half and the duel of one of the side's own lines."""
    return divmod(FACES[line] if side else line, MOST_DUELS)


@kernel
def colour_in(half: int, side: int) -> int:
    return HIDDEN_COLOUR[line_in(half, side, 0)]


def half_seen(o: Row, half: int) -> Half:
    owners, duels = [(OWN, THEIRS), (THEIRS, OWN)][1 - o["first"]], 1 if o["mini"] else MOST_DUELS
    numbers = (_numbers_left(o, owners[side], line_in(1 - half, side, 0)) for side in range(SIDES))

    def by_duel(field: str) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(int(o[field][owner, line_in(half, side, duel)]) for duel in range(duels))
            for side, owner in enumerate(owners)
        )

    return Half(tuple(numbers), by_duel("corners"), by_duel("corner_ace"), int(TEN[o["mini"]]))


def _numbers_left(o: Row, owner: int, front: int) -> int:
    """Those of a colour that are not corners of its triangle, which the lines' sums give away."""
    sums = o["corners"][owner, front : front + MOST_DUELS].tolist()
    if not o["mini"]:
        return below(NUMBERS) - sum(1 << sum(sums) // 2 - each - 1 for each in sums)
    low = 1 if o["corner_ace"][owner, front] else max(2, sums[0] - MINI_NUMBERS)
    return below(MINI_NUMBERS) - (1 << low - 1) - (1 << sums[0] - low - 1)


def duels_in(half: Half) -> int:
    return len(half.corners[0])


def fill_points(half: Half, holdings: np.ndarray, points: np.ndarray) -> None:
    for duel in range(points.shape[1]):
        for first in range(len(holdings)):
            for second in range(len(holdings)):
                rank = rank_with(half, 0, duel, holdings[first], holdings[second])
                other = rank_with(half, 1, duel, holdings[second], holdings[first])
                points[0, duel, second, first] = duel_points(rank, other, half.ten)
                points[1, duel, first, second] = -points[0, duel, second, first]


@kernel
def rank_with(half: Half, side: int, duel: int, own: np.ndarray, other: np.ndarray) -> int:
    hidden, support = number_at(half, side, own[HIDDEN]), number_at(half, side, own[SUPPORT])
    assassin = -number_at(half, 1 - side, other[ASSASSIN])
    corners, aces = half.corners[side][duel], half.corner_aces[side][duel]
    return rank_of(Line(corners, aces, hidden, support, 0, assassin), half.ten)


@kernel
def number_at(half: Half, side: int, card: int) -> int:
    return 0 if card == NONE else nth(half.numbers[side], card) + 1
