"""Green Poker for a person at the card table's page: its aim, its controls and its legend."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...messages import CardNames, message

OPTIONS = {
    "mini": {True: message("the small game"), False: message("the whole game")},
    "betting": {True: message("with bets"), False: message("without bets")},
}


def aim(match: bool) -> Iterator[str]:
    yield message(
        "Win points from your opponent in duels between your lines and theirs. Build your own "
        "lines up to a Green, and spoil theirs with assassins."
    )
    if match:
        yield message("Each point won takes a life. Take all of the opponent's to win the match.")


def controls(rules: Mapping[str, Any]) -> Iterator[str]:
    yield message('To hide a card, click it and press "hide". It goes on the line edged in gold.')
    yield message("To stab, click a card, and then a dashed line on the opponent's side.")
    yield message("To support, click a card, and then a dashed line on your own side.")
    yield message('To try for the king, click a card and press "king".')
    yield message('To boost, click one of your dashed lines. "decline" gives the boost up.')
    if rules["betting"]:
        yield message('Before each duel, press "raise" or "check". Its lines are edged in gold.')


def legend(rules: Mapping[str, Any]) -> Iterator[str]:
    yield message(
        "{red} is a red card, and {black} a black one.",
        red=CardNames(["R3"]),
        black=CardNames(["B3"]),
    )
    yield message(
        "Your lines are on the near side. Each is a dark box between its two corner cards, and "
        "holds its hidden card, then any support. It is dashed when you may click it."
    )
    yield message("A card with an orange edge is an assassin, and a gold tag is a boost.")
    yield message("A cream card with a ★ has been promoted.")
    yield message("A blue card is face down. It is turned up in its line's duel.")
