"""What both seats see of a half, as a tree, and the ways in which a side may have laid its cards.

A side's cards are counted from its lowest. A *placement* is the order in which it has laid some of
them. With n placements so far, laying the k-th lowest card that is left adds k × n to the number.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import FACES

SIDES = 2
MOST_DUELS = 3
HIDDEN, ASSASSIN, SUPPORT = ROLES = range(3)
"""What a card is laid as."""
NONE = -1


class PublicMove(NamedTuple):
    side: int
    role: int
    duel: int


class Tree(NamedTuple):
    """A node stands for the move that leads to it. Parents come first, and the leaves last."""

    mover: np.ndarray
    """[inner nodes] The side to move."""
    role: np.ndarray
    """[nodes] Of the card that the move lays."""
    duel: np.ndarray
    """[nodes] In which it lays it."""
    child: np.ndarray
    """[nodes, role, duel] Where each move leads, or `NONE`."""
    first_child: np.ndarray
    """[inner nodes + 1] A node's children end where the next one's begin."""
    latest: np.ndarray
    """[nodes, side] The side's latest move; the root before its first."""
    laid: np.ndarray
    """[nodes, side] How many cards it has laid."""
    placements: np.ndarray
    """[cards + 1] How many placements there are of so many cards."""
    holdings: np.ndarray
    """[holdings, role] The cards that a side may have in one duel, with `NONE` for none."""
    span: np.ndarray
    """[leaves, side, duel, 2] Where the holdings with cards in the right roles start and end."""
    pattern: np.ndarray
    """[leaves, side, duel] The row of `holding_of` that applies."""
    holding_of: np.ndarray
    """[patterns, placements] The holding, counted from the first of its span."""


@functools.cache
def half_tree(duels: int) -> Tree:
    cards, paths = 2 * duels, _paths(duels)
    node_of = {path: node for node, path in enumerate(paths)}
    child = np.full((len(paths), len(ROLES), duels), NONE)
    latest, laid = np.zeros((2, len(paths), SIDES), np.int64)
    for node, path in enumerate(paths[1:], 1):
        parent, move = node_of[path[:-1]], path[-1]
        child[parent, move.role, move.duel] = node
        latest[node], laid[node] = latest[parent], laid[parent]
        latest[node, move.side], laid[node, move.side] = node, laid[parent, move.side] + 1
    leaves = [path for path in paths if len(path) == SIDES * cards]
    inner = child[: -len(leaves)]
    first_child = np.append(1, 1 + np.count_nonzero(inner != NONE, axis=(1, 2)).cumsum())
    mover = np.array([paths[node][-1].side for node in first_child[:-1]])
    placements = np.array([math.perm(cards, count) for count in range(cards + 1)])
    _, role, duel = np.array([(NONE,) * 3] + [path[-1] for path in paths[1:]]).T.copy()
    shape = mover, role, duel, child, first_child, latest, laid, placements
    return Tree(*shape, *_holdings(leaves, duels))


def _paths(duels: int) -> list[tuple[PublicMove, ...]]:
    """Every run of moves, shortest first."""
    hides = [PublicMove(0, HIDDEN, line) for line in range(duels)]
    hides += [PublicMove(1, HIDDEN, FACES[line] % MOST_DUELS) for line in range(duels)]
    paths = [tuple(hides[:count]) for count in range(len(hides) + 1)]
    level = paths[-1:]
    for side in list(range(SIDES)) * duels:
        level = [(*path, move) for path in level for move in _turns(path, side, duels)]
        paths += level
    return paths


def _turns(path: tuple[PublicMove, ...], side: int, duels: int) -> list[PublicMove]:
    stabs = [PublicMove(side, ASSASSIN, duel) for duel in range(duels)]
    stabbed = [duel for duel in range(duels) if PublicMove(1 - side, ASSASSIN, duel) in path]
    supports = [PublicMove(side, SUPPORT, duel) for duel in stabbed]
    return [move for move in stabs + supports if move not in path]


def _holdings(leaves: list[tuple[PublicMove, ...]], duels: int) -> tuple[np.ndarray, ...]:
    """The last four fields of a `Tree`."""
    patterns: dict[tuple[int, ...], int] = {}
    pattern = np.zeros((len(leaves), SIDES, duels), np.int64)
    for leaf, side, duel in np.ndindex(pattern.shape):
        own = {move: turn for turn, move in enumerate(m for m in leaves[leaf] if m.side == side)}
        turns = tuple(own.get(PublicMove(side, role, duel), NONE) for role in ROLES)
        pattern[leaf, side, duel] = patterns.setdefault(turns, len(patterns))
    orders = np.array([(*order, NONE) for order in _orders(2 * duels)])
    holdings, spans, holding_of = [], {}, []
    for turns in patterns:
        laid, numbers = np.unique(orders[:, turns], axis=0, return_inverse=True)
        holding_of.append(numbers.ravel())
        if _roles(turns) not in spans:
            spans[_roles(turns)] = len(holdings), len(holdings) + len(laid)
            holdings += [*laid]
    span = np.array([spans[_roles(turns)] for turns in patterns])[pattern]
    return np.array(holdings), span, pattern, np.array(holding_of, np.uint8)


def _roles(by_role: tuple[int, ...]) -> tuple[bool, ...]:
    return tuple(each != NONE for each in by_role)


def _orders(cards: int) -> list[tuple[int, ...]]:
    """By whole placement, the cards in the order in which they are laid."""
    orders: list[tuple[int, ...]] = [()]
    for left in range(cards, 0, -1):
        orders = [
            (*order, [card for card in range(cards) if card not in order][choice])
            for choice in range(left)
            for order in orders
        ]
    return orders
