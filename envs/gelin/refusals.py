"""Which rule a refused move breaks. The kernels have already decided that it breaks one."""

from collections.abc import Sequence

from ..kernels.bits import has
from ..kernels.row import Row
from .lines import HIDDEN_COLOUR, LINE_NAMES, NO_CARD
from .naming import CARD_NAMES, COLOUR_WORDS, lines_used
from .rules import line_and_card
from .state import ACTIONS, BOOST, CHECK, HIDE, HIDING, KING, NO_LINE, STAB, SUPPORT

_ACTIONS_OF_PHASE = (
    range(HIDE, STAB),
    range(STAB, BOOST),
    range(BOOST, CHECK),
    range(CHECK, ACTIONS),
)


def expected(s: Row) -> str:
    colour = COLOUR_WORDS[HIDDEN_COLOUR[s.line]]
    return (
        f"the formation needs a {colour} card on {LINE_NAMES[s.line]}: 'hide CARD'",
        "a turn is 'stab LINE CARD', 'support LINE CARD' or 'king CARD'; nobody passes",
        "the king must be answered with 'boost LINE' or 'decline'",
        "before each duel, a seat says 'raise' or 'check'",
    )[s.phase]


def explain(s: Row, actions: Sequence[int]) -> str:
    (action,) = actions
    line, card = line_and_card(action)
    if action not in _ACTIONS_OF_PHASE[s.phase]:
        return expected(s)
    if line != NO_LINE and line not in lines_used(s):
        return "the mini game has only the front lines"
    if card != NO_CARD and not has(s.hands[s.seat], card):
        return f"the hand does not hold {CARD_NAMES[card]}"
    if s.phase == HIDING:
        return expected(s)
    if action >= KING:
        return "'king' needs a card in the opponent's hand"
    if action < SUPPORT:
        return f"the opponent's {LINE_NAMES[line]} already has an assassin"
    if s.assassin[s.seat, line] == NO_CARD:
        return f"a support needs an assassin on the line, and {LINE_NAMES[line]} has none"
    return f"{LINE_NAMES[line]} already has a support"
