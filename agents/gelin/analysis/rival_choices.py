"""Second guesses: how a duel goes if the opponent has made each of its most tempting choices.

An average over the unseen cards hides what mixed play turns on: which card an opponent would like
to hide on a line, and which assassin it would like to send.
"""

from typing import NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import (
    CARDS,
    HIDDEN_COLOUR,
    LINES,
    NO_CARD,
    NUMBERS,
    OF_COLOUR,
    Line,
    as_assassin,
    number_of,
    value_of,
)
from ....envs.kernels.arrays import borrowed, scratch
from ....envs.kernels.bits import count, has, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from .outlook import Outlook
from .situation import (
    OWN,
    THEIRS,
    bare,
    quick_rank,
    rank_index,
    seen_line,
    with_assassin,
    with_pile,
)

GUESSES = 6
FAVOURITE_BIAS = 8.0
"""How much likelier a stabber takes a Green Rus to be than a poor line."""


class Guesses(NamedTuple):
    favourites: np.ndarray
    """[the opponent's line, guess] Its unseen cards, by how good a line they make."""
    threats: np.ndarray
    """[own line, guess] Unseen cards, by the harm that the opponent would expect them to do."""


@kernel
def guess(o: Row, outlook: Outlook, own_lines: int, their_lines: int) -> Guesses:
    """For these lines only, which are given as bits."""
    cards, scores = outlook.cards, scratch(CARDS, np.float64)
    guesses = Guesses(np.full((LINES, GUESSES), NO_CARD), np.full((LINES, GUESSES), NO_CARD))
    favourites, threats = borrowed(guesses.favourites), borrowed(guesses.threats)
    for line in range(LINES):
        if has(their_lines, line):
            hiddens = cards.unseen & OF_COLOUR[HIDDEN_COLOUR[line]] & ~cards.their_promoted
            score_ranks(seen_line(o, THEIRS, line), hiddens, cards.ten, scores)
            put_best_first(hiddens, scores, favourites[line])
        if has(own_lines, line):
            score_harm(o, outlook, line, scores)
            put_best_first(cards.unseen, scores, threats[line])
    return guesses


@kernel
def score_ranks(line: Line, hiddens: int, ten: int, scores: np.ndarray) -> None:
    while hiddens:
        scores[lowest(hiddens)] = quick_rank(bare(line, number_of(lowest(hiddens))), ten)
        hiddens = without_lowest(hiddens)


@kernel
def score_harm(o: Row, outlook: Outlook, line: int, scores: np.ndarray) -> None:
    cards, own = outlook.cards, seen_line(o, OWN, line)
    for card in range(CARDS):
        scores[card] = 0
    for number in range(1, NUMBERS + 1):
        case, assassins = bare(own, number), cards.unseen
        weight = 1 + FAVOURITE_BIAS * (max(quick_rank(case, cards.ten) / cards.ten - 1, 0)) ** 2
        while assassins:
            card, assassins = lowest(assassins), without_lowest(assassins)
            scores[card] -= weight * worth_under(outlook, line, case, card)


@kernel
def put_best_first(cards: int, scores: np.ndarray, ranking: np.ndarray) -> None:
    """Of equal scores, the lower card comes first."""
    for index in range(min(count(cards), GUESSES)):
        best, rest = lowest(cards), without_lowest(cards)
        top = scores[best]
        while rest:
            card, rest = lowest(rest), without_lowest(rest)
            best, top = (card, scores[card]) if scores[card] > top else (best, top)
        ranking[index], cards = best, cards & ~(1 << best)


@kernel
def worth_under(outlook: Outlook, line: int, own: Line, assassin: int) -> float:
    """The expected points of an own line that this card has stabbed."""
    cards = outlook.cards
    stabbed = with_assassin(own, as_assassin(assassin, cards.their_promoted, cards.ten, line))
    return outlook.worth[OWN, line, rank_index(stabbed, cards.ten)]


@kernel
def worth_against(o: Row, outlook: Outlook, line: int, theirs: Line, hidden: int) -> float:
    """The expected points against a line of the opponent's that hides this card."""
    cards, worth = outlook.cards, outlook.worth[THEIRS, line]
    if not o.supported[THEIRS, line]:
        return worth[rank_index(with_pile(theirs, number_of(hidden), 0, theirs.boost), cards.ten)]
    supports, total = cards.unseen & OF_COLOUR[HIDDEN_COLOUR[line]] & ~(1 << hidden), 0.0
    for card in range(CARDS):
        if has(supports, card):
            support = value_of(card, cards.their_promoted, cards.ten)
            case = with_pile(theirs, number_of(hidden), support, theirs.boost)
            total += worth[rank_index(case, cards.ten)]
    return total / max(count(supports), 1)
