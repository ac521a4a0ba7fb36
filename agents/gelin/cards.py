"""Where Green Poker's cards are. Its places are the six duels, in the order of the own lines."""

import numpy as np

from ...envs.gelin.rules.lines import CARDS as DECK_SIZE
from ...envs.gelin.rules.lines import FACES, HIDDEN_COLOUR, LINES, NUMBERS
from ..knowledge.cards import NOWHERE, CardLayout, Places, Total

HIDE, STAB, ADDING_STAB, SUPPORT, KING, BOOST, DECLINE, CHECK, RAISE = range(9)
OWN, RIVAL = 0, 1
NO_CARD, AT_STAKE = -1, LINES
RIVALS_PILE = 1

_LINES, _CARDS = range(LINES), range(DECK_SIZE)
_ACTIONS = [
    *((HIDE, card, AT_STAKE) for card in _CARDS),
    *(
        (ADDING_STAB if card // NUMBERS == HIDDEN_COLOUR[line] else STAB, card, FACES[line])
        for line in _LINES
        for card in _CARDS
    ),
    *(
        (SUPPORT, NUMBERS * HIDDEN_COLOUR[line] + rank, line)
        for line in _LINES
        for rank in range(NUMBERS)
    ),
    *((KING, card, NOWHERE) for card in _CARDS),
    *((BOOST, NO_CARD, line) for line in _LINES),
    (DECLINE, NO_CARD, NOWHERE),
    *((bet, NO_CARD, AT_STAKE) for bet in (CHECK, RAISE)),
]
_KINDS, _USED, _PLACES = np.transpose(_ACTIONS)
_PLACES_BY_LINE = np.where(_PLACES == AT_STAKE, np.arange(LINES)[:, None], _PLACES).astype(np.int8)
_COLOURS, _RANKS = np.divmod(_CARDS, NUMBERS)
_NUMBERS = np.arange(1, NUMBERS + 1, dtype=np.int8)
_LAYS, _STABS = np.isin(_KINDS, [HIDE, SUPPORT]), np.isin(_KINDS, [STAB, ADDING_STAB])


def _line(seen: np.ndarray, side: int) -> np.ndarray:
    """What is seen of each of a side's lines, added up."""
    parts = sum(seen[name][:, side] for name in ("corners", "support", "boost", "assassin"))
    return parts + np.einsum("nlk,k->nl", seen["hidden"][:, side], _NUMBERS)


def _rivals_corners(seen: np.ndarray) -> np.ndarray:
    return seen["corners"][:, RIVAL, FACES]


def _rivals_line_if_killed(seen: np.ndarray) -> np.ndarray:
    """Its corners and its pile, if that has the value of the own assassin."""
    return _rivals_corners(seen) + np.abs(seen["assassin"][:, RIVAL, FACES])


def _both_lines(seen: np.ndarray) -> np.ndarray:
    names = "corner_ace", "formed", "stabbed", "supported", "raised", "settled"
    flags = np.stack([seen[name] for name in names], 1)
    return np.concatenate([flags[:, :, OWN], flags[:, :, RIVAL, FACES]], 1)


CARDS = CardLayout(
    # The opponent's side of a duel is made of the other colour, so its cards come both ways.
    piles=[
        "hand",
        lambda seen: np.roll(seen["unseen"], NUMBERS, axis=1),
        "unseen",
        lambda seen: seen["promoted"][:, OWN],
    ],
    uses=_USED[:, None] == _CARDS,
    kinds=_KINDS,
    table=["phase", "first", "cards_left"],
    suits=_COLOURS,
    ranks=_RANKS,
    values=_RANKS + 1,
    places=Places(
        suits=HIDDEN_COLOUR,
        flags=["line", _both_lines, lambda seen: seen["hidden"][:, OWN].transpose(0, 2, 1)],
        of_actions=lambda seen: _PLACES_BY_LINE[seen["line"].argmax(1)],
        totals=[
            Total(lambda seen: _line(seen, OWN) + seen["to_boost"][:, None], _LAYS),
            Total(lambda seen: seen["corners"][:, OWN], _LAYS),
            Total(
                lambda seen: _line(seen, RIVAL)[:, FACES],
                _STABS * np.where(_KINDS == STAB, -1, 1),
                RIVALS_PILE,
            ),
            Total(_rivals_line_if_killed, _STABS, RIVALS_PILE),
            Total(_rivals_corners, _KINDS == HIDE, RIVALS_PILE),
        ],
    ),
)
