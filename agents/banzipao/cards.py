"""Where Banzipao's cards are. A card is a rank, since suits do not matter. A place is a seat."""

import numpy as np

from ...envs.banzipao.rules.patterns import CARDS as DECK_SIZE
from ...envs.banzipao.rules.patterns import KIND, KIND_NAMES, LOW, RANKS, TOP, WIDTH
from ...envs.banzipao.rules.state import CALL, SEATS
from ..knowledge.cards import CardLayout, Places

_RANKS = np.arange(RANKS)
_PLAYS = WIDTH[:, None] * ((LOW[:, None] <= _RANKS) & (TOP[:, None] >= _RANKS))
_CALLS = np.eye(RANKS).repeat(DECK_SIZE // RANKS, axis=0)
_PLAY_KINDS = CALL + 1 + KIND
_FEW = np.array([0, 1, 2, 3, 4, 6, 8, 10], np.int8)
_MANY = np.array([1, 6, 11, 16, 21, 27], np.int8)


def _has_few_cards(seen: np.ndarray) -> np.ndarray:
    return seen["cards_left"][:, None] <= _FEW[:, None]


def _has_captured(seen: np.ndarray) -> np.ndarray:
    return seen["captured"][:, None] >= _MANY[:, None]


CARDS = CardLayout(
    piles=["hand", "unseen", "standing_top"],
    uses=np.vstack([np.zeros((CALL, RANKS)), _CALLS, _PLAYS, _PLAYS]),
    # The patterns come twice: without the called card, and with it.
    kinds=[*range(CALL), *[CALL] * DECK_SIZE, *_PLAY_KINDS, *_PLAY_KINDS + len(KIND_NAMES)],
    table=[
        *("phase", "mode", "hand", "unseen", "holds_called", "called_out", "standing_kind"),
        *("standing_length", "trick_size", "captured", "ally", "rival", "owner"),
        *("played", "let_pass", "called", "declined", "cards_left"),
    ],
    places=Places(
        suits=[0] * SEATS,
        flags=[
            *(np.eye(SEATS), "dealer", "soloist", "in_play", "ally", "rival", "owner", "passed"),
            _has_few_cards,
            _has_captured,
            lambda seen: seen["place"].transpose(0, 2, 1),
        ],
    ),
)
