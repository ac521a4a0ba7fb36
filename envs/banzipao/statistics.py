"""What the training logs say about finished deals."""

import numpy as np

from ..kernels.row import NOBODY
from .patterns import RANK_NAMES
from .state import NO_CARD, ONE_V_ONE, ONE_V_THREE, TWO_V_TWO


def statistics(rows: np.ndarray) -> dict[str, np.ndarray]:
    solos = rows["soloist"] != NOBODY
    against_three = rows["mode"] == ONE_V_THREE
    called_ranks = rows["called"][rows["called"] != NO_CARD] // 4
    return {
        "solo": solos,
        "solo_won": (rows["first_out"] == rows["soloist"])[against_three],
        "counter": rows["mode"][solos] == ONE_V_ONE,
        "both_out": rows["seats_out"][rows["mode"] == TWO_V_TWO] == 2,
        **{f"call_{name}": called_ranks == rank for rank, name in enumerate(RANK_NAMES)},
    }
