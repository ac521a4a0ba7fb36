"""What the training logs and the arena say about finished deals."""

import numpy as np

from .order import NO_TRUMP_SUIT
from .state import NO_BID, SEATS


def statistics(rows: np.ndarray) -> dict[str, np.ndarray]:
    played = rows["bid"] != NO_BID
    bids = np.bitwise_count(rows["bids"]).sum(axis=1)
    throws = rows["throws"]
    return {
        "bid": np.arange(rows["bid_chances"].sum()) < bids.sum(),
        "all_passed": ~played,
        "overturned": bids[played] > 1,
        "no_trumps": rows["trump"][played] == NO_TRUMP_SUIT,
        "points_buried": rows["points_buried"][played],
        "voids_made": rows["voids_made"][played],
        "throws": throws[played],
        "throw_failed": np.arange(throws.sum()) < rows["failed_throws"].sum(),
        "attacker_points": rows["attacker_points"][played],
    }


def void(rows: np.ndarray) -> np.ndarray:
    return rows["bid"] == NO_BID


def roles(rows: np.ndarray) -> dict[str, np.ndarray]:
    defends = (np.arange(SEATS) - rows["banker"][:, None]) % 2 == 0
    passed = rows["bid"][:, None] == NO_BID
    return {"role": np.where(passed, "all passed", np.where(defends, "banker", "attacker"))}
