"""What a Shengji deal is played for, and the cards that decide it."""

import functools

from ...kernels.row import Row
from ...messages import in_context, message
from ...text.stakes import KeyCards, Stakes
from ..rules.order import SLOTS, SUIT_OF, SUITS, TRUMPS
from ..rules.scoring import BAND_PER_DECK
from ..rules.state import BIDDING, SEATS, same_team
from .card_names import DECK, SUIT_WORDS, names_by_slot

_POINTS = {name: 5 if name[0] == "5" else 10 for name in DECK if name[0] in "5TK"}


def stakes(s: Row) -> Stakes:
    goal = message("the attackers reach {goal}", goal=2 * BAND_PER_DECK * s.rules.decks)
    return Stakes(
        unit=in_context("unit", "level"),
        units=in_context("unit", "levels"),
        goal="" if s.phase == BIDDING else goal,
        goal_seats=[seat for seat in range(SEATS) if not same_team(seat, s.banker)],
        key_cards=_key_cards(int(s.level), int(s.trump), int(s.order)),
        places={"kitty": message("kitty"), "undrawn": message("undrawn")},
    )


@functools.cache
def _key_cards(level: int, trump: int, order: int) -> tuple[KeyCards, ...]:
    """Each suit's length and its highest card, trumps first; and the points."""
    names, found = names_by_slot(level, trump), []
    for suit in (TRUMPS, *range(SUITS - 1)):
        if falling := [names[at] for at in reversed(range(SLOTS)) if SUIT_OF[order, at] == suit]:
            label = message("trumps") if suit == TRUMPS else SUIT_WORDS[falling[0][1]]
            found += [KeyCards(cards := dict.fromkeys(falling, 1), label), KeyCards(cards)]
    return (*found, KeyCards(_POINTS, message("points")))
