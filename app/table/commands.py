"""`paizhuo play` and `paizhuo replay`."""

import sys
from pathlib import Path
from typing import NamedTuple

from ...envs import load_record
from ...envs.errors import checked_language, whole_number
from ..terminal import read_rules
from . import console
from .lobby import Lobby
from .review import Review


class Venue(NamedTuple):
    """Where the table is shown."""

    text: bool
    language: str | None
    port: int
    open_browser: bool


def play(
    game: str | None,
    agents: list[str],
    rules: str | None,
    seed: int | None,
    seat: int,
    match: bool,
    venue: Venue,
) -> None:
    language = checked_language(venue.language or "en")
    lobby = Lobby(game, agents, read_rules(rules), seed, seat, match)
    if venue.text:
        console.play(lobby.sit(lobby.default), language, lobby)
    else:
        from . import routes, server  # the web libraries are slow to import

        server.serve(routes.for_play(lobby), venue.port, venue.open_browser, venue.language)


def replay(file: Path, seat: int | None, agent: str | None, venue: Venue) -> None:
    language = checked_language(venue.language or "en")
    review = Review(load_record(file), agent)
    if seat is not None:
        whole_number("seat", seat, 0, review.game.seats - 1)
    if not venue.text:
        from . import routes, server

        replaying = routes.for_replay(review, seat)
        server.serve(replaying, venue.port, venue.open_browser, venue.language)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        console.step_through(review, seat, language)
    else:
        for deal in range(len(review)):
            print("\n" * (deal > 0) + console.transcript(review, seat, language, deal))
