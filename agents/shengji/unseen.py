"""Where the cards that a seat has not seen lie in a world, and how they may change places."""

from typing import NamedTuple

import numpy as np

from ...envs.kernels.bits import lowest
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from ...envs.shengji.observe import resample
from ...envs.shengji.observe.observation import known_kitty, unseen_by
from ...envs.shengji.observe.resample import KITTY, contradictions, exchange, revealing_tricks
from ...envs.shengji.rules.dealing import is_drawing
from ...envs.shengji.rules.order import SLOTS
from ...envs.shengji.rules.piles import add, minus, one, size, store
from ...envs.shengji.rules.state import SEATS, hand_of
from ...envs.shengji.text.card_names import names_by_slot
from ..knowledge.declaration import Swaps


class LaidOut(NamedTuple):
    """What `contradictions` takes."""

    piles: np.ndarray
    tricks: np.ndarray
    played_since: np.ndarray


@kernel
def lay_out(s: Row, seat: int) -> tuple[LaidOut, np.ndarray, np.ndarray]:
    rest, piles, listed = unseen_by(s, seat), np.zeros((KITTY + 1, 2), np.int64), 0
    cards, holders = np.empty(size(rest), np.int64), np.empty(size(rest), np.int64)
    store(piles[seat], hand_of(s, seat))
    store(piles[KITTY], known_kitty(s, seat))
    for holder in range(KITTY + 1):
        held = rest if holder == KITTY else hand_of(s, holder)
        while held.once and holder != seat:
            cards[listed], holders[listed] = lowest(held.once), holder
            card = one(cards[listed])
            add(piles[holder], card)
            held, rest, listed = minus(held, card), minus(rest, card), listed + 1
    tricks, played_since = revealing_tricks(s)
    return LaidOut(piles, tricks, played_since), cards, holders


@kernel
def try_swap(s: Row, laid: LaidOut, cards: np.ndarray, holders: np.ndarray, a: int, b: int) -> bool:
    exchange(laid.piles, cards, holders, a, b)
    faults = contradictions(s, laid.piles, laid.tricks, laid.played_since)
    if faults:
        exchange(laid.piles, cards, holders, a, b)
    return faults == 0


@kernel
def take_up(s: Row, seat: int, laid: LaidOut, key: int) -> None:
    resample.take_up(s, seat, laid.piles, key)


SWAPS = Swaps(lay_out, try_swap, take_up)


def whereabouts(rows: np.ndarray, seat: int) -> tuple[list[str], dict[str, np.ndarray]]:
    def counts(piles: np.ndarray) -> np.ndarray:
        return (piles[..., None] >> np.arange(SLOTS) & 1).sum(-2)

    s, hands = rows[0], counts(rows["hands"])
    places = {f"seat {other}": hands[:, other] for other in range(SEATS) if other != seat}
    places["kitty"] = counts(rows["kitty"]) - counts(np.array(known_kitty(s, seat)))
    if is_drawing(s):
        places["undrawn"] = counts(np.array(unseen_by(s, seat))) - sum(places.values())
    return names_by_slot(int(s.level), int(s.trump)), places
