"""The mover's view at nodes of a game's tree."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..core.game import Move
from ..core.past import Past
from ..core.view import View
from ..kernels.row import copy_rows
from .nodes import Node


class _Reached(NamedTuple):
    node: Node
    past: Past
    move_start: np.ndarray | None
    picks: tuple[int, ...]


def views_along(root: Node, paths: Iterable[tuple[int, ...]]) -> list[View]:
    """A path is the choices of chance and of the seats, from the root to a decision."""

    @functools.cache
    def reach(path: tuple[int, ...]) -> _Reached:
        if not path:
            return _Reached(root, Past.empty(root.engine.game), None, ())
        return _after(reach(path[:-1]), path[-1])

    return [
        View(root.engine, np.asarray(start), picks, past, node.seat)
        for node, past, start, picks in map(reach, paths)
    ]


def _after(reached: _Reached, choice: int) -> _Reached:
    node, past, start, picks = reached
    child, game = node.child(choice), node.engine.game
    if node.rows is None or start is None or child.rows is None:  # still dealing
        return _Reached(child, past, child.rows, ())
    if child.outcomes:  # the action waits for its draw
        return _Reached(child, past, start, picks)
    before, action = copy_rows(node.rows), choice if node.waiting is None else node.waiting
    if node.waiting is not None:
        node.chance.fix_draw(before[0], choice)
    if (text := game.notation.write_move(before[0], action)) is None:
        return _Reached(child, past, start, (*picks, action))
    move = Move(start, text, child.rows, before, action)
    return _Reached(child, past.after(game, [move]), child.rows, ())
