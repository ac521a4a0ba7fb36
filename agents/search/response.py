"""An agent made to beat one other: it reads that agent's habits, and plays its choices out."""

import numpy as np

from ...envs import View, Worlds
from ...envs.core.inputs import Inputs
from ..agent import Agent, PureAgent
from ..core.checks import views_for
from ..core.composite import BySeat
from ..core.randomness import fresh_key, generator
from .particle_filter import worlds_by_likelihood
from .playouts import best_action

WORLDS = 128
"""How many it plays out. It infers with twice as many."""
CANDIDATES = 16
FLOOR = 0.01
"""Where play is not mixed, an action with under this share of the likeliest one's is not tried."""


class ReadingResponse(PureAgent):
    """It improves on its `own` policy, on the assumption that the other side plays as `target`."""

    needs_views = True

    def __init__(self, own: Agent, target: Agent, seed: int | None = None) -> None:
        super().__init__(f"a response to {target.name}", own.game, seed)
        self._own, self._target = own, target
        self.parallel_by_default = own.parallel_by_default and target.parallel_by_default

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions, priors = self._own.sample(inputs), self._own.soft_policy(inputs)
        for index, view in enumerate(views_for(self.name, inputs)):
            usual = int(actions[index])
            if len(rivals := np.setdiff1d(self._candidates(view, priors[index]), usual)):
                random = generator(inputs, index, self.random)
                actions[index] = self._best(view, usual, rivals, random)
        return actions

    def _candidates(self, view: View, prior: np.ndarray) -> np.ndarray:
        legal = np.flatnonzero(view.action_mask)
        if np.isin(prior[legal], (0, 1)).all():  # a policy that does not say what comes second
            return legal
        likeliest = legal[np.argsort(-prior[legal], kind="stable")[:CANDIDATES]]
        floor = 0 if self.game.mixed_strategy else FLOOR
        return likeliest[prior[likeliest] >= floor * prior.max()]

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        """Those in which the two sides' policies would most likely have moved as they did."""
        return worlds_by_likelihood(view, self._seated(view).seated, count, key, draws=2)

    def _seated(self, view: View) -> BySeat:
        team = next(seats for seats in self.game.lineups if view.seat in seats)
        seats = range(self.game.seats)
        return BySeat([self._own if seat in team else self._target for seat in seats])

    def _best(self, view: View, usual: int, rivals: np.ndarray, random: np.random.Generator) -> int:
        worlds = self.worlds(view, WORLDS, fresh_key(random))
        # A mixed policy's own draw is no likelier to be right than its rivals are.
        margin = 0 if self.game.mixed_strategy else 1
        return best_action(self._seated(view), worlds, view.seat, usual, rivals, random, margin)
