"""What each legal action does as the cards really lie. Only a critic is told."""

import numpy as np

from ...envs.gelin.rules.lines import CARDS, LINES, NUMBERS, TEN
from ...envs.gelin.rules.state import CHECK
from ...envs.kernels.arrays import scratch
from ...envs.kernels.compiling import kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows
from .analysis.appraisal import appraise
from .analysis.outlook import read_outlook
from .analysis.situation import BELIEFS, NO_BELIEFS, RANKS, THEIRS, assassin_card, number_worth
from .features import POINT

HINDSIGHT = Layout(
    Field("gain", (), "the points that it adds, but for the moves to come", POINT, -127),
    Field("duel", (), "those of its duel afterwards", 2 * POINT, -127),
    Field("winning", (), "those, if they are above zero and it is no bet", 2 * POINT),
    Field("kill", (), "the chance of a kill on its line, or of a `king` succeeding, in %", 100),
)


@kernel
def judge(o: Row, h: Row, actions: np.ndarray, hindsight: np.ndarray) -> None:
    chances, beliefs = scratch(RANKS, np.float32), scratch(1, BELIEFS)
    write_truth(o, h, beliefs)
    outlook = read_outlook(o, beliefs, chances)
    for choice in range(len(actions)):
        f, appraisal = hindsight[choice], appraise(o, outlook, actions[choice], chances)
        f.gain, f.duel = POINT * appraisal.gain, POINT * appraisal.duel
        f.winning = max(f.duel, 0) * (actions[choice] < CHECK)
        f.kill = 100 * appraisal.kill


@kernel
def write_truth(o: Row, h: Row, beliefs: Rows) -> None:
    """An assassin that is yet to come is any card in the hand."""
    beliefs[0] = NO_BELIEFS[0]
    truth = beliefs[0]
    truth.given, ten = o.formed[THEIRS, 0], TEN[o.mini]
    for card in range(CARDS):
        truth.drawn[card] = h.drawn[card]
    for line in range(LINES):
        support = number_worth(h.support[line], ten)
        for hidden in range(NUMBERS):
            truth.piles[line, hidden, support] = h.hidden[line, hidden]
        assassin = h.assassin[line]
        if assassin:
            truth.assassins[line, assassin_card(assassin, line, ten)] = 1
        elif o.cards_left[THEIRS]:
            for card in range(CARDS):
                truth.assassins[line, card] = h.hand[card] / o.cards_left[THEIRS]
