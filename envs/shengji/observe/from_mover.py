"""The hidden cards as a side loss gets them: counted from the mover, in its observation's slots."""

import numpy as np

from ..rules.order import NO_TRUMP_SUIT, SLOT_UNDER
from ..rules.state import BIDDING, SEATS

BY_SEAT = ("hands", "lengths", "void", "pairs", "points", "winners", "trump_steps", "can_win")


def hidden_from_mover(seen: np.ndarray, hidden: np.ndarray) -> dict[str, np.ndarray]:
    """Both are records. What the mover can see for itself is left out."""
    seats = (hidden["to_move"].argmax(axis=1)[:, None] + np.arange(SEATS)) % SEATS
    decisions = np.arange(len(hidden))[:, None]
    fields = {name: hidden[name][decisions, seats] for name in BY_SEAT}
    fields |= {name: hidden[name].copy() for name in ("kitty", "kitty_points", "points_left")}
    # A critic has the cards in the standing bid's slots, and the mover only once bidding ends.
    for trump in range(NO_TRUMP_SUIT):
        moved = (seen["phase"][:, BIDDING] & seen["trump"][:, trump]).astype(bool)
        for cards in (fields["hands"], fields["kitty"]):
            cards[moved] = cards[moved][..., SLOT_UNDER[trump]]
    return fields
