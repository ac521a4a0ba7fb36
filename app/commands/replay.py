"""`paizhuo replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import stderr


def run(
    file: Annotated[Path, typer.Argument(help="A record, or a data set with one on each line.")],
    deal: Annotated[
        int, typer.Option(metavar="K", help="Which of a data set's deals or matches, from 0.")
    ] = 0,
    seat: Annotated[
        int | None, typer.Option(help="Show only what this seat saw.", show_default="all cards")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="Mark where it would have played otherwise.", show_default="best"),
    ] = None,
    text: options.AsText = False,
    language: options.Language = None,
    port: options.Port = 0,
    allow_code: options.AllowCode = False,
    no_browser: options.NoBrowser = False,
) -> None:
    """Step through a recorded deal or match. Into a pipe or a file, it is printed."""
    from ...envs.errors import whole_number
    from ...envs.records.files import pick_record
    from ..table.review.review import Review
    from ..table.terminal.replay import step_through, transcript

    options.check_display(text, language, port, no_browser)
    record, count = pick_record(file, deal)
    review = Review(record, agent)
    if seat is not None:
        whole_number("seat", seat, 0, review.game.seats - 1)
    if count > 1:
        stderr.print(f"{file}: --deal {deal}, of 0 to {count - 1}")
    if not text and (sys.stdout.isatty() or port or no_browser):
        from ..table.web import routes, server  # the web libraries are slow to import

        server.serve(routes.for_replay(review, seat), port, not no_browser, language)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        step_through(review, seat, language or "en")
    else:
        for number in range(len(review)):
            print("\n" * (number > 0) + transcript(review, seat, language or "en", number))
