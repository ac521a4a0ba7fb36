"""Exact values and exploitability of games small enough to walk, by OpenSpiel's algorithms."""

import contextlib
import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import agents
from ..agents import Agent, AgentSpec
from ..envs import Game, InputError, Rules, View
from ..envs.core.inputs import Inputs
from ..envs.errors import shown
from ..envs.system.files import write_whole
from ..envs.tree.nodes import small_game_root
from ..envs.tree.views import views_along
from .claims import claimed

ASKED_AT_ONCE = 2048
CHECK_EVERY = 60
"""Iterations between measurements of exploitability."""


@dataclass(frozen=True)
class Exact:
    value: float
    """The first player's expected return when the strategy plays both seats."""
    exploitability: float
    """What a best response wins against it, averaged over the seats: half the NashConv."""
    game: str
    rules: dict[str, Any]


class InformationSet(NamedTuple):
    observation: np.ndarray
    actions: list[int]
    path: tuple[int, ...]
    """The choices of chance and of the seats that lead to one of its histories."""


class Tree:
    """A whole game in memory. Building it is the slow part, so it is kept."""

    def __init__(self, game: Game, rules: dict[str, Any]) -> None:
        from ..envs.adapters.openspiel import load_game, pyspiel  # OpenSpiel is optional

        self.game, self.rules, self.pyspiel = game, rules, pyspiel
        self.cached = pyspiel.convert_to_cached_tree(load_game(game, rules))

    @functools.cached_property
    def information_sets(self) -> dict[str, InformationSet]:
        found, pending = {}, [(self.cached.new_initial_state(), ())]
        while pending:
            state, path = pending.pop()
            if state.is_terminal():
                continue
            actions = state.legal_actions()
            if (
                not state.is_chance_node()
                and (key := state.information_state_string()) not in found
            ):
                observation = np.array(state.observation_tensor(), np.int8)
                found[key] = InformationSet(observation, actions, path)
            pending += [(state.child(action), (*path, action)) for action in actions]
        return found

    @functools.cached_property
    def views(self) -> list[View]:
        """Of each information set. They are made only for an agent that reads its history."""
        root = small_game_root(self.game.name, self.rules)
        return views_along(root, [each.path for each in self.information_sets.values()])

    def measure(self, policy: Any) -> Exact:
        root = self.cached.new_initial_state()
        value = self.pyspiel.expected_returns(root, policy, -1, True)[0]
        exploitability = self.pyspiel.exploitability(self.cached, policy)
        return Exact(value, exploitability, self.game.name, dict(self.rules))

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """The observation and the mask of each information set."""
        sets = self.information_sets
        masks = np.zeros((len(sets), self.game.actions), np.bool_)
        for mask, (_, actions, _) in zip(masks, sets.values(), strict=True):
            mask[actions] = True
        return np.stack([each.observation for each in sets.values()]), masks

    def save(self, policy: Any, path: Path) -> None:
        from ..agents.models import Table
        from ..agents.weights import files  # torch takes a second to import

        table = policy.policy_table()
        chances = [chance for key in self.information_sets for _, chance in sorted(table[key])]
        model = Table.of_policy(self.game, *self.positions(), np.array(chances))
        write_whole(path, files.serialise_table(model, self.rules))

    def policy_of(self, agent: Agent) -> Any:
        if agent.needs_views:
            raise InputError(f"{agent.name} needs a table, so it has no strategy to list")
        sets, (observations, masks) = self.information_sets, self.positions()
        rules = self.game.rule_vector(self.rules)
        inputs = Inputs.of_later_views(self.game, observations, masks, rules, lambda: self.views)
        parts = np.array_split(np.arange(len(inputs)), len(inputs) // ASKED_AT_ONCE + 1)
        chances = np.concatenate([agent.policy(inputs.take(part)) for part in parts])
        if chances[~masks].any():
            story = list(sets)[(chances * ~masks).any(axis=1).argmax()]
            raise InputError(f"{agent.name} chose an illegal action after:\n{story}")
        table = {
            key: list(zip(actions, row[actions].tolist(), strict=True))
            for row, (key, (_, actions, _)) in zip(chances, sets.items(), strict=True)
        }
        return self.pyspiel.TabularPolicy(table)


def tree_of(game: str, rules: Rules) -> Tree:
    engine = small_game_root(game, rules).engine
    return _tree(engine.game, json.dumps(engine.rules))


@functools.lru_cache(maxsize=1)
def _tree(game: Game, rules: str) -> Tree:
    return Tree(game, json.loads(rules))


def solve(
    game: str,
    rules: Rules = None,
    target: float = 0.015,
    progress: Callable[[int, Exact], None] | None = None,
    out: str | Path | None = None,
) -> Exact:
    """Run CFR+ until the average strategy's exploitability is at most `target`.

    With `out`, the strategy is saved there as a weights file.
    """
    if not target > 0:
        raise InputError(f"the target exploitability must be above 0, not {target}")
    if not (progress is None or callable(progress)):
        raise InputError(f"progress must be a function, not {shown(progress)}")
    out = None if out is None else Path(out).expanduser()
    refusal = InputError(f"cannot save to {out}: it must be a new file in a folder that exists")
    if out and not out.parent.is_dir():
        raise refusal
    with claimed(out) if out else contextlib.nullcontext():
        if out and out.exists():
            raise refusal
        return _solved(game, rules, target, progress, out)


def _solved(
    game: str,
    rules: Rules,
    target: float,
    progress: Callable[[int, Exact], None] | None,
    out: Path | None,
) -> Exact:
    tree = tree_of(game, rules)
    solver, iterations = tree.pyspiel.CFRPlusSolver(tree.cached), 0
    while True:
        for _ in range(CHECK_EVERY):
            solver.evaluate_and_update_policy()
        iterations += CHECK_EVERY
        result = tree.measure(solver.tabular_average_policy())
        if progress is not None:
            progress(iterations, result)
        if result.exploitability <= target:
            if out is not None:
                tree.save(solver.tabular_average_policy(), out)
            return result


def exploit(game: str, agent: AgentSpec, rules: Rules = None) -> Exact:
    """How much an exact best response wins against the agent's strategy."""
    player = agents.load(agent, game, rules)  # first, since walking the tree is slow
    tree = tree_of(game, rules)
    return tree.measure(tree.policy_of(player.under(tree.rules)))
