"""A game's rules in words, and a view as text: all that a reader needs in order to move."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..core.game import Game
from ..core.view import BaseView
from ..errors import checked_language
from ..messages import COMMA, join, message, translate
from .scene_text import indented, labelled, seat_word, write_choices, write_scene

MOST_MOVES_LISTED = 30


def write_prompt(view: BaseView, language: str) -> str:
    """What `view.text()` gives: the rules, the moves so far, the table, and the seat's turn."""
    checked_language(language)
    game = view.game
    table = write_scene(view.scene()) if game.scene else view.render()
    sections = [
        _section(message("Rules"), _rules(game, view.rules, view.in_match)),
        _section(message("Moves so far"), _moves(view)),
        _section(message("The table"), [table]),
        _section(message("You"), _turn(view)),
    ]
    return translate(join("\n\n", sections), language)


def _section(heading: str, lines: Iterable[str]) -> str:
    return join("\n", [join(" ", ["#", heading]), *lines])


def _rules(game: Game, rules: Mapping[str, Any], match: bool) -> list[str]:
    if game.briefing is None:
        return [join(COMMA, [game.name, *_settings(rules)])]
    return list(game.briefing.rules_in_brief(rules, match))


def rules_in_force(game: Game, rules: Mapping[str, Any], match: bool) -> list[str]:
    """The sentences of the rules that an option decides."""
    if game.briefing is None:
        return _settings(rules)
    decided = game.briefing.options_in_words(rules).values()
    return [line for line in _rules(game, rules, match) if line in decided]


def rules_in_a_minute(game: Game, rules: Mapping[str, Any], match: bool) -> list[str]:
    """The sentences of the rules that no option decides, which a newcomer reads first."""
    in_force = rules_in_force(game, rules, match)
    return [line for line in _rules(game, rules, match) if line not in in_force]


def preset_lines(game: Game) -> dict[str, str]:
    """A line on each preset, by its name."""
    if game.briefing is None:
        presets = game.rulebook.presets.items()
        return {name: join(COMMA, _settings(rules)) for name, rules in presets}
    return dict(game.briefing.PRESETS)


def _settings(rules: Mapping[str, Any]) -> list[str]:
    return [f"{name}={json.dumps(value)}" for name, value in rules.items()]


def _moves(view: BaseView) -> Iterator[str]:
    """A move to a line. One line stands for a run of the same move that goes round the table."""
    moves = view.narrated_moves()
    if not moves:
        yield message("None yet.")
    for narrated, same in itertools.groupby(moves, key=lambda move: move[1]):
        seats = [seat for seat, _ in same]
        if len(seats) <= view.game.seats or len(set(seats)) < view.game.seats:
            yield from (labelled(seat_word(seat), narrated) for seat in seats)
        else:
            yield message(
                "{count} turns in a row, from seat {first} round to seat {last}: {move}",
                count=len(seats),
                first=seats[0],
                last=seats[-1],
                move=narrated,
            )


def _turn(view: BaseView) -> Iterator[str]:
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
