"""What the training logs and the arena say about finished deals."""

import numpy as np

from ..rules.bidding import FIRST_PAIR
from ..rules.options import TURN_KITTY
from ..rules.order import NO_TRUMP_SUIT, SLOTS_FROM, TRUMPS
from ..rules.state import BIDDING, BIDS, HAND_SIZE, NO_BID, SEATS


def statistics(rows: np.ndarray) -> dict[str, np.ndarray]:
    """Those of an option are there only if some row has the option."""
    played = ~void(rows)
    bids, throws = np.bitwise_count(rows["bids"]).sum(axis=1), rows["throws"]
    singles, pairs = rows["bids"] & (2**FIRST_PAIR - 1), rows["bids"] >> FIRST_PAIR
    reinforced = (singles & pairs).sum(axis=1) > 0
    samples = {
        "bid": np.arange(rows["bid_chances"].sum()) < bids.sum(),
        "all_passed": ~played,
        "overturned": (bids - reinforced)[played] > 1,
        "no_trumps": rows["trump"][played] == NO_TRUMP_SUIT,
        "points_buried": rows["points_buried"][played],
        "voids_made": _voids_made(rows)[played],
        "throws": throws[played],
        "throw_failed": np.arange(throws.sum()) < rows["failed_throws"].sum(),
        "attacker_points": rows["attacker_points"][played],
    }
    if (live := rows["rules"]["live_bids"] != 0).any():
        samples |= _timing(rows, live) | {"reinforced": reinforced[live & played]}
    if (turns := rows["rules"]["no_bid"] == TURN_KITTY).any():
        samples["kitty_turned"] = rows["bid"][turns] == NO_BID
    if (fined := rows["rules"]["throw_fine"] != 0).any():
        samples["fined"] = rows["failed_throws"][fined & played] > 0
    return samples


def _timing(rows: np.ndarray, live: np.ndarray) -> dict[str, np.ndarray]:
    made = np.bitwise_or.reduce(rows["bids"][live], axis=1)[:, None] >> np.arange(BIDS) & 1 == 1
    whole = HAND_SIZE[rows["rules"]["decks"][live]][:, None]
    rounds = rows["bid_turns"][live] // SEATS + 1
    cards = np.minimum(rounds, whole)
    return {
        "first_bid_card": np.where(made, cards, whole).min(axis=1)[made.any(axis=1)],
        "bid_card": cards[made],
        "bid_after_draw": (rounds > whole)[made],
    }


def _voids_made(rows: np.ndarray) -> np.ndarray:
    """The banker has played all that it kept."""
    kept = np.bitwise_or.reduce(rows["plays"][np.arange(len(rows)), :, rows["banker"], 0], axis=1)
    suits = SLOTS_FROM[rows["order"], :TRUMPS, 0]
    return ((rows["kitty"][:, :1] & suits != 0) & (kept[:, None] & suits == 0)).sum(axis=1)


def void(rows: np.ndarray) -> np.ndarray:
    """Nobody bid, and no card was turned."""
    return rows["phase"] == BIDDING


def roles(rows: np.ndarray) -> dict[str, np.ndarray]:
    defends = (np.arange(SEATS) - rows["banker"][:, None]) % 2 == 0
    sides = np.where(defends, "banker", "attacker")
    return {"role": np.where(void(rows)[:, None], "all passed", sides)}
