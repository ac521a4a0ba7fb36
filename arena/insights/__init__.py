"""What agents have learned, read off their self-play. Each game's insights are in its own file.

Each function takes an `agent` or a list of `agents`, in any form that `agents.load` takes, the
number of `deals` or one `deal`, and the `rules`. It gives a `Finding`: a `table` and a `figure`.

>>> stab_map("heuristic", deals=50).table.index.name
"the opponent's line"
"""

from .banzipao import called_cards, partner_guesses, solo_rate
from .gelin import stab_aim, stab_map, stab_mix, stabs_in_one_deal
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
    "stabs_in_one_deal",
]
