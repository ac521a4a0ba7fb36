"""Banzipao for a person at the card table's page: its aim, its controls and its legend."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...messages import message

OPTIONS = {"two_bombs": {True: message("2s make bombs"), False: message("2s make no bombs")}}


def aim(match: bool) -> Iterator[str]:
    yield message(
        "Be the first to play all your cards. With a partner, be the first two out, or else "
        "capture more cards than the other two."
    )


def controls(rules: Mapping[str, Any]) -> Iterator[str]:
    yield message('At the start, press "solo" to play alone against three, or else "pass".')
    yield message('After the seat before you has gone solo, press "counter" or "pass".')
    yield message("To call a partner, press one of the cards that are offered above your hand.")
    yield message('To play, click cards to lift them, and press "play". Or press "pass".')
    yield message('If you are dealt a hand that wins at once, press "claim".')


def legend(rules: Mapping[str, Any]) -> Iterator[str]:
    yield message("The cream card is the called card. Its holder is the dealer's partner.")
    yield message("The play with a gold edge is the one to beat.")
    yield message("Beside each seat are its role, the cards it has captured, and its place if out.")
