"""Scenes as pictures: laid out once as plain shapes, then written as SVG or as pixels."""

from collections.abc import Sequence

from ..errors import InputError
from ..scene import Scene
from . import round_table, triangles
from .picture import Picture

__all__ = ["Picture", "draw"]


def draw(scene: Scene, near: int = 0, names: Sequence[str] | None = None) -> Picture:
    """With seat `near` at the bottom. `names` are the seats'."""
    seats = len(scene.places)
    if names is not None and (isinstance(names, str) or len(names) != seats):
        raise InputError(f"names is a list of {seats}, one for each seat")
    labels = [f"seat {seat}" + (f": {names[seat]}" if names else "") for seat in range(seats)]
    return (triangles if scene.triangles else round_table).lay_out(scene, near, labels)
