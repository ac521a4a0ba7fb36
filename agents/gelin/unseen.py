"""Where the cards that a seat has not seen lie in a world."""

import numpy as np

from ...envs.gelin.rules.lines import CARDS, LINE_NAMES
from ...envs.gelin.text.card_names import CARD_NAMES


def whereabouts(rows: np.ndarray, seat: int) -> tuple[list[str], dict[str, np.ndarray]]:
    """The opponent's hand, and each of its face-down cards, which is named for its line."""
    other, cards = 1 - seat, np.arange(CARDS)
    is_unseen = ~rows["shown"][0, other] >> cards & 1
    places = {f"seat {other}": (rows["hands"][:, other, None] >> cards & 1) * is_unseen}
    lying = rows["hidden"][:, other], rows["support"][:, other], rows["assassin"][:, seat]
    for kind, on_lines in zip(("hidden", "support", "stab"), lying, strict=True):
        for line, name in enumerate(LINE_NAMES):
            if (counts := (on_lines[:, line, None] == cards) * is_unseen).any():
                places[f"{kind} {name}"] = counts
    return CARD_NAMES, places
