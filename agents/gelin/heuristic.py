"""Green Poker by expected points. It never bluffs, so a best response can read it."""

import numpy as np

from ...envs.gelin.rules.state import ASSASSINATING, BOOST, HIDE, HIDING, KING, STAB
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from .analysis.appraisal import appraise, best_other_use, formation_worth
from .analysis.outlook import NO_BELIEFS, RANKS, read_outlook

# In hundredths.
LIKELY_STAKE = 200
OTHER_USE = 80  # the share of a card's next best use that is given up by playing it now
CARD_TAKEN = 30  # what a `king` gains by costing the opponent a card, half of the time


@kernel
def choose(o: Row, mask: np.ndarray) -> int:
    actions, chances = np.flatnonzero(mask), np.empty(RANKS, np.float32)
    outlook = read_outlook(o, NO_BELIEFS, chances)
    scores = np.empty(len(actions))
    if o.phase[HIDING] and actions[-1] < STAB:
        worth = formation_worth(o, outlook, chances)
        for option in range(len(actions)):
            scores[option] = worth[actions[option] - HIDE]
        return actions[scores.argmax()]
    stake = LIKELY_STAKE / 100 if o.betting else 1.0
    for option in range(len(actions)):
        gain = appraise(o, outlook, actions[option], chances).gain
        scores[option] = (
            gain + CARD_TAKEN / 100 if KING <= actions[option] < BOOST else stake * gain
        )
    if o.phase[ASSASSINATING]:
        others = best_other_use(actions, scores)
        for option in range(len(actions)):
            scores[option] -= OTHER_USE / 100 * others[option]
    return actions[scores.argmax()]
