"""What the solutions of a deal's halves say to do. They leave the rest to a network."""

import time
from collections.abc import Iterator

import numpy as np

from ....envs.gelin.observe.history import HID, STABBED, SUPPORTED
from ....envs.gelin.observe.retrace import action_that_lays
from ....envs.gelin.rules.lines import NUMBERS
from ....envs.gelin.rules.state import ASSASSINATING, HIDING
from ....envs.kernels.bits import count, nth
from ....envs.kernels.compiling import compile_loop, kernel, lookup
from ....envs.kernels.row import Row, Rows
from ..analysis.situation import OWN
from .half import HALVES, colour_in, half_seen, line_in
from .position import TreePosition, position_in, side_of
from .solution import solution_of
from .tree import ASSASSIN, MOST_DUELS, NONE, Tree

LAST_CARDS = 1
"""So many are left to the network, which may also add with them. With more it is easier to read."""
KIND_OF_ROLE = lookup([HID, STABBED, SUPPORTED])
_OF_THE_DEAL = ("first", "mini", "corners", "corner_ace")


def work_ahead(o: Row, iterations: int, seconds: float) -> float:
    """Solve an observation's deal for about so long, and give the share that is done."""
    until, done = time.monotonic() + seconds, 0.0
    for half in range(HALVES):
        solution = solution_of(half_seen(o, half), iterations)
        while (share := solution.advance()) < 1 and time.monotonic() < until:
            pass
        done += share
    return done / HALVES


def weigh(views: Rows, masks: np.ndarray, iterations: int) -> np.ndarray:
    """[decisions, actions] In proportion to the solved chances; all zero where there are none."""
    weights, phases = np.zeros(masks.shape, np.float32), views["phase"].argmax(1)
    is_early_turn = (phases == ASSASSINATING) & (views["cards_left"][:, OWN] > LAST_CARDS)
    for rows in _by_deal(views, np.flatnonzero(is_early_turn | (phases == HIDING))):
        weights[rows] = _in_one_deal(views[rows], masks[rows], iterations)
    return weights


def _by_deal(views: Rows, rows: np.ndarray) -> Iterator[np.ndarray]:
    keys = np.hstack([views[name].reshape(len(views), -1) for name in _OF_THE_DEAL])
    while len(rows):
        alike = (keys[rows] == keys[rows[0]]).all(1)
        yield rows[alike]
        rows = rows[~alike]


def _in_one_deal(views: Rows, masks: np.ndarray, iterations: int) -> np.ndarray:
    """The seat moves in the first half that has a move for it, and by choice is not out of turn."""
    weights = np.zeros((HALVES, *masks.shape), np.float32)
    out_of_turn = np.ones((HALVES, len(masks)), np.bool_)
    hides_in = (views["line"].argmax(1) >= MOST_DUELS) == views["first"]
    for half in range(HALVES):
        if (wanted := (views["phase"][:, HIDING] == 0) | (hides_in == half)).any():
            solution = solution_of(half_seen(views[0], half), iterations)
            solved = solution.half.numbers, solution.tree, solution.plan
            _weigh_all(views, half, *solved, weights[half], out_of_turn[half])
            weights[half] *= masks & wanted[:, None]
    chosen = np.where(weights.any(2), out_of_turn, 2).argmin(0)
    return weights[chosen, np.arange(len(masks))]


@kernel
def weigh_moves(
    o: Row, half: int, tree: Tree, plan: np.ndarray, at: TreePosition, weights: np.ndarray
) -> None:
    side = side_of(o)
    size = tree.placements[tree.laid[at.node, side]]
    for child in range(tree.first_child[at.node], tree.first_child[at.node + 1]):
        role = tree.role[child]
        line = line_in(half, 1 - side if role == ASSASSIN else side, tree.duel[child])
        for choice in range(count(at.left)):
            card = NUMBERS * colour_in(half, side) + nth(at.left, choice)
            action = action_that_lays(KIND_OF_ROLE[role], line, card)
            weights[action] = plan[child, choice * size + at.placement]


def weigh_all(
    views: Rows,
    half: int,
    numbers: tuple[int, ...],
    tree: Tree,
    plan: np.ndarray,
    weights: np.ndarray,
    out_of_turn: np.ndarray,
) -> None:
    for i in range(len(views)):
        at = position_in(views[i], half, tree, numbers[side_of(views[i])])
        out_of_turn[i] = at.is_out_of_turn
        if at.node != NONE:
            weigh_moves(views[i], half, tree, plan, at, weights[i])


_weigh_all = compile_loop(weigh_all, "gelin")
