"""Which rule a refused move breaks. The kernels have already decided that it breaks one."""

from collections.abc import Sequence

from ...kernels.bits import has
from ...kernels.row import Row
from ...messages import message
from ..rules.lines import HIDDEN_COLOUR, NO_CARD
from ..rules.moves import line_and_card
from ..rules.state import ACTIONS, BOOST, CHECK, HIDE, HIDING, KING, NO_LINE, STAB, SUPPORT
from .card_names import COLOUR_WORDS, LINE_WORDS, card_word, lines_used

_ACTIONS_OF_PHASE = (
    range(HIDE, STAB),
    range(STAB, BOOST),
    range(BOOST, CHECK),
    range(CHECK, ACTIONS),
)


def expected(s: Row) -> str:
    colour = COLOUR_WORDS[HIDDEN_COLOUR[s.line]]
    return (
        message(
            "{line} needs a {colour} hidden card, since a line hides the other colour than its own",
            colour=colour,
            line=LINE_WORDS[s.line],
        ),
        message("a turn uses one card, to stab, to support or to try for the king; nobody passes"),
        message("after a try for the king, boost a line or decline"),
        message("before each duel, raise or check"),
    )[s.phase]


def explain(s: Row, actions: Sequence[int]) -> str:
    (action,) = actions
    line, card = line_and_card(action)
    if action not in _ACTIONS_OF_PHASE[s.phase]:
        return expected(s)
    if line != NO_LINE and line not in lines_used(s):
        return message("the mini game has only the front lines")
    if card != NO_CARD and not has(s.hands[s.seat], card):
        return message("the hand does not hold {cards}", cards=card_word(card))
    if s.phase == HIDING:
        return expected(s)
    if action >= KING:
        return message("a try for the king needs a card in the opponent's hand")
    if action < SUPPORT:
        return message("the opponent's {line} already has an assassin", line=LINE_WORDS[line])
    if s.assassin[s.seat, line] == NO_CARD:
        return message(
            "a support needs an assassin on the line, and {line} has none", line=LINE_WORDS[line]
        )
    return message("{line} already has a support", line=LINE_WORDS[line])
