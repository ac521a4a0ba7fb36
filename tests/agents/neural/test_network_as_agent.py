"""How a network plays, and the features that it is given."""

import numpy as np
import pytest
import torch
from support import every_variant

from paizhuo import envs
from paizhuo.agents.models import Plain
from paizhuo.agents.neural.agent import NetworkAgent
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.agents.neural.features import describer
from paizhuo.agents.neural.network import new_network
from paizhuo.agents.neural.settings import NetworkSettings


@pytest.mark.parametrize(("cutoff", "kept"), [(0.0, 3), (0.02, 2)])
def test_a_mixed_network_samples_its_policy_above_the_cutoff(cutoff, kept):
    table = envs.Table("gelin", 0)
    network = new_network(Plain, table.game, NetworkSettings(cutoff=cutoff), [table.rules])
    legal, weights = np.flatnonzero(table.action_mask), np.array([3, 1, 0.05, 1e-9, 1e-9, 1e-9])
    with torch.no_grad():
        network.model.head.weight.zero_()
        network.model.head.bias[legal] = torch.tensor(weights).log().float()
    agent, seen = NetworkAgent("it", network, {}, True, 0), table.observe(table.seat)
    expected = np.zeros(table.game.actions)
    expected[legal[:kept]] = weights[:kept] / weights[:kept].sum()
    assert agent.probabilities(seen, table.action_mask) == pytest.approx(expected, abs=1e-6)
    actions = agent.act(np.tile(seen, (8000, 1)), np.tile(table.action_mask, (8000, 1)))
    assert set(actions) == set(legal[:kept])
    assert (actions == legal[0]).mean() == pytest.approx(expected[legal[0]], abs=0.02)


@every_variant
def test_features_vary_and_never_wrap_around(game, rules):
    batch = envs.Batch(game, 64, 0, rules)
    step, describe = batch.reset(), describer(batch.game)
    layout, found = describe.layout, []
    for _ in range(200):
        found.append(describe.features(Decisions.bare(step.observation, step.action_mask)))
        step = batch.step(batch.sample())
    features = np.concatenate(found)
    assert (features >= layout.low).all()
    varies = features.min(axis=0) < features.max(axis=0)
    by_field = layout.split(varies.astype(np.int8))
    assert np.mean([each.any() for each in by_field.values()]) > 0.7
    # The mini deck has no high numbers or corner sums, so most of their flags are never set.
    assert varies.mean() > 0.7 or batch.table(0).rules.get("mini")
