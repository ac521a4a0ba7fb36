"""`paizhuo play` and `paizhuo replay`."""

import sys
from dataclasses import dataclass
from pathlib import Path

from ...envs import InputError
from ...envs.errors import checked_language, whole_number
from ...envs.records.files import pick_record
from ..common.output import errors, read_rules
from ..table.play.lobby import Lobby
from ..table.review.review import Review
from ..table.terminal import play as console


@dataclass(frozen=True)
class Venue:
    """Where the table is shown."""

    text: bool
    language: str | None
    port: int
    open_browser: bool

    def __post_init__(self) -> None:
        if self.text and (self.port or not self.open_browser):
            raise InputError("--port and --no-browser are for the page, and --text serves none")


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
    if venue.text and len(agents) > 1:
        raise InputError("the terminal has no menu of opponents, so --text takes one --agent")
    lobby = Lobby(game, agents, read_rules(rules), seed, seat, match)
    if venue.text:
        console.play(lobby.sit(lobby.default), language, lobby)
    else:
        from ..table.web import routes, server  # the web libraries are slow to import

        server.serve(routes.for_play(lobby), venue.port, venue.open_browser, venue.language)


def replay(file: Path, number: int, seat: int | None, agent: str | None, venue: Venue) -> None:
    language = checked_language(venue.language or "en")
    record, count = pick_record(file, number)
    review = Review(record, agent)
    if seat is not None:
        whole_number("seat", seat, 0, review.game.seats - 1)
    if count > 1:
        errors.print(f"{file}: --deal {number}, of 0 to {count - 1}")
    if not venue.text:
        from ..table.web import routes, server

        replaying = routes.for_replay(review, seat)
        server.serve(replaying, venue.port, venue.open_browser, venue.language)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        console.step_through(review, seat, language)
    else:
        for deal in range(len(review)):
            print("\n" * (deal > 0) + console.transcript(review, seat, language, deal))
