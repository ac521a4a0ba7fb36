"""Cards' names, and sets of cards as bits."""

from collections.abc import Iterable

from ...kernels.bits import members
from ...messages import CardNames
from ...text.cards import SUITS
from ..rules.patterns import RANK_NAMES

CARD_NAMES = [rank + suit for rank in RANK_NAMES for suit in SUITS]


def named(cards: int) -> CardNames:
    """For a message."""
    return CardNames(CARD_NAMES[card] for card in members(cards))


def write_cards(cards: int) -> str:
    return str(named(cards))


def read_cards(names: Iterable[str]) -> int:
    """The cards among these names. A rank without a suit is no card."""
    return sum({1 << CARD_NAMES.index(name) for name in names if name in CARD_NAMES})
