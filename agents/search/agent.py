"""A network, improved at play time by racing its whole moves in the worlds that it believes in."""

from collections.abc import Iterable

import numpy as np
from scipy.special import softmax

from ...envs import InputError, Rules, View, Worlds
from ...envs.core.inputs import Inputs
from ..agent import Agent
from ..core.checks import view_to_move, views_for
from ..core.randomness import fresh_key, generator
from ..neural.agent import NetworkAgent
from ..neural.torch_threads import torch_for_few
from .candidates import Actions
from .evaluation import MoveValue, move_values
from .race import Race, run

VERSION = 2
"""Raise it when the search's moves change, so that journals and runs notice."""
MIXED_MOVES = 4
"""Where play is mixed, so many of the likeliest moves share the chances."""
PLANS_KEPT = 4096

Plan = dict[Actions, float]
"""The chance of each whole move."""


def with_search(name: str, base: NetworkAgent, budget: int, seed: int | None) -> Agent:
    """The network with search. A solved table leaves nothing to search for, and stays as it is."""
    if base.network.tabular:
        base.name = name
        return base
    return SearchAgent(name, base, budget, seed)


class SearchAgent(Agent):
    """Makes the move that its `base` evaluates highest. A mixed policy is tilted by the values."""

    needs_views = True

    def __init__(self, name: str, base: NetworkAgent, budget: int, seed: int | None) -> None:
        super().__init__(name, base.game, seed)
        if (heads := base.network.heads) is None:
            raise InputError(
                f'{base.name} has no beliefs to search by: train with algorithm = "guide"'
            )
        self.base, self.budget, self.trained_rules = base, budget, base.trained_rules
        self._settings = heads.settings
        self._plans: dict[bytes, Plan] = {}
        """By all that the seat knew, so that a move of several actions is searched only once."""

    def under(self, rules: Rules) -> Agent:
        self.base.under(rules)
        return self

    def fingerprint(self) -> str:
        return f"{self.base.fingerprint()}@{self.budget} v{VERSION}"

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        return self.base.worlds(view, count, key)

    def play_out(self, worlds: Worlds) -> np.ndarray:
        """Its network plays, since a search within each world would take far too long."""
        return self.base.play_out(worlds)

    def evaluate(self, view: View, moves: Iterable[str] | None = None) -> list[MoveValue]:
        view = view_to_move(self.name, self.game, view).at_move_start()
        return move_values(self.base._race(view, moves), self.budget)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self.base.as_played(self.soft_policy(inputs))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        views, chances = views_for(self.name, inputs), inputs.action_mask.astype(float)
        free = np.flatnonzero(chances.sum(1) > 1).tolist()
        with torch_for_few():
            plans = self._plans_for(inputs, free)
        for row, plan in plans.items():
            picks, chances[row] = views[row].picks, 0
            for actions, chance in plan.items():
                if actions[: len(picks)] == picks:
                    chances[row, actions[len(picks)]] += chance
            if not chances[row].any():  # someone else began this move, and differently
                chances[row] = self.base.soft_policy(inputs.take(np.array([row])))[0]
        return chances / chances.sum(1, keepdims=True)

    def _plans_for(self, inputs: Inputs, rows: list[int]) -> dict[int, Plan]:
        views, plans, races = views_for(self.name, inputs), {}, {}
        for row in rows:
            start = views[row].at_move_start()
            if views[row].picks and (plan := self._plans.get(_all_known(start))):
                plans[row] = plan
            else:
                races[row] = self._race_for(start, generator(inputs, row, self.random))
        run([race for race in races.values() if len(race.moves) > 1], self.budget)
        if len(self._plans) > PLANS_KEPT:
            self._plans = {}
        for row, race in races.items():
            plans[row] = plan = self._plan_from(race)
            if max(map(len, plan)) > 1:
                self._plans[_all_known(race.view)] = plan
        return plans

    def _race_for(self, view: View, random: np.random.Generator) -> Race:
        race = self.base._race(view)
        if not self.base.mixed:
            return race
        moves = sorted(race.moves, key=lambda each: -each.probability)[:MIXED_MOVES]
        moves = [
            it for it in moves if it.probability >= self._settings.floor * moves[0].probability
        ]
        return Race(view, moves, race.draw, race.lookahead, fresh_key(random))

    def _plan_from(self, race: Race) -> Plan:
        if not self.base.mixed or len(race.moves) == 1:
            return {race.moves[race.leader].actions: 1.0}
        logs = np.log([each.probability for each in race.moves])
        chances = softmax(logs + race.gains().expected / self._settings.temperature)
        return {each.actions: chance for each, chance in zip(race.moves, chances, strict=True)}


def _all_known(view: View) -> bytes:
    return b"".join(map(bytes, (view.observation, view.rule_inputs, view.history)))
