"""The cards that decide a Banzipao deal: the called one, and the highest ranks."""

from ...kernels.row import Row
from ...messages import message
from ...text.cards import SUITS
from ...text.stakes import KeyCards, Stakes
from ..rules.state import NO_CARD
from .card_names import CARD_NAMES

_RANKS = {"2": message("twos"), "A": message("aces"), "K": message("kings")}
_HIGHEST = [KeyCards({rank + suit: 1 for suit in SUITS}, word) for rank, word in _RANKS.items()]


def stakes(s: Row) -> Stakes:
    called = [] if s.called == NO_CARD else [KeyCards({CARD_NAMES[s.called]: 1})]
    return Stakes(key_cards=[*called, *_HIGHEST])
