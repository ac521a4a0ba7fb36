"""Finds a seat's position in the tree of a half, whatever the opponent has done.

Moves that the opponent makes ahead of the tree's order wait for their turn, and any that the tree
lacks are left out. Where it has not moved in time, it is taken to have stabbed.
"""

from typing import NamedTuple

from ....envs.gelin.rules.lines import TEN
from ....envs.gelin.rules.state import KINGED, MOST_TURNS, STABBED
from ....envs.kernels.bits import below, count, first_set
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ..analysis.situation import OWN, THEIRS
from .half import duel_on, line_in
from .tree import ASSASSIN, HIDDEN, NONE, SUPPORT, Tree

NO_TURN = MOST_TURNS


class TreePosition(NamedTuple):
    node: int
    """Where the seat is to move. `NONE` if it has no move left, or made one that the tree lacks."""
    placement: int
    left: int
    """The numbers that it has not laid, as bits."""
    is_out_of_turn: bool
    """Whether the opponent's latest move is only supposed."""


@kernel
def side_of(o: Row) -> int:
    return 0 if o.first else 1


@kernel
def position_in(o: Row, half: int, tree: Tree, numbers: int) -> TreePosition:
    side, node, placement, is_out_of_turn = side_of(o), 0, 0, False
    ours, theirs = next_turn(o, half, OWN, 0), next_turn(o, half, THEIRS, 0)
    while NONE < node < len(tree.mover):
        first = tree.first_child[node]
        role, duel = int(tree.role[first]), int(tree.duel[first])
        if tree.mover[node] != side:
            child = first if role == HIDDEN else NONE
            while child == NONE and theirs < ours:
                _, role, duel = move_at(o, theirs)
                child, theirs = tree.child[node, role, duel], next_turn(o, half, THEIRS, theirs + 1)
            node, is_out_of_turn = max(child, first), child == NONE
            continue
        if not o.formed[OWN, line_in(half, side, duel)] or (role != HIDDEN and ours == NO_TURN):
            return TreePosition(node, placement, numbers, is_out_of_turn)
        if role != HIDDEN:
            _, role, duel = move_at(o, ours)
            ours = next_turn(o, half, OWN, ours + 1)
        bit = number_laid(o, half, role, duel) - 1
        if bit < 0:
            break
        placement += count(numbers & below(bit)) * int(tree.placements[tree.laid[node, side]])
        node, numbers = tree.child[node, role, duel], numbers & ~(1 << bit)
    return TreePosition(NONE, placement, numbers, is_out_of_turn)


@kernel
def move_at(o: Row, turn: int) -> tuple[int, int, int]:
    """The half, the role and the duel of a stab or a support."""
    side = side_of(o) if o.turn_by[turn] > 0 else 1 - side_of(o)
    is_stab = o.turn_kind[turn] == STABBED
    half, duel = duel_on(o.turn_line[turn] - 1, 1 - side if is_stab else side)
    return half, ASSASSIN if is_stab else SUPPORT, duel


@kernel
def next_turn(o: Row, half: int, owner: int, start: int) -> int:
    """The first turn from `start` on in which a seat laid a card in the half, or `NO_TURN`."""
    for turn in range(start, MOST_TURNS):
        is_laid = o.turn_by[turn] == (1 if owner == OWN else -1) and o.turn_kind[turn] != KINGED
        if is_laid and move_at(o, turn)[0] == half:
            return turn
    return NO_TURN


@kernel
def number_laid(o: Row, half: int, role: int, duel: int) -> int:
    """That of the seat's own card, promoted or not. It is below zero for an assassin that adds."""
    line, ten = line_in(half, side_of(o), duel), TEN[o.mini]
    if role == HIDDEN:
        return first_set(o.hidden[OWN, line]) + 1
    facing = line_in(half, 1 - side_of(o), duel)
    value = o.support[OWN, line] if role == SUPPORT else -o.assassin[THEIRS, facing]
    return value - ten if value > ten else value
