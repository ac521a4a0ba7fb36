"""A run may start from the weights of a smaller network, or of one with fewer inputs."""

import numpy as np
import pytest
import torch
from support import ROOT
from support.networks import begun, midgame, network_in, policy

from paizhuo import agents, envs
from paizhuo.envs.core.inputs import Inputs
from paizhuo.train import Config, RunFolder, load_config, train

SMALL = {"width": 16, "blocks": 1, "option_width": 8, "option_blocks": 1}
LARGE = {"width": 48, "blocks": 3, "option_width": 16, "option_blocks": 2}
BRIEF = {"games": 32, "steps": 8, "threads": 1, "precision": "fp32", "averaging": 0.01}
BRIEF |= {"evaluation": {"opponents": []}}


def state_of(game, network, **settings):
    config = Config(game=game, network=network, **BRIEF, **settings)
    return begun(config)


@torch.no_grad()
def answers(state):
    batch, inputs = midgame(state.game.name, size=64, steps=14)
    network = state.algorithm.network
    decisions = network.encode(inputs)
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


@pytest.fixture(scope="module")
def small_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "small"
    train(Config(game="banzipao", network=SMALL, updates=1, **BRIEF), folder)
    return str(folder)


def test_the_copies_of_a_unit_learn_apart_and_added_layers_learn(small_run):
    state = state_of("banzipao", LARGE, start_from=small_run)
    model = state.algorithm.network.model
    assert torch.equal(*model.read_observation.weight[:2])
    state.update()
    for layer in (model.read_observation, model.read_features, model.trunk[0].inner):
        assert (layer.weight[0] - layer.weight[1]).abs().max() > 1e-4
    for layer in (model.trunk[2].outer, model.option_layers[1]):
        assert layer.weight.abs().max() > 1e-3


@pytest.mark.parametrize("change", [{"width": 24}, {"width": 8}, {"blocks": 0}])
def test_a_network_that_cannot_hold_the_old_one_is_refused(change, small_run):
    with pytest.raises(envs.InputError, match=f"set network.{next(iter(change))} = "):
        state_of("banzipao", SMALL | change, start_from=small_run)


def test_a_later_stage_may_grow_the_network(tmp_path):
    stages = {"small": {"updates": 1, "network": SMALL}, "large": {"updates": 1}}
    train(Config(game="banzipao", network=LARGE, stages=stages, **BRIEF), tmp_path)
    widths = [
        agents.load(str(run), "banzipao").network.interface.embedding
        for run in (tmp_path / "stages" / "small", tmp_path)
    ]
    assert widths == [16, 48]


def test_start_from_widens_old_weights_so_that_they_learn_to_tell_rules_apart():
    game, mix = envs.get_game("shengji"), 'rules=["club", "standard"]'
    config = load_config("shengji-standard", [mix, "start_from=best-0.3", "games=16", "steps=8"])
    state, real = begun(config), midgame("shengji", "standard")[1]
    told = [
        Inputs.of_arrays(game, real.observation, real.action_mask, rules=np.tile(vector, (16, 1)))
        for vector in map(game.rule_vector, ("standard", "club"))
    ]
    old = agents.load("best-0.3", "shengji", "standard").network
    new = state.algorithm.network
    assert torch.equal(policy(old, told[0]), policy(old, told[1]))
    assert all(torch.equal(policy(old, real), policy(new, each)) for each in told)
    critics = (state.algorithm.critic, old.heads.critic)
    assert torch.equal(*(critic.read_hidden.weight for critic in critics))
    state.update()
    assert not torch.equal(policy(new, told[0]), policy(new, told[1]))
    assert state.algorithm.critic.read_rules.weight.any()
    assert [state.algorithm.batch.rules_of(row)["live_bids"] for row in (0, 1)] == [True, False]


def test_start_from_gives_the_oldest_weights_todays_features_and_the_same_policy():
    run = ROOT / "tests" / "fixtures" / "0.1.0" / "gelin"
    config = RunFolder(run).saved_config([f"start_from='{run}'"])
    old, inputs = network_in(run, "gelin"), midgame("gelin", config.rules)[1]
    new = begun(config).algorithm.averaged
    assert new.interface.features > old.interface.features
    assert torch.allclose(policy(old, inputs), policy(new, inputs), atol=1e-5)


def test_a_model_that_grows_signals_begins_with_the_policy_that_it_had():
    changes = ("network.kind=signals", "start_from=best-0.3", "games=64")
    grown = begun(load_config("banzipao", changes)).agent()
    inputs = midgame("banzipao", size=64, steps=20)[1]
    before = agents.load("best-0.3", "banzipao").soft_policy(inputs)
    assert grown.network.reads_history
    assert grown.soft_policy(inputs) == pytest.approx(before, abs=1e-5)
