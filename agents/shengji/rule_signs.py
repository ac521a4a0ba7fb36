"""How an observation shows the options that have no flag of their own name in it."""

import numpy as np

from ...envs.shengji.observe.observation import has_cards_to_come
from ...envs.shengji.rules.state import BIDDING


def _is_drawing(seen: np.ndarray) -> np.ndarray:
    return (seen["phase"][:, BIDDING] == 1) & has_cards_to_come(seen)


SIGNS = {
    "decks": (lambda seen: seen["one_deck"], (2, 1)),
    "live_bids": (_is_drawing, (None, True)),
}
