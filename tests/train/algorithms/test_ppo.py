"""What each of PPO's settings does."""

import numpy as np
import pytest
import torch
from support.run_folders import (
    tiny,
)

from paizhuo import envs
from paizhuo.agents import Inputs
from paizhuo.agents.neural.features import describer
from paizhuo.train import Config
from paizhuo.train.algorithms.critic import gae
from paizhuo.train.algorithms.subsampling import chances_to_keep, gradient_sizes
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

CPU = Ranks(torch.device("cpu"))


def ppo_after(updates, **settings):
    """Banzipao from the same first weights, which have no features."""
    rate = {"start": 0.01, "end": 0.01}
    small = {
        "network": {"kind": "plain", "width": 16},
        "games": 64,
        "steps": 8,
        "precision": "fp32",
    }
    ppo = {"critic_width": 8, "minibatches": 4} | settings
    state = RunState(Config(game="banzipao", learning_rate=rate, ppo=ppo, **small), CPU)
    for _ in range(updates):
        state.update()
    return state.algorithm


def sample_of(network, steps):
    """Decisions after that many random actions, and the log_probs of their legal actions."""
    batch = envs.Batch("banzipao", 256, 9, skip_forced=True)
    step = batch.reset()
    for _ in range(steps):
        step = batch.step(batch.sample())
    decisions = network.encode(Inputs.of_batch(batch, np.arange(256), step), {"features"})
    with torch.no_grad():
        log_probs = network(decisions).logits.log_softmax(1).numpy()
    return decisions, log_probs[np.arange(log_probs.shape[1]) < decisions.counts[:, None]]


def test_the_magnet_holds_the_policy_near_its_recent_self_and_follows_it():
    first = sample_of(ppo_after(0).network, 12)[1]
    held, free = ppo_after(6, magnet=200.0, magnet_updates=10**6), ppo_after(6)
    drift = [np.abs(sample_of(each.network, 12)[1] - first).mean() for each in (held, free)]
    assert drift[0] < drift[1] / 3
    quick = ppo_after(1, magnet=1.0, magnet_updates=4)
    start, now, magnet = (
        each.model.head.weight for each in (ppo_after(0).network, quick.network, quick.magnet)
    )
    assert torch.allclose(magnet, start + (now - start) / 4, atol=1e-6) and (now != start).any()


def test_explore_keeps_the_bad_moves_of_its_own_phase_in_play():
    def rarest(**explore):
        decisions, log_probs = sample_of(ppo_after(8, explore=explore).network, 0)
        return np.minimum.reduceat(log_probs, decisions.starts[:-1]).mean()

    game = envs.get_game("banzipao")
    seen = game.observation.split(sample_of(ppo_after(0).network, 0)[0].observation)
    own = game.phases[seen["phase"].sum(0).argmax()]
    assert own != "call"
    assert rarest(**{own: 50.0}) > -0.8, "half is -0.69"
    assert max(rarest(), rarest(call=5.0)) < -1.1


def test_avoid_charges_for_a_feature_even_where_the_model_reads_none():
    def passing(**avoid):
        decisions, log_probs = sample_of(ppo_after(8, avoid=avoid).network, 30)
        passes = describer(envs.get_game("banzipao")).layout.split(decisions.features)["passes"]
        return np.exp(log_probs[passes == 1]).mean()

    assert passing(passes=20.0) < passing() / 3
    assert RunState(tiny("shengji-standard", "network.kind=plain"), CPU).update()["learn/entropy"]


def first_examples(monkeypatch, **settings):
    """What the first update learns from, and the loss that it descends on."""
    algorithm, found = ppo_after(0, minibatches=1, **settings), []
    algorithm.config.steps, loss_of = 60, algorithm.loss
    monkeypatch.setattr(algorithm.optimiser, "step", lambda loss, _: found.append(loss.item()))
    monkeypatch.setattr(
        algorithm, "loss", lambda part, **more: found.append(part) or loss_of(part, **more)
    )
    algorithm.update(0, np.random.default_rng(0))
    return found


def test_gae_lambda_of_changes_the_advantages_of_its_own_phase_alone(monkeypatch):
    near, far, both = (
        first_examples(monkeypatch, **settings)[0]
        for settings in (
            {"gae_lambda": 0.0},
            {"gae_lambda": 1.0},
            {"gae_lambda": 0.0, "gae_lambda_of": {"solo": 1.0}},
        )
    )
    game = envs.get_game("banzipao")
    phases = game.observation.split(both.decisions.observation)["phase"]
    solo = phases[:, game.phases.index("solo")] == 1
    assert 0 < solo.mean() < 1 and (near.advantage != far.advantage)[solo].mean() > 0.5
    assert np.array_equal(both.advantage, np.where(solo, far.advantage, near.advantage))


def test_entropy_of_weighs_the_entropy_of_its_own_phase_alone(monkeypatch):
    (examples, light), (_, heavy) = (
        first_examples(monkeypatch, entropy_of={"solo": weight}) for weight in (1.0, 11.0)
    )
    game, log_probs, decisions = envs.get_game("banzipao"), examples.log_probs, examples.decisions
    solo = game.observation.split(decisions.observation)["phase"][:, game.phases.index("solo")]
    entropy = np.bincount(decisions.rows, -np.exp(log_probs) * log_probs)
    assert light - heavy == pytest.approx(10 * (examples.weight * entropy * solo).mean(), rel=0.01)
    assert 0 < solo.mean() < 0.5


def test_a_decision_whose_observation_marks_no_phase_has_the_usual_weight():
    algorithm = ppo_after(0)
    decisions = sample_of(algorithm.network, 0)[0]
    blank = decisions._replace(observation=np.zeros_like(decisions.observation))
    assert (algorithm._by_phase(blank, {"solo": 2.0}, 0.5) == 0.5).all()


def test_subsampling_learns_from_fewer_decisions_with_the_same_expected_loss(monkeypatch):
    (whole, loss), (sample, estimate) = (first_examples(monkeypatch, keep=k) for k in (1.0, 0.2))
    assert len(sample.choices) == pytest.approx(0.2 * len(whole.choices), rel=0.15)
    assert np.abs(sample.advantage).mean() > 1.5 * np.abs(whole.advantage).mean()
    assert estimate == pytest.approx(loss, rel=0.1)


@pytest.mark.parametrize("share", [0.1, 0.3, 1])
def test_subsampling_keeps_its_share_and_gives_every_decision_a_chance(share):
    random = np.random.default_rng(0)
    advantage = random.standard_t(3, 10_000) * (random.random(10_000) < 0.8)
    sizes = gradient_sizes(advantage, random.random(10_000))
    chances = chances_to_keep(sizes, share)
    assert chances.mean() == pytest.approx(share, rel=0.02)
    assert chances.min() > 0.02 * share and chances.max() <= 1
    assert (np.diff(chances[sizes.argsort()]) >= 0).all()


def test_advantages_reach_every_seat_and_stop_at_the_end_of_a_deal():
    rewards, values = (np.outer(each, [1, -1])[:, None] for each in ([0, 6, 0], [1, 2, 0, 8]))
    advantages = gae(rewards, np.array([[False], [True], [False]]), values, 0.5)
    assert advantages[:, 0].tolist() == [[1 + 0.5 * 4, -3], [4, -4], [8, -8]]
