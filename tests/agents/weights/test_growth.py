"""A run may start from the weights of a smaller network."""

import numpy as np
import pytest
import torch

from paizhuo import agents, envs
from paizhuo.envs.core.inputs import Inputs
from paizhuo.train import Config, train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

SMALL = {"width": 16, "blocks": 1, "option_width": 8, "option_blocks": 1}
LARGE = {"width": 48, "blocks": 3, "option_width": 16, "option_blocks": 2}
BRIEF = {"games": 32, "steps": 8, "threads": 1, "precision": "fp32", "averaging": 0.01}
BRIEF |= {"evaluation": {"opponents": []}}


def state_of(game, network, **settings):
    config = Config(game=game, network=network, **BRIEF, **settings)
    return RunState(config, Ranks(torch.device("cpu")))


@torch.no_grad()
def answers(state):
    batch = envs.Batch(state.game.name, 64, seed=5, skip_forced=True)
    step = batch.reset()
    for _ in range(14):
        step = batch.step(batch.sample())
    network = state.algorithm.network
    decisions = network.encode(Inputs.of_batch(batch, np.arange(batch.size), step))
    logits, embedding = network.legal_logits(decisions)
    return logits.numpy(), state.algorithm.critic(decisions, embedding, batch.hidden()).numpy()


@pytest.mark.parametrize(
    ("game", "kind", "own"),
    [
        ("shengji", "signals", None),
        ("banzipao", "options", None),
        ("gelin", "duels", "belief_width"),
    ],
)
def test_a_grown_network_and_its_critic_compute_what_they_did(game, kind, own, tmp_path):
    small = SMALL | {"kind": kind, "settings": {own: 8} if own else {}}
    large = LARGE | {"kind": kind, "settings": {own: 24} if own else {}}
    critic = {"critic_width": 16}
    train(Config(game=game, network=small, updates=3, ppo=critic, **BRIEF), tmp_path)
    before = answers(state_of(game, small, start_from=str(tmp_path), ppo=critic))
    critic = {"critic_width": 32, "critic_blocks": 2}
    after = answers(state_of(game, large, start_from=str(tmp_path), ppo=critic))
    for old, new in zip(before, after, strict=True):
        # A rare feature may round the other way.
        assert np.quantile(abs(new - old), 0.99) < old.std() / 200


def test_best_grows_from_its_half_precision_weights_and_its_critic_to_any_larger_width():
    before = answers(state_of("banzipao", {}, start_from="best"))
    larger = {"start_from": "best", "ppo": {"critic_width": 512}}
    logits, values = answers(state_of("banzipao", {"width": 512}, **larger))
    assert abs(logits - before[0]).max() < before[0].std() / 100
    # The copies are uneven, which shifts a block's norm a little.
    assert np.square(values - before[1]).mean() < before[1].var() / 50


def test_the_copies_of_a_unit_learn_apart_and_added_layers_learn(tmp_path):
    train(Config(game="banzipao", network=SMALL, updates=1, **BRIEF), tmp_path)
    state = state_of("banzipao", LARGE, start_from=str(tmp_path))
    model = state.algorithm.network.model
    assert torch.equal(*model.read_observation.weight[:2])
    state.update()
    for layer in (model.read_observation, model.read_features, model.trunk[0].inner):
        assert (layer.weight[0] - layer.weight[1]).abs().max() > 1e-4
    for layer in (model.trunk[2].outer, model.option_layers[1]):
        assert layer.weight.abs().max() > 1e-3


@pytest.mark.parametrize("change", [{"width": 24}, {"width": 8}, {"blocks": 0}])
def test_a_network_that_cannot_hold_the_old_one_is_refused(change, tmp_path):
    train(Config(game="banzipao", network=SMALL, updates=1, **BRIEF), tmp_path)
    with pytest.raises(envs.InputError, match=f"set network.{next(iter(change))} = "):
        state_of("banzipao", SMALL | change, start_from=str(tmp_path))


def test_a_later_stage_may_grow_the_network(tmp_path):
    stages = {"small": {"updates": 1, "network": SMALL}, "large": {"updates": 1}}
    train(Config(game="banzipao", network=LARGE, stages=stages, **BRIEF), tmp_path)
    widths = [
        agents.load(str(run), "banzipao").network.interface.embedding
        for run in (tmp_path / "stages" / "small", tmp_path)
    ]
    assert widths == [16, 48]
