"""What the training logs and the arena say about finished deals."""

import numpy as np

from ...kernels.row import NOBODY
from ..rules.patterns import RANK_NAMES
from ..rules.state import MODES, NO_CARD, ONE_V_ONE, ONE_V_THREE, SEATS, TWO_V_TWO, UNDECIDED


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


def roles(rows: np.ndarray) -> dict[str, np.ndarray]:
    seats, mode = np.arange(SEATS), rows["mode"][:, None].repeat(SEATS, axis=1)
    cases = {
        "claim": mode == UNDECIDED,
        "soloist": seats == rows["soloist"][:, None],
        "one of three": mode == ONE_V_THREE,
        "onlooker": rows["in_play"][:, None] >> seats & 1 == 0,
        "counter": mode == ONE_V_ONE,
        "dealer": seats == rows["dealer"][:, None],
        "partner": seats == rows["partner"][:, None],
    }
    return {
        "mode": np.array(["claim", *MODES[1:]])[mode],
        "role": np.select(list(cases.values()), list(cases), "against the dealer"),
    }
