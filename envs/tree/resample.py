"""Redraws what a seat has not seen of a history in a game's tree."""

from collections.abc import Iterable
from itertools import chain, product

import numpy as np

from ..core.table import Table
from ..errors import InputError
from .nodes import Node


def resampled_path(node: Node, seat: int, seed: int) -> tuple[int, ...]:
    """The actions and chance outcomes of a history that the seat cannot tell from the node's."""
    if node.outcomes or node.rows is None:
        raise InputError("a state can be resampled only once chance has moved")
    record = node.view(seat).table(seed).record()

    tables, root = Table.replay(record), Node.root(node.engine)
    table = next(tables)
    # Where all that is dealt is dealt face up, the first try is right.
    choices = node.chance.deal_choices(node.engine.rules)
    deals = chain([node.path[: len(choices)]], product(*map(range, choices)))
    world = _like(table, map(root.after, deals))
    for move, following in zip(record["moves"], tables, strict=True):
        world, table = world.after(table.actions_of(move)), following
        if world.outcomes:
            world = _like(table, map(world.child, range(world.outcomes)))
    return world.path


def _like(table: Table, nodes: Iterable[Node]) -> Node:
    """The first of the nodes at which every seat sees what it sees at the table."""
    seats = range(table.game.seats)
    return next(
        node
        for node in nodes
        if all(np.array_equal(node.observe(seat), table.observe(seat)) for seat in seats)
    )
