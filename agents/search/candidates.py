"""The whole moves that are worth trying, with the chance that a policy gives each."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...envs import View
from ...envs.core.inputs import Inputs
from ..knowledge import knowledge_of
from ..knowledge.heuristics import heuristic_actions

FEW = 12
"""Up to so many legal moves, all are tried."""
LIKELIEST, LIKELIEST_AN_ACTION = 6, 3
"""So many of the policy's are tried, or more where a move is long, as a burial is."""
LEAST_CHANCE = 0.01
"""A hint leaves out the moves that are less likely."""

Actions = tuple[int, ...]


class Proposer(Protocol):
    """What is asked of an `Agent` here."""

    needs_views: bool

    def soft_policy(self, inputs: Inputs) -> np.ndarray: ...

    def move(self, position: View) -> str: ...


class Proposal(NamedTuple):
    """A whole move."""

    move: str
    actions: Actions
    probability: float


def likely_moves(agent: Proposer, view: View, count: int) -> list[tuple[str, float]]:
    """The move made of the agent's likeliest actions, then its likeliest rivals, with chances."""
    if agent.needs_views:
        return [(agent.move(view), 1.0)]
    own, *rivals = _beam_search(agent, view, count)[0]
    likely = [each for each in rivals if each.probability >= LEAST_CHANCE]
    return [(each.move, each.probability) for each in [own, *likely][:count]]


def candidates(agent: Proposer, view: View, floor: float) -> list[Proposal]:
    """The agent's own move first. Then all others if they are few, and otherwise a selection.

    That has the moves with more than `floor` times the likeliest one's chance, the heuristic's,
    and the game's plain kinds of move.
    """
    known, start = knowledge_of(view.game), view.at_move_start()
    wanted = {*map(tuple, known.plain_moves(start.observation) if known.plain_moves else ())}
    if known.heuristic is not None:
        wanted.add(_heuristic_move(start))
    likeliest = max(LIKELIEST, LIKELIEST_AN_ACTION * min(map(len, wanted), default=0))
    found, are_all = _beam_search(agent, start, max(FEW, likeliest), wanted)
    if not are_all:
        least = floor * max(each.probability for each in found)
        wanted |= {each.actions for each in found[:likeliest] if each.probability > least}
        rivals = [each for each in found[1:] if each.actions in wanted]
        if not rivals and not found[1].probability:  # a policy that names no second choice
            rivals = found[1:]
        found = [found[0], *rivals]
    by_gist: dict[str, Proposal] = {}
    for each in found:
        by_gist.setdefault(view.game.gist(each.move), each)
    return [*by_gist.values()]


def proposals_of(agent: Proposer, view: View, moves: Sequence[str]) -> list[Proposal]:
    """These moves, as they were written. An illegal one raises `IllegalMove`."""
    actions = [tuple(view.actions_of(move)) for move in moves]
    chances = {each.actions: each.probability for each in _beam_search(agent, view, 1, actions)[0]}
    return [Proposal(move, own, chances[own]) for move, own in zip(moves, actions, strict=True)]


def _heuristic_move(view: View) -> Actions:
    table, actions, move = view.table(), [], None
    while move is None:
        actions.append(int(heuristic_actions(Inputs.of_table(table))[0]))
        move = table.step(actions[-1])
    return tuple(actions)


def _beam_search(
    agent: Proposer, view: View, width: int, wanted: Collection[Actions] = ()
) -> tuple[list[Proposal], bool]:
    """The agent's own move, then the likeliest and the legal `wanted` ones; and if that is all."""
    worlds = view.at_move_start().worlds(1, 0, history=view.game.history is not None)
    kept = {actions[: size + 1] for actions in wanted for size in range(len(actions))}
    paths: list[Actions] = [()]
    own, path_chances, found, are_all = (), np.ones(1), [], True
    while paths:
        inputs = Inputs.of_worlds(worlds)
        chances = inputs.action_mask.astype(float)
        if len(free := np.flatnonzero(chances.sum(1) > 1)):
            chances[free] = agent.soft_policy(inputs.take(free))
        if own in paths:
            own = (*own, int(chances[paths.index(own)].argmax()))
        parents, actions = np.nonzero(inputs.action_mask)
        totals = path_chances[parents] * chances[parents, actions]
        ranks = np.argsort(-np.append([it.probability for it in found], totals), kind="stable")
        is_likely, going = ranks.argsort()[len(found) :] < width, []
        are_all &= len(ranks) <= width
        for index, (parent, action) in enumerate(zip(parents, actions.tolist(), strict=True)):
            path = (*paths[parent], action)
            if is_likely[index] or path in kept or path == own:
                move = view.game.notation.write_move(worlds.rows[parent], action)
                if move is None:
                    going.append((index, path))
                else:
                    found.append(Proposal(move, path, float(totals[index])))
        indices, paths = np.array([index for index, _ in going], int), [path for _, path in going]
        worlds, path_chances = worlds.take(parents[indices]), totals[indices]
        worlds.step(actions[indices], skip_forced=False)
    return sorted(found, key=lambda each: (each.actions != own, -each.probability)), are_all
