"""Retracing a deal, and inferring its hidden cards from how the seats played."""

import itertools

import numpy as np
import pytest
from support import every_variant, random_walk

from paizhuo import agents, envs
from paizhuo.agents.search import particle_filter
from paizhuo.agents.search.particle_filter import likely_worlds
from paizhuo.envs.core.inputs import Inputs


@every_variant
def test_a_retraced_world_looks_to_the_seat_as_the_deal_does(game, rules):
    anyone, differed = agents.load("random", game), 0
    for seed in range(3):
        for table in itertools.islice(
            random_walk(envs.Table(game, seed, rules=rules), seed), 0, None, 7
        ):
            if table.over:
                continue
            view, policies = table.view(), [anyone] * table.game.seats
            retrace = particle_filter.Retrace(view, 24, seed)
            worlds, belief = particle_filter._filtered(
                retrace, view, policies, np.random.default_rng(0)
            )
            seen = Inputs.of_worlds(worlds)
            assert (seen.observation == view.observation).all()
            assert (seen.action_mask == view.action_mask).all()
            assert (seen.history == view.history).all() and belief.sum() == pytest.approx(1)
            differed += len(np.unique(worlds.hidden(), axis=0)) > 1
    assert differed


def test_the_beliefs_are_those_of_bayes_rule():
    """In the small game the opponent's two hidden cards can be listed, with their chances."""
    rules, count = "mini,betting=true", 4000
    best, table = agents.load("best", "gelin", rules), envs.Table("gelin", 3, rules=rules)
    expected = {}
    for _ in range(2):
        inputs = Inputs.of_table(table)
        chances = particle_filter._chances(best, inputs)[0] * table.action_mask
        expected[len(expected)] = np.sort(chances[chances > 0])
        table.step(int(chances.argmax()))
    worlds, belief = likely_worlds(table.view(), [best, best], count, np.random.default_rng(0))
    hidden = table.game.hidden.split(worlds.hidden())["hidden"]
    first = np.sort(belief @ hidden[:, 0])[-len(expected[0]) :]
    assert first == pytest.approx(expected[0], abs=0.03)
    assert abs(expected[0][0] - expected[0][-1]) > 0.1
