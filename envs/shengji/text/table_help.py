"""Shengji for a person at the card table's page: its aim, its controls and its legend."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...messages import message
from ..rules.order import RANK_NAMES
from .score_sheet import level_word

OPTIONS = {
    "decks": {1: message("one deck"), 2: message("two decks")},
    "must_trump": {True: message("trumping is a must"), False: message("trumping is free")},
    "bury_points": {True: message("points may be buried"), False: message("no buried points")},
    "throws": {True: message("with throws"), False: message("without throws")},
    "mixed_jokers": {True: message("any two jokers bid"), False: message("only like jokers bid")},
    "live_bids": {True: message("bids during the draw"), False: message("bids after the deal")},
    "no_bid": {"void": message("no bid voids the deal"), "kitty": message("no bid turns a card")},
    "throw_fine": {0: message("failed throws are free"), 10: message("failed throws are fined")},
    "kitty_factor": {
        "doubling": message("each pair doubles the kitty"),
        "cards": message("the kitty counts twice for each card"),
    },
    "must_play": {True: message("stops at 5, 10 and K"), False: message("no stops on the way up")},
    "level": {
        name: message("level {level}", level=level_word(rank))
        for rank, name in enumerate(RANK_NAMES)
    },
    "banker": {True: message("the dealer is banker"), False: message("the last bidder is banker")},
}


def aim(match: bool) -> Iterator[str]:
    yield message(
        "With the partner opposite you, win the tricks that hold 5s, 10s and Ks. As attackers, "
        "collect enough of those points to take the bank. As the banker's side, prevent that."
    )
    if match:
        yield message("Each deal won may raise your level. Hold the bank at A to win the match.")


def controls(rules: Mapping[str, Any]) -> Iterator[str]:
    if rules["live_bids"]:
        yield message(
            "To bid while the cards arrive, press a bid's button once it is lit. To pass, do "
            'nothing. "Pause" stops the draw. After the last card, press a bid or "pass".'
        )
    else:
        yield message('To bid, press the button that shows the bid\'s cards. Or press "pass".')
    yield message('As banker, click as many cards as you took from the kitty, and press "bury".')
    yield message('To lead or follow, click cards to lift them, and press "play".')
    if rules["throws"]:
        yield message('To throw, lift all of the throw\'s cards together, and press "play".')


def legend(rules: Mapping[str, Any]) -> Iterator[str]:
    yield message("The red 大王 is the big joker, and the black 小王 is the small joker.")
    yield message("Cream cards are trumps.")
    yield message("A blue dot is on a card that you have just drawn, or picked up from the kitty.")
    yield message("The play with a gold edge is winning the trick, or is the bid that stands.")
