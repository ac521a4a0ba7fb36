"""What agents have learned, read off their self-play. Each function gives a `Finding`."""

from .banzipao import called_cards, partner_guesses, solo_rate
from .gelin import stab_aim, stab_map, stab_mix
from .self_play import Finding
from .shengji import bid_rate, bid_timing, buried_cards
from .shengji_partners import partnership

__all__ = [
    "Finding",
    "bid_rate",
    "bid_timing",
    "buried_cards",
    "called_cards",
    "partner_guesses",
    "partnership",
    "solo_rate",
    "stab_aim",
    "stab_map",
    "stab_mix",
]
