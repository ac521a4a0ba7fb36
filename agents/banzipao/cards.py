"""Where Banzipao's cards are. Suits do not matter, so a card here is a rank."""

import numpy as np

from ...envs.banzipao.rules.patterns import CARDS as DECK_SIZE
from ...envs.banzipao.rules.patterns import KIND, KIND_NAMES, LOW, RANKS, TOP, WIDTH
from ...envs.banzipao.rules.state import CALL
from ..knowledge.cards import CardLayout

_RANKS = np.arange(RANKS)
_PLAYS = WIDTH[:, None] * ((LOW[:, None] <= _RANKS) & (TOP[:, None] >= _RANKS))
_CALLS = np.eye(RANKS).repeat(DECK_SIZE // RANKS, axis=0)
_PLAY_KINDS = CALL + 1 + KIND

CARDS = CardLayout(
    piles=["hand", "unseen"],
    uses=np.vstack([np.zeros((CALL, RANKS)), _CALLS, _PLAYS, _PLAYS]),
    # The patterns come twice: without the called card, and with it.
    kinds=[*range(CALL), *[CALL] * DECK_SIZE, *_PLAY_KINDS, *_PLAY_KINDS + len(KIND_NAMES)],
    table=[
        *("phase", "mode", "hand", "unseen", "cards_left", "dealer", "declined", "soloist"),
        *("in_play", "called", "holds_called", "called_out", "ally", "rival", "standing_kind"),
        *("standing_top", "standing_length", "owner", "passed", "let_pass", "trick_size"),
        *("captured", "place"),
    ],
)
