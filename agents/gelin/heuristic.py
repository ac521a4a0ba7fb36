"""Green Poker by expected points. It never bluffs, so a best response can read it."""

import numpy as np

from ...envs.gelin.rules.state import ASSASSINATING, BOOST, HIDE, HIDING, KING, STAB
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from .analysis.appraisal import appraise, best_other_use, formation_worth
from .analysis.outlook import read_outlook
from .analysis.situation import NO_BELIEFS, RANKS

LIKELY_STAKE = 2.0
OTHER_USE = 0.8  # the share of a card's next best use that is given up by playing it now
CARD_TAKEN = 0.3  # what a `king` gains by costing the opponent a card, half of the time


@kernel
def choose(o: Row, mask: np.ndarray) -> int:
    actions, chances = np.flatnonzero(mask), np.empty(RANKS, np.float32)
    outlook = read_outlook(o, NO_BELIEFS, chances)
    scores = np.empty(len(actions))
    if o.phase[HIDING] and actions[-1] < STAB:
        worth = formation_worth(o, outlook, chances)
        for choice in range(len(actions)):
            scores[choice] = worth[actions[choice] - HIDE]
        return actions[scores.argmax()]
    stake = LIKELY_STAKE if o.betting else 1.0
    for choice in range(len(actions)):
        gain = appraise(o, outlook, actions[choice], chances).gain
        scores[choice] = gain + CARD_TAKEN if KING <= actions[choice] < BOOST else stake * gain
    if o.phase[ASSASSINATING]:
        others = best_other_use(actions, scores)
        for choice in range(len(actions)):
            scores[choice] -= OTHER_USE * others[choice]
    return actions[scores.argmax()]
