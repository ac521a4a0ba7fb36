"""Second guesses: how a duel goes if the opponent has made each of its most tempting choices.

An average over the unseen cards hides what mixed play turns on: which card an opponent would like
to hide on a line, and which assassin it would like to send.
"""

from typing import NamedTuple

import numpy as np

from ...envs.gelin.lines import (
    CARDS,
    HIDDEN_COLOUR,
    LINES,
    NO_CARD,
    NUMBERS,
    OF_COLOUR,
    Line,
    as_assassin,
    number_of,
    rank_of,
    value_of,
)
from ...envs.kernels.bits import count, has
from ...envs.kernels.compiling import kernel
from ...envs.kernels.row import Row
from .outlook import OWN, THEIRS, Outlook, bare, place_of, seen_line, with_assassin, with_pile

GUESSES = 6
FAVOURITE_BIAS = 8.0
"""How much likelier a stabber takes a Green Rus to be than a poor line."""


class Guesses(NamedTuple):
    favourites: np.ndarray
    """[the opponent's line, guess] Its unseen cards, by how good a line they make."""
    threats: np.ndarray
    """[own line, guess] Unseen cards, by the harm that the opponent would expect them to do."""


@kernel
def guess(o: Row, outlook: Outlook, lines: int) -> Guesses:
    """`lines` are the own ones whose threats are wanted, as bits."""
    cards, scores = outlook.cards, np.empty(CARDS)
    guesses = Guesses(np.full((LINES, GUESSES), NO_CARD), np.full((LINES, GUESSES), NO_CARD))
    for line in range(LINES):
        theirs = seen_line(o, THEIRS, line)
        for card in range(CARDS):
            scores[card] = rank_of(bare(theirs, number_of(card)), cards.ten)
        hiddens = cards.unseen & OF_COLOUR[HIDDEN_COLOUR[line]] & ~cards.their_promoted
        put_best_first(hiddens, scores, guesses.favourites[line])
        if has(lines, line):
            score_harm(o, outlook, line, scores)
            put_best_first(cards.unseen, scores, guesses.threats[line])
    return guesses


@kernel
def score_harm(o: Row, outlook: Outlook, line: int, scores: np.ndarray) -> None:
    cards = outlook.cards
    scores[:] = 0
    for number in range(1, NUMBERS + 1):
        case = bare(seen_line(o, OWN, line), number)
        weight = 1 + FAVOURITE_BIAS * (max(rank_of(case, cards.ten) / cards.ten - 1, 0)) ** 2
        for card in range(CARDS):
            if has(cards.unseen, card):
                scores[card] -= weight * worth_under(outlook, line, case, card)


@kernel
def put_best_first(cards: int, scores: np.ndarray, ranking: np.ndarray) -> None:
    for place in range(min(count(cards), GUESSES)):
        best = NO_CARD
        for card in range(CARDS):
            if has(cards, card) and (best == NO_CARD or scores[card] > scores[best]):
                best = card
        ranking[place], cards = best, cards & ~(1 << best)


@kernel
def worth_under(outlook: Outlook, line: int, own: Line, assassin: int) -> float:
    """The expected points of an own line that this card has stabbed."""
    cards = outlook.cards
    stabbed = with_assassin(own, as_assassin(assassin, cards.their_promoted, cards.ten, line))
    return outlook.worth[OWN, line, place_of(stabbed, cards.ten)]


@kernel
def worth_against(o: Row, outlook: Outlook, line: int, theirs: Line, hidden: int) -> float:
    """The expected points against a line of the opponent's that hides this card."""
    cards, worth = outlook.cards, outlook.worth[THEIRS, line]
    if not o.supported[THEIRS, line]:
        return worth[place_of(with_pile(theirs, number_of(hidden), 0, theirs.boost), cards.ten)]
    supports, total = cards.unseen & OF_COLOUR[HIDDEN_COLOUR[line]] & ~(1 << hidden), 0.0
    for card in range(CARDS):
        if has(supports, card):
            support = value_of(card, cards.their_promoted, cards.ten)
            case = with_pile(theirs, number_of(hidden), support, theirs.boost)
            total += worth[place_of(case, cards.ten)]
    return total / max(count(supports), 1)
