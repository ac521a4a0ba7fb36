"""Shengji's options and presets."""

from ...options import Option, Rulebook
from .order import RANK_NAMES

# As kernels see the options whose choices are words.
VOID_DEAL, TURN_KITTY = range(2)
DOUBLING, BY_CARDS = range(2)

LEVEL = Option(
    tuple(RANK_NAMES),
    pins_deal=True,
    spellings={"10": "T", "ten": "T", "jack": "J", "queen": "Q", "king": "K", "ace": "A"},
)

RULEBOOK = Rulebook(
    {
        "decks": Option((1, 2)),
        "must_trump": Option(),
        "bury_points": Option(),
        "throws": Option(),
        "mixed_jokers": Option(),
        "live_bids": Option(default=False, edition=1),
        "no_bid": Option(("void", "kitty"), default="void", edition=1),
        "throw_fine": Option((0, 10), default=0, edition=1),
        "kitty_factor": Option(("doubling", "cards"), default="doubling", edition=1),
        "must_play": Option(default=False, edition=1),
        "level": LEVEL,
        "banker": Option(pins_deal=True),
    },
    {
        "house": {
            "decks": 2,
            "must_trump": True,
            "bury_points": False,
            "throws": False,
            "mixed_jokers": True,
            "live_bids": False,
            "no_bid": "void",
            "throw_fine": 0,
            "kitty_factor": "doubling",
            "must_play": False,
        },
        "standard": {
            "decks": 2,
            "must_trump": False,
            "bury_points": True,
            "throws": True,
            "mixed_jokers": False,
            "live_bids": False,
            "no_bid": "void",
            "throw_fine": 0,
            "kitty_factor": "doubling",
            "must_play": False,
        },
        "club": {
            "decks": 2,
            "must_trump": False,
            "bury_points": True,
            "throws": True,
            "mixed_jokers": False,
            "live_bids": True,
            "no_bid": "kitty",
            "throw_fine": 10,
            "kitty_factor": "cards",
            "must_play": False,
        },
    },
)
