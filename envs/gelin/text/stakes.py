"""The places where Green Poker's unseen cards may lie."""

from ...messages import message
from ...text.stakes import Stakes
from .card_names import LINE_WORDS

STAKES = Stakes(
    places={
        f"{kind} {line}": words
        for line in LINE_WORDS
        for kind, words in {
            "hidden": message("hidden on their {line}", line=line),
            "support": message("supporting their {line}", line=line),
            "stab": message("the assassin on your {line}", line=line),
        }.items()
    }
)
