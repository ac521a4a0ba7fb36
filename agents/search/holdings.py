"""What a set of worlds says of where the unseen cards are."""

from typing import TYPE_CHECKING

import numpy as np

from ...envs import InputError, Worlds
from ..knowledge import knowledge_of

if TYPE_CHECKING:
    import pandas as pd


def expected_holdings(worlds: Worlds, seat: int) -> "pd.DataFrame":
    """For each card that the seat has not seen, its mean number of copies in each place."""
    import pandas as pd

    game = worlds.engine.game
    if (whereabouts := knowledge_of(game).whereabouts) is None:
        raise InputError(f"{game.name} does not declare where its unseen cards may be")
    names, places = whereabouts(worlds.rows, seat)
    means = {place: np.mean(counts, axis=0) for place, counts in places.items()}
    table = pd.DataFrame(means, index=pd.Index(names, name="card"))
    return table.loc[table.sum(axis=1) > 0]
