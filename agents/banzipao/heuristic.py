"""A club player's Banzipao. Scores are in hundredths of a lead, like a play's burden."""

from typing import NamedTuple

import numpy as np

from ...envs.banzipao.rules.moves import pattern_of
from ...envs.banzipao.rules.patterns import (
    BOMB_RUN,
    KIND,
    LENGTH,
    PAIR,
    POWER,
    QUAD,
    SINGLE,
    SIZE,
    TOP,
)
from ...envs.banzipao.rules.state import (
    ACTIONS,
    CALL,
    CLAIM,
    COUNTER,
    PASS,
    PLAY,
    PLAY_CALLED,
    SEATS,
    SOLO,
    TWO_V_TWO,
)
from ...envs.kernels.bits import first_set
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from .analysis.hand_split import BURDEN, LIKELY_WINNER, Split, best_split
from .analysis.situation import as_tally, higher_of_power, higher_of_shape, threat_hands, without

SOLO_BURDEN = 0  # go solo when the hand wins as many leads as it needs
COUNTER_BURDEN = -80
DECISIVE = 1000
SHEDDING = 8  # for each further card in a play
RUNNING_OUT = 180  # for a likely winner that leaves one last play
LEAD_WORTH = 45
CARD_CAPTURED = 6  # in a 2v2
SOLO_URGENCY = 30  # in the other modes, where only going out counts
CLOSE_TO_OUT = 5  # cards
BLOCKING = 30
FEEDING = 170
OVER_ALLY = 25
OVER_UNKNOWN = 30
BONUS_WORTH = 150


class Prospects(NamedTuple):
    """What is worked out once for a decision. The hand and the unseen cards are tallies."""

    hand: int
    unseen: int
    split: Split
    fewest: int
    """Cards in the shortest hand that is not a known ally's."""
    most: int
    """Cards in the longest such hand."""


@kernel
def choose(o: Row, mask: np.ndarray) -> int:
    hand = as_tally(o.hand)
    if mask[CLAIM]:
        return CLAIM
    if mask[SOLO]:
        return SOLO if best_split(hand).burden <= SOLO_BURDEN else PASS
    if mask[COUNTER]:
        return COUNTER if best_split(hand).burden <= COUNTER_BURDEN else PASS
    for call in range(PLAY - 1, CALL - 1, -1):
        if mask[call]:
            return call  # the highest missing card makes the strongest partner
    fewest, most = threat_hands(o)
    prospects = Prospects(hand, as_tally(o.unseen), best_split(hand), fewest, most)
    best, best_score = PASS, 0 if mask[PASS] else -10 * DECISIVE
    for action in range(PLAY, ACTIONS):
        if mask[action]:
            # Of two equal plays, the one with the called card tells the dealer whom to help.
            score = score_play(o, prospects, pattern_of(action), not mask[PASS])
            score += action >= PLAY_CALLED
            if score > best_score:
                best, best_score = action, score
    return best


@kernel
def score_play(o: Row, prospects: Prospects, pattern: int, leading: bool) -> int:
    rest = best_split(without(prospects.hand, pattern))
    if rest.plays == 0:
        return 2 * DECISIVE
    higher = higher_of_shape(prospects.unseen, pattern, prospects.most)
    if rest.plays == 1 and higher + higher_of_power(prospects.unseen, pattern, prospects.most) == 0:
        return DECISIVE
    holds = higher == 0 or BURDEN[pattern] < LIKELY_WINNER
    score = prospects.split.burden - rest.burden + SHEDDING * (SIZE[pattern] - 1)
    if holds and rest.plays == 1:
        score += RUNNING_OUT
    if leading:
        return score + lead_adjustment(o, prospects, pattern, higher)
    return score + answer_adjustment(o, prospects, pattern, holds)


@kernel
def lead_adjustment(o: Row, prospects: Prospects, pattern: int, higher: int) -> int:
    """Starve a rival that is about to go out, and feed an ally that is."""
    if KIND[pattern] != SINGLE and KIND[pattern] != PAIR:
        return 0
    score = 0
    if prospects.fewest == SIZE[pattern]:
        score -= BLOCKING * higher // SIZE[pattern]
    for offset in range(1, SEATS):
        if o.ally[offset] and o.cards_left[offset] == SIZE[pattern]:
            score += FEEDING * higher // (8 * SIZE[pattern])
    return score


@kernel
def answer_adjustment(o: Row, prospects: Prospects, pattern: int, holds: bool) -> int:
    """What it is worth to take the trick from its owner."""
    owner = first_set(o.owner)
    score = 0
    if prospects.fewest == SIZE[pattern] and LENGTH[pattern] == 1 and POWER[pattern] == 0:
        score += BLOCKING * TOP[pattern] // 3
    if KIND[pattern] == QUAD or KIND[pattern] == BOMB_RUN:
        score += BONUS_WORTH * (prospects.fewest <= CLOSE_TO_OUT)  # cash it before the deal ends
    if o.ally[owner]:
        return score - OVER_ALLY - DECISIVE * (0 < o.cards_left[owner] <= 2)
    worth = LEAD_WORTH + BLOCKING * max(CLOSE_TO_OUT + 1 - o.cards_left[owner], 0)
    worth += CARD_CAPTURED * o.trick_size if o.mode[TWO_V_TWO] else SOLO_URGENCY
    score += worth if holds else worth // 3
    return score - (0 if o.rival[owner] else OVER_UNKNOWN)
