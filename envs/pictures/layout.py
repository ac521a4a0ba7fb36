"""From a scene to its picture."""

from collections.abc import Sequence

from ..errors import InputError
from ..scene import Scene
from ..text.scene_text import labelled, seat_word
from . import board_table, round_table
from .picture import Picture

LONGEST_NAME = 18


def draw(scene: Scene, near: int = 0, names: Sequence[str] | None = None) -> Picture:
    """The scene with seat `near` at the bottom, and with a name for each seat if given."""
    seats = len(scene.places)
    if names is not None and (isinstance(names, str) or len(names) != seats):
        raise InputError(f"names is a list of {seats}, one for each seat")
    labels = [seat_word(seat) for seat in range(seats)]
    if names:
        labels = [
            labelled(label, _shortened(name)) for label, name in zip(labels, names, strict=True)
        ]
    if scene.board is None:
        return round_table.lay_out(scene, near, labels)
    return board_table.lay_out(scene, scene.board.draw(near), near, labels)


def _shortened(name: object) -> str:
    text = str(name)
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"
