"""What both seats see of a half, as a tree, and the ways in which a side may have laid its cards.

A side's cards are counted from its lowest. A *placement* is the order in which it has laid some of
them. With n placements so far, laying the k-th lowest card that is left adds k × n to the number.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import FACES

SIDES = 2
MOST_DUELS = 3
HIDDEN, ASSASSIN, SUPPORT = ROLES = range(3)
"""What a card is laid as."""
NONE = -1


class Move(NamedTuple):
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
    """[holdings, role] Each set of cards that a side may have in one duel, with `NONE` for none.

    An assassin's count goes on past the half's cards, to those of the other colour, which add.
    """
    swapped: np.ndarray
    """[1 + cards, holdings] The holding itself, and then with each of those as its assassin."""
    span: np.ndarray
    """[leaves, side, duel, 3] Where the holdings with those roles start, add, and end."""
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


def _paths(duels: int) -> list[tuple[Move, ...]]:
    """Every run of moves, shortest first."""
    hides = [Move(0, HIDDEN, line) for line in range(duels)]
    hides += [Move(1, HIDDEN, FACES[line] % MOST_DUELS) for line in range(duels)]
    paths = [tuple(hides[:count]) for count in range(len(hides) + 1)]
    level = paths[-1:]
    for side in list(range(SIDES)) * duels:
        level = [(*path, move) for path in level for move in _turns(path, side, duels)]
        paths += level
    return paths


def _turns(path: tuple[Move, ...], side: int, duels: int) -> list[Move]:
    stabs = [Move(side, ASSASSIN, duel) for duel in range(duels)]
    stabbed = [duel for duel in range(duels) if Move(1 - side, ASSASSIN, duel) in path]
    supports = [Move(side, SUPPORT, duel) for duel in stabbed]
    return [move for move in stabs + supports if move not in path]


def _holdings(leaves: list[tuple[Move, ...]], duels: int) -> tuple[np.ndarray, ...]:
    """The last five fields of a `Tree`."""
    cards, adding = range(2 * duels), range(2 * duels, 4 * duels)
    with_none = itertools.product(cards, [NONE, *cards, *adding], [NONE, *cards])
    holdings = [each for each in with_none if all(each.count(card) < 2 for card in cards)]
    holdings.sort(key=lambda each: (_roles(each), each[ASSASSIN] in adding))
    number_of: dict[tuple[int, ...], int] = {each: number for number, each in enumerate(holdings)}
    swapped = [list(range(len(holdings)))]
    swapped += [[number_of[own, card, support] for own, _, support in holdings] for card in adding]
    orders = [(*order, NONE) for order in _orders(len(cards))]

    patterns: dict[tuple[int, ...], int] = {}
    pattern = np.zeros((len(leaves), SIDES, duels), np.int64)
    for leaf, side, duel in np.ndindex(pattern.shape):
        own = {move: turn for turn, move in enumerate(m for m in leaves[leaf] if m.side == side)}
        turns = tuple(own.get(Move(side, role, duel), NONE) for role in ROLES)
        pattern[leaf, side, duel] = patterns.setdefault(turns, len(patterns))
    numbers = np.array(
        [[number_of[tuple(order[t] for t in turns)] for order in orders] for turns in patterns]
    )
    ends = {_roles(each): number + 1 for number, each in enumerate(holdings)}
    spans = np.c_[numbers.min(1), numbers.max(1) + 1, [ends[_roles(each)] for each in patterns]]
    holding_of = (numbers - spans[:, :1]).astype(np.uint8)
    return np.array(holdings), np.array(swapped, np.uint16), spans[pattern], pattern, holding_of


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
