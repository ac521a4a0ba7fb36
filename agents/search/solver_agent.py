"""`search` in a game that has a solver: a balanced mix for the deal at hand."""

from collections.abc import Iterable

import numpy as np

from ...envs import View
from ...envs.core.inputs import Inputs
from ..core.checks import view_to_move
from ..knowledge.declaration import Solver
from ..neural.agent import NetworkAgent
from .agent import SearchAgent
from .candidates import LEAST_CHANCE
from .evaluation import MoveValue


class SolverAgent(SearchAgent):
    """Plays what `budget` iterations of the solver find. Its `base` does all that they leave."""

    can_be_modelled = True

    def __init__(
        self, name: str, base: NetworkAgent, solver: Solver, budget: int, seed: int | None
    ) -> None:
        super().__init__(name, base, budget, seed)
        self._solver = solver

    def work_ahead(self, view: View, seconds: float) -> float:
        (seen,) = self.game.observation.records(view.observation[None])
        return self._solver.work_ahead(seen, self.budget, seconds)

    def evaluate(self, view: View, moves: Iterable[str] | None = None) -> list[MoveValue]:
        """By default it weighs the moves of its mix, beside the network's candidates."""
        if moves is None:
            view = view_to_move(self.name, self.game, view)
            actions = np.flatnonzero(self.policy(Inputs.of_views([view]))[0] >= LEAST_CHANCE)
            mixed = [str(view.table().step(action)) for action in actions]
            moves = [*dict.fromkeys([it.move for it in self.base._race(view).moves] + mixed)]
        return super().evaluate(view, moves)

    def policy(self, inputs: Inputs) -> np.ndarray:
        records = self.game.observation.records(inputs.observation)
        weights = self._solver.weigh(records, inputs.action_mask, self.budget).astype(float)
        if len(rest := np.flatnonzero(~weights.any(1))):
            weights[rest] = self.base.policy(inputs.take(rest))
        return weights / weights.sum(1, keepdims=True)

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        return self.policy(inputs)
