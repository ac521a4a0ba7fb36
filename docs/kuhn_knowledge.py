"""The cards of a fourth game, with a heuristic and features, which are kernels."""

import kuhn
import numpy as np

from paizhuo.agents import knowledge
from paizhuo.envs.kernels.layout import Field
from paizhuo.envs.kernels.row import Row

JACK, KING = 0, 2


def choose(o: Row, mask: np.ndarray) -> int:
    """Bet the king, and call with anything but the jack."""
    return kuhn.BET if o.card[KING] or (o.facing_bet and not o.card[JACK]) else kuhn.PASS


def describe(o: Row, actions: np.ndarray, features: np.ndarray) -> None:
    for place in range(len(actions)):
        bets = actions[place] == kuhn.BET
        features[place].bluffs = bets and o.card[JACK] == 1
        features[place].folds = not bets and o.facing_bet == 1


FEATURES = [Field("bluffs", (), "it bets the jack"), Field("folds", (), "it gives up the pot")]
CARDS = knowledge.CardLayout(
    piles=["card"],
    uses=np.zeros((2, 3)),  # neither action uses a card
    kinds=[kuhn.PASS, kuhn.BET],
    table=["turns", "facing_bet"],
)
knowledge.register("kuhn", cards=CARDS, heuristic=choose, features=FEATURES, describe=describe)
