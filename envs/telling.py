"""A view as text: all that a reader needs in order to move."""

import itertools
import json
from collections.abc import Iterable, Iterator

from .errors import checked_language
from .messages import COMMA, join, message, translate
from .scene_text import indented, labelled, seat_word, write_choices, write_scene
from .view import View

MOST_MOVES_LISTED = 30


def tell(view: View, language: str) -> str:
    checked_language(language)
    game = view.game
    table = write_scene(view.scene()) if game.scene else view.render()
    sections = [
        _section(message("Rules"), _rules(view)),
        _section(message("Moves so far"), _moves(view)),
        _section(message("The table"), [table]),
        _section(message("You"), _turn(view)),
    ]
    return translate(join("\n\n", sections), language)


def _section(heading: str, lines: Iterable[str]) -> str:
    return join("\n", [join(" ", ["#", heading]), *lines])


def _rules(view: View) -> Iterator[str]:
    if view.game.briefing is not None:
        yield from view.game.briefing.rules_in_brief(view.rules, view.in_match)
    else:
        options = [f"{name}={json.dumps(value)}" for name, value in view.rules.items()]
        yield join(COMMA, [view.game.name, *options])


def _moves(view: View) -> Iterator[str]:
    """One to a line, except for more than a round of the same, such as the passes of a draw."""
    moves = view.narrated_moves()
    if not moves:
        yield message("None yet.")
    for told, same in itertools.groupby(moves, key=lambda move: move[1]):
        seats = [seat for seat, _ in same]
        if len(seats) <= view.game.seats or len(set(seats)) < view.game.seats:
            yield from (labelled(seat_word(seat), told) for seat in seats)
        else:
            yield message(
                "{count} turns in a row, from seat {first} round to seat {last}: {move}",
                count=len(seats),
                first=seats[0],
                last=seats[-1],
                move=told,
            )


def _turn(view: View) -> Iterator[str]:
    game = view.game
    yield message("You are seat {seat}.", seat=view.seat)
    if hand := view.hand:
        yield labelled(message("Your hand"), " ".join(hand))
    if view.to_move is None:
        yield message("The deal is over.")
    elif view.to_move != view.seat:
        yield message("Seat {seat} is to move.", seat=view.to_move)
    else:
        yield labelled(
            message("It is your turn"), write_choices(view.scene()) if game.scene else view.phase
        )
        legal = [*map(game.say_move, itertools.islice(view.legal_moves(), MOST_MOVES_LISTED + 1))]
        heading = message("all legal moves")
        if len(legal) > MOST_MOVES_LISTED:
            heading = message("there are many legal moves, such as")
            legal = legal[:1] if game.scene else legal  # a scene has given their forms
        yield indented(labelled(heading, join(" | ", legal)))
        yield from game.briefing.how_to_write() if game.briefing else ()
