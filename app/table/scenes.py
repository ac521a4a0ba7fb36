"""A scene for any game. One that declares none gets its own text, and a button for each move."""

import itertools

from ...envs import Table
from ...envs.messages import message
from ...envs.scene import Offer, Place, Scene

MOST_BUTTONS = 60
TYPED = "{typed}"
"""The move of an offer that stands for whatever the person types."""


def scene_for(table: Table, viewer: int | None) -> Scene:
    if table.game.scene is not None:
        return table.scene(viewer)
    return Scene(
        title=table.game.name,
        facts=[],
        places=_places(table),
        to_move=table.seat,
        prompt=message("your move"),
        offers=_offers(table) if viewer == table.seat else (),
        notes=[table.render(viewer)],
    )


def final_scene(table: Table) -> Scene | None:
    """The scene with all cards up, if the last move ended a deal."""
    if (returns := table.ended_returns()) is None or table.game.scene is not None:
        return table.ended_scene()
    shown = [table.render_ended_deal() or ""]
    return Scene(table.game.name, [], _places(table), None, "", scoring=shown, returns=returns)


def _places(table: Table) -> list[Place]:
    return [Place(seat, ()) for seat in range(table.game.seats)]


def _offers(table: Table) -> list[Offer]:
    moves = list(itertools.islice(table.view().legal_moves(), MOST_BUTTONS + 1))
    offers = [Offer(table.game.say_move(move), move) for move in moves[:MOST_BUTTONS]]
    return offers + [Offer(message("play"), TYPED)] * (len(moves) > MOST_BUTTONS)
