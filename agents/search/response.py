"""An agent made to beat one other: it reads that agent's habits, and plays its choices out."""

import numpy as np

from ...envs import View, Worlds
from ...envs.core.inputs import Inputs
from ..agent import Agent, PureAgent
from ..core.checks import views_for
from ..core.composite import BySeat
from ..core.randomness import fresh_key, generator
from .particle_filter import SLIP, worlds_by_likelihood
from .playouts import best_action

WORLDS = 128
"""How many it plays out by default. It infers with twice as many."""
CANDIDATES = 16
FLOOR = 0.01
"""Where play is not mixed, an action with under this share of the likeliest one's is not tried."""


class ReadingResponse(PureAgent):
    """It improves on its `own` policy, on the assumption that the other side plays as `target`.

    It tries the actions that `own` or its `adviser` finds likeliest, in `budget` worlds. It takes
    the other side to move at random in a share `slip` of its decisions.
    """

    needs_views = True

    def __init__(
        self,
        own: Agent,
        target: Agent,
        seed: int = 0,
        adviser: Agent | None = None,
        budget: int = WORLDS,
        slip: float = SLIP,
    ) -> None:
        super().__init__(f"a response to {target.name}", own.game, seed)
        self.own, self._target, self._adviser = own, target, adviser
        self._budget, self._slip = budget, slip
        self._key = fresh_key(self.random)
        """The same at each move, so that a memoised target is asked about the same past."""

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions, priors = self.own.sample(inputs), self.own.soft_policy(inputs)
        if self._adviser is not None:
            priors = (priors + self._adviser.soft_policy(inputs)) / 2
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
        return worlds_by_likelihood(view, self.seated(view).seated, count, key, 2, self._slip)

    def seated(self, view: View) -> BySeat:
        """Its own policy on the view's side, and the target on the other."""
        team = next(seats for seats in self.game.lineups if view.seat in seats)
        seats = range(self.game.seats)
        return BySeat([self.own if seat in team else self._target for seat in seats])

    def _best(self, view: View, usual: int, rivals: np.ndarray, random: np.random.Generator) -> int:
        worlds = self.worlds(view, self._budget, self._key)
        # A mixed policy's own draw is no likelier to be right than its rivals are.
        margin = 0 if self.game.mixed_strategy else 1
        return best_action(self.seated(view), worlds, view.seat, usual, rivals, random, margin)
