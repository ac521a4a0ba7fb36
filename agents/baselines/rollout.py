"""Determinised Monte Carlo: try each action in imagined deals, and let the heuristic play them out.

Published figures depend on this agent. Do not change how it plays; give a better one a new name.
"""

from collections.abc import Iterable

import numpy as np

from ...envs import Game, View
from ...envs.core.inputs import Inputs
from ..agent import PureAgent
from ..core.checks import views_for
from ..core.randomness import fresh_key, generator
from ..search.evaluation import MoveValue
from ..search.playouts import best_action
from .heuristic import HeuristicAgent


class RolloutAgent(PureAgent):
    """Takes the heuristic's action, unless another does clearly better in `budget` worlds."""

    needs_views = True

    def __init__(self, name: str, game: Game, budget: int, seed: int | None) -> None:
        super().__init__(name, game, seed)
        self.budget, self._heuristic = budget, HeuristicAgent(game)

    def evaluate(self, view: View, moves: Iterable[str] | None = None) -> list[MoveValue]:
        return self._heuristic.evaluate(view, moves)

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions = self._heuristic.sample(inputs)
        for index, view in enumerate(views_for(self.name, inputs)):
            usual = int(actions[index])
            if len(rivals := np.setdiff1d(np.flatnonzero(view.action_mask), usual)):
                random = generator(inputs, index, self.random)
                worlds = view.worlds(self.budget, fresh_key(random))
                actions[index] = best_action(
                    self._heuristic, worlds, view.seat, usual, rivals, random
                )
        return actions
