"""`best` and `search`: at each table, the shipped weights that are nearest to its rules."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...envs import Game, Rules, View, Worlds
from ...envs.core.inputs import Inputs
from .. import shipped
from ..agent import Agent
from ..core.composite import CompositeAgent
from ..core.trained_rules import rule_sets, rules_in
from ..knowledge import knowledge_of
from ..neural.agent import NetworkAgent
from ..neural.network import Network
from ..search.agent import with_search
from ..search.solver_agent import SolverAgent
from ..weights.files import load_networks
from .search_aids import search_aids


class BestAgent(CompositeAgent):
    """Hands each decision to the weights of `release` that are nearest to the decision's rules.

    With a `budget` it searches. The `expected` rules fill in what a bare observation does not show.
    """

    def __init__(
        self,
        name: str,
        release: str,
        game: Game,
        expected: Sequence[Mapping[str, Any]],
        seed: int | None,
        budget: int | None = None,
    ) -> None:
        self._by_file: dict[Path, Any] = {}
        self._by_rules: dict[tuple[Any, ...], Any] = {}
        super().__init__(name, game, seed)
        self.release, self.budget, self.needs_views = release, budget, budget is not None
        self._expected, self._assumed = expected, (expected or rule_sets(game, None))[0]
        self._nearest(self._assumed)

    @property
    def network(self) -> Network:
        """The one for the rules that it was loaded with."""
        agent = self._nearest(self._assumed)
        return getattr(agent, "base", agent).network

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        for agent in self._by_file.values():
            agent.random = self.random

    def under(self, rules: Rules) -> Agent:
        return self._nearest(rule_sets(self.game, rules)[0]).under(rules)

    def fingerprint(self) -> str:
        return self._nearest(self._assumed).fingerprint()

    def work_ahead(self, view: View, seconds: float) -> float:
        return self._nearest(view.rules).work_ahead(view, seconds)

    def play_out(self, worlds: Worlds) -> np.ndarray:
        if self.budget is None:
            return super().play_out(worlds)
        return self._nearest(self._assumed).play_out(worlds)

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        parts: dict[Agent, list[np.ndarray]] = {}
        for rules, indices in rules_in(inputs, self._expected):
            parts.setdefault(self._nearest(rules), []).append(indices)
        return [(agent, np.sort(np.concatenate(own))) for agent, own in parts.items()]

    def _nearest(self, rules: Mapping[str, Any]) -> Any:
        if (key := tuple(rules.values())) not in self._by_rules:
            self._by_rules[key] = self._loaded(shipped.weights_of(self.release, self.game, rules))
        return self._by_rules[key]

    def _loaded(self, file: Path) -> Agent:
        if file not in self._by_file:
            ((agent, _),) = load_networks(file, self.game, None, self.name)
            # That release used its table under other rules too, and its moves are frozen.
            agent.refuses_other_rules &= self.release != "best-0.3"
            if shipped.rules_of(self.game, file) is None:
                agent.trained_rules, agent.network.expected_rules = None, [*self._expected]
                agent.aids = search_aids(self.game)
            if self.budget is not None:
                agent = self._searching(agent, self.budget)
            agent.random = self.random
            self._by_file[file] = agent
        return self._by_file[file]

    def _searching(self, base: NetworkAgent, budget: int) -> Agent:
        solver, trained = knowledge_of(self.game).solver, rule_sets(self.game, base.trained_rules)
        if solver and self.release != "best-0.3" and all(map(solver.suits, trained)):
            return SolverAgent(self.name, base, solver, budget, None)
        return with_search(self.name, base, budget, None)
