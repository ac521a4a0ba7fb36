"""Where the cards that a seat has not seen lie in a world, and how they may change places."""

import numpy as np

from ...envs.banzipao.observe.resample import agrees, find_partner, known_claimant, unseen_by
from ...envs.banzipao.rules.moves import holder
from ...envs.banzipao.rules.patterns import CARDS
from ...envs.banzipao.rules.state import SEATS
from ...envs.banzipao.text.card_names import CARD_NAMES
from ...envs.kernels.bits import count, lowest, without_lowest
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from ..knowledge.declaration import Swaps


@kernel
def lay_out(s: Row, seat: int) -> tuple[int, np.ndarray, np.ndarray]:
    rest = unseen_by(s, seat)
    cards, holders = np.empty(count(rest), np.int64), np.empty(count(rest), np.int64)
    for index in range(len(cards)):
        cards[index], holders[index] = lowest(rest), holder(s, lowest(rest))
        rest = without_lowest(rest)
    return known_claimant(s), cards, holders


@kernel
def try_swap(s: Row, claimant: int, cards: np.ndarray, holders: np.ndarray, a: int, b: int) -> bool:
    both = 1 << cards[a] | 1 << cards[b]
    s.hands[holders[a]] ^= both
    s.hands[holders[b]] ^= both
    if agrees(s, claimant):
        cards[a], cards[b] = cards[b], cards[a]
        return True
    s.hands[holders[a]] ^= both
    s.hands[holders[b]] ^= both
    return False


@kernel
def take_up(s: Row, seat: int, claimant: int, key: int) -> None:
    find_partner(s, seat)


SWAPS = Swaps(lay_out, try_swap, take_up)


def whereabouts(rows: np.ndarray, seat: int) -> tuple[list[str], dict[str, np.ndarray]]:
    hands = rows["hands"][..., None] >> np.arange(CARDS) & 1
    return CARD_NAMES, {f"seat {other}": hands[:, other] for other in range(SEATS) if other != seat}
