"""What each legal action is expected to bring."""

from typing import NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import (
    CARDS,
    FACES,
    HIDDEN_COLOUR,
    LINES,
    LINES_USED,
    NO_CARD,
    NUMBERS,
    OF_COLOUR,
    Line,
    as_assassin,
    colour_of,
    rank_of,
    value_of,
)
from ....envs.gelin.rules.moves import TRIANGLE, line_and_card
from ....envs.gelin.rules.scoring import KING_PRIZE, OTHER_VALUE_FINE, SAME_COLOUR_FINE
from ....envs.gelin.rules.state import BOOST, DECLINE, KING, RAISE, STAB, SUPPORT
from ....envs.kernels.bits import count, first_set, has, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from .card_plan import HELD, held_index
from .outlook import Outlook, mean_under, own_ranks, ranks_under, their_ranks
from .situation import OWN, THEIRS, KnownCards, seen_line, with_assassin, with_pile


class Appraisal(NamedTuple):
    gain: float
    """In expected points, before any stake."""
    duel: float
    """The expected points of the duel that the action touches, afterwards."""
    kill: float
    """The chance that the touched line is killed, or that a `king` succeeds."""
    rank: int
    """Of a touched own line, if no assassin changed it."""


@kernel
def appraise(o: Row, outlook: Outlook, action: int, chances: np.ndarray) -> Appraisal:
    cards = outlook.cards
    line, card = line_and_card(action)
    value = value_of(card, cards.promoted, cards.ten)
    if action >= DECLINE:
        duel = outlook.standing[first_set(o.line)] if action > DECLINE else 0.0
        return Appraisal(duel if action == RAISE else 0.0, duel, 0.0, 0)
    if KING <= action < BOOST:
        return appraise_king(cards, card)
    if STAB <= action < SUPPORT:
        assassin = as_assassin(card, cards.promoted, cards.ten, line)
        kill = their_ranks(
            o, cards, line, with_assassin(seen_line(o, THEIRS, line), assassin), chances
        )
        duel = mean_under(chances, outlook.worth[THEIRS, line])
        return Appraisal(duel - outlook.standing[FACES[line]], duel, kill, 0)
    if action < STAB:
        return appraise_own(o, outlook, first_set(o.line), value, 0, 0, chances)
    return appraise_own(o, outlook, line, 0, value, o.to_boost + 0, chances)


@kernel
def appraise_own(
    o: Row, outlook: Outlook, line: int, hidden: int, support: int, boost: int, chances: np.ndarray
) -> Appraisal:
    """Adding these values to an own line."""
    before = seen_line(o, OWN, line)
    own = with_pile(before, before.hidden + hidden, before.support + support, before.boost + boost)
    kill = own_ranks(o, outlook.cards, line, own, chances)
    duel = mean_under(chances, outlook.worth[OWN, line])
    return Appraisal(duel - outlook.standing[line], duel, kill, rank_of(own, outlook.cards.ten))


@kernel
def reserve_gains(o: Row, outlook: Outlook, chances: np.ndarray) -> np.ndarray:
    """[own line, held card] What keeping the card as a support gains, on lines not yet stabbed."""
    cards, gains = outlook.cards, np.zeros((LINES, HELD), np.float32)
    for line in range(LINES):
        if has(LINES_USED[o.mini], line) and not o.stabbed[OWN, line]:
            own, supports = seen_line(o, OWN, line), cards.hand & OF_COLOUR[HIDDEN_COLOUR[line]]
            alone = worth_if_stabbed(outlook, line, own, chances)
            while supports:
                card, supports = lowest(supports), without_lowest(supports)
                value = value_of(card, cards.promoted, cards.ten)
                supported = with_pile(own, own.hidden, value, own.boost)
                gain = worth_if_stabbed(outlook, line, supported, chances) - alone
                gains[line, held_index(cards.hand, card)] = cards.stab_chance * gain
    return gains


@kernel
def worth_if_stabbed(outlook: Outlook, line: int, own: Line, chances: np.ndarray) -> float:
    ranks_under(outlook.cards, line, own, 1.0, chances)
    return mean_under(chances, outlook.worth[OWN, line])


@kernel
def appraise_king(cards: KnownCards, card: int) -> Appraisal:
    """The payments alone. Without beliefs, it is as if the draw were from all the unseen cards."""
    value, unseen = value_of(card, cards.promoted, cards.ten), max(count(cards.unseen), 1)
    same_colour = count(cards.unseen & OF_COLOUR[colour_of(card)]) / unseen
    success, beliefs = 0.0, cards.beliefs[0]
    for other in range(CARDS):
        if has(cards.unseen, other) and colour_of(other) != colour_of(card):
            chance = beliefs.drawn[other] if beliefs.given else 1 / unseen
            success += chance * (value_of(other, cards.their_promoted, cards.ten) == value)
    if beliefs.given:
        first = NUMBERS * colour_of(card)
        same_colour = beliefs.drawn[first : first + NUMBERS].sum()
    fines = SAME_COLOUR_FINE * same_colour + OTHER_VALUE_FINE * (1 - same_colour - success)
    return Appraisal(KING_PRIZE * success - fines, 0.0, success, 0)


@kernel
def formation_worth(o: Row, outlook: Outlook, chances: np.ndarray) -> np.ndarray:
    """By card: the best sum over this triangle's empty lines if the card goes on the next one."""
    return best_formations(o, outlook, formation_duels(o, outlook, chances))


@kernel
def cards_to_hide(o: Row, outlook: Outlook) -> int:
    return outlook.cards.hand & OF_COLOUR[HIDDEN_COLOUR[first_set(o.line)]]


@kernel
def formation_duels(o: Row, outlook: Outlook, chances: np.ndarray) -> np.ndarray:
    """[lines after the next one, card] The duel's points; 0 where the triangle has no such line."""
    first, cards = first_set(o.line), cards_to_hide(o, outlook)
    duels = np.zeros((TRIANGLE, CARDS))
    for later in range(TRIANGLE - first % TRIANGLE):
        for card in range(CARDS):
            if has(cards, card) and has(LINES_USED[o.mini], first + later):
                hidden = value_of(card, 0, outlook.cards.ten)
                duels[later, card] = appraise_own(
                    o, outlook, first + later, hidden, 0, 0, chances
                ).duel
    return duels


@kernel
def best_formations(o: Row, outlook: Outlook, duels: np.ndarray) -> np.ndarray:
    worth, cards = duels[0].copy(), cards_to_hide(o, outlook)
    for card in range(CARDS):
        if has(cards, card) and not o.mini:
            worth[card] += best_pair(duels[1], duels[2], cards & ~(1 << card))
    return worth


@kernel
def best_pair(first: np.ndarray, second: np.ndarray, cards: int) -> float:
    """The best sum of two different cards' entries."""
    best = -2.0 * LINES
    for a in range(CARDS):
        if has(cards, a):
            for b in range(CARDS):
                if has(cards, b) and a != b:
                    best = max(best, first[a] + second[b])
    return best


@kernel
def best_other_use(actions: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """For each action, the best gain among the others that use its card, if above zero."""
    top_two = np.zeros((CARDS, 2))
    for choice in range(len(actions)):
        card = line_and_card(actions[choice])[1]
        if card != NO_CARD:
            top_two[card, 1] = max(top_two[card, 1], min(top_two[card, 0], gains[choice]))
            top_two[card, 0] = max(top_two[card, 0], gains[choice])
    others = np.zeros(len(actions))
    for choice in range(len(actions)):
        card = line_and_card(actions[choice])[1]
        if card != NO_CARD:
            others[choice] = top_two[card, 1 if gains[choice] == top_two[card, 0] else 0]
    return others
