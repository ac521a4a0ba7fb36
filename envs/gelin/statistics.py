"""What the training logs say about finished deals."""

import numpy as np

from .state import KINGED, STABBED, SUPPORTED


def statistics(rows: np.ndarray) -> dict[str, np.ndarray]:
    turns = rows["turn_kind"][rows["turn_kind"] != 0]
    betting = rows["rules"]["betting"] == 1
    bets = np.bitwise_count(rows["settled"][betting]).sum()
    return {
        "stab": turns == STABBED,
        "support": turns == SUPPORTED,
        "king": turns == KINGED,
        "raise": np.arange(bets) < np.bitwise_count(rows["raised"]).sum(),
        "kill": np.arange((turns == STABBED).sum()) < rows["kills"].sum(),
        "first_return": rows["returns"][np.arange(len(rows)), rows["first"]],
    }
