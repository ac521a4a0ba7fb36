"""What the training logs and the arena say about finished deals."""

import numpy as np

from ..rules.state import KINGED, SEATS, STABBED, SUPPORTED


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


def roles(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {"role": np.where(np.arange(SEATS) == rows["first"][:, None], "first", "second")}
