"""A user's own algorithm, the settings that an algorithm takes, and what PPO's settings do."""

import numpy as np
import pytest
import torch
from support import user_code
from support.run_folders import assert_same_run, logged, saved, tiny

from paizhuo import arena, envs
from paizhuo.agents import Inputs
from paizhuo.agents.neural.features import describer
from paizhuo.train import Config, RunFolder, algorithms, load_config, train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

CPU = Ranks(torch.device("cpu"))
QUIET = "evaluation.opponents=[]"


@pytest.mark.parametrize(
    ("name", "table"),
    [("test-reinforce", "test-reinforce"), ("support.user_code:Reinforce", "reinforce")],
)
def test_a_users_algorithm_takes_its_settings_and_resumes_exactly(name, table, tmp_path):
    def config(*changes):
        return tiny("gelin", f"algorithm={name}", QUIET, *changes)

    assert config().functions() == [name] * (":" in name)
    train(config("updates=3", f"{table}.scale=2.0"), tmp_path / "whole")
    train(config("updates=1", f"{table}.scale=2.0"), tmp_path / "parts")
    train(RunFolder(tmp_path / "parts").saved_config(["updates=3"]), tmp_path / "parts", True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    loss = train(config("updates=1"), tmp_path / "unscaled").figures["learn/loss"]
    assert float(logged(tmp_path / "whole")[0]["learn/loss"]) == pytest.approx(2 * loss, rel=1e-3)
    assert arena.compare("gelin", tmp_path / "whole", "random", 4).deals == 4
    with pytest.raises(envs.InputError, match=f"unknown config key '{table}.scael'"):
        train(config(f"{table}.scael=2.0"), tmp_path / "misspelt")
    assert not (tmp_path / "misspelt").exists()


@pytest.mark.parametrize(
    ("done", "message"),
    [(None, "must return"), (algorithms.UpdateStatistics(1, [{"kl": 0}]), "to log kl, name it")],
)
def test_an_update_that_reports_wrongly_is_refused(done, message, tmp_path):
    members = {"update": lambda *_: done}
    algorithms.register("test-faulty", type("Faulty", (user_code.Reinforce,), members))
    with pytest.raises(envs.InputError, match=message):
        train(tiny("gelin", "algorithm=test-faulty", QUIET), tmp_path)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("banzipao", ["dmc.epsilon.start=0.1"], "dmc settings are for algorithm = 'dmc'"),
        ("banzipao", ["search.depth=3"], "search settings are for algorithm = 'guide'"),
        ("banzipao", ["algorithm=dmc", "ppo.clip=0.1"], "'dmc' would ignore them"),
        ("banzipao", ["algorithm=a:B", "ppo.clip=0.1"], "'a:B' would ignore them"),
        ("banzipao", ["algorithm=guide", "start_from=best", "ppo.clip=0.1"], "ppo.clip"),
        ("banzipao-sb3", ["ppo.clip=0.1"], "'sb3' would ignore them"),
        ("banzipao-sb3", ["network.kind=summary"], 'needs network.kind = "plain"'),
        ("banzipao-sb3", ["network.option_width=16"], "takes no network.option_width"),
        ("banzipao-sb3", ["optimiser=soap"], "adam"),
        ("banzipao-sb3", ["opponent=random"], "takes no opponent"),
        ("shengji-sb3", ['rules=["house", "standard"]'], "takes no mix"),
        ("banzipao", ["ppo.magnet_updates=5"], "magnet_updates would have no effect"),
        ("banzipao", ["network.cutoff=0.1"], "cutoff would have no effect"),
        ("gelin-mini", ["ppo.critic_width=64"], "table model brings its own critic"),
        ("shengji", ["rules=[]"], "a mix has from 1"),
        ("shengji", ['rules=["house", "club"]', "games=1"], "a mix has from 1 to games = 1"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(name, settings, message):
    with pytest.raises(envs.InputError, match=message):
        load_config(name, settings)


def test_a_file_with_unused_settings_is_refused_unless_an_override_left_them_unused(tmp_path):
    for text, reason in [
        ("dmc.epsilon.start = 0.5", "dmc settings are for algorithm = 'dmc'"),
        ("checkpoint_seconds = 9\n[ppo]\n[dmc]\n[sb3]", "would ignore them"),
        ('network = { kind = "plain", option_width = 8 }', "takes no network.option_width"),
        ('ppo.clip = 0.1\nstages.a = { algorithm = "dmc", updates = 1 }', "no stage uses it"),
        ("ppo.clipp = 0.1", "did you mean 'ppo.clip'"),
        ('algorithm = "dmc"\nppo.clip = 0.1', "would ignore them"),
    ]:
        (file := tmp_path / "mine.toml").write_text(f'game = "gelin"\n{text}')
        with pytest.raises(envs.InputError, match=reason):
            load_config(file)
    assert load_config(file, ["algorithm=ppo"]).ppo.clip == 0.1
    assert "ppo" not in load_config("banzipao", ["algorithm=dmc"]).model_dump()
    assert load_config("banzipao", ["algorithm=guide", "start_from=best"]).ppo.gae_lambda == 0.95
    assert load_config("shengji-sb3", ["algorithm=ppo", "network.kind=plain"]).network.width == 256
    assert load_config("gelin-sequence", ["network.kind=plain"]).network.settings == {}
    assert Config(game="gelin", ppo={"entropy": {"end": 0.02}}).ppo.entropy.start == 0.05


def test_maskable_ppo_starts_from_earlier_weights(tmp_path):
    train(tiny("gelin-sb3", "updates=1", QUIET), tmp_path)
    first = RunState(tiny("gelin-sb3", "seed=1", f"start_from='{tmp_path}'"), CPU).algorithm
    assert torch.equal(first.model.policy.action_net.weight, saved(tmp_path)["head.weight"])


def test_each_rule_of_a_mix_meets_each_lineup_of_an_opponent():
    config = tiny("gelin", 'rules=["house", "mini"]', "opponent=random")
    play = RunState(config, CPU).algorithm.play
    play.prepare(np.random.default_rng(0))
    seats = play.position().seat
    assert len({(play.batch.rules_of(row)["mini"], seats[row]) for row in range(4)}) == 4


def ppo_after(updates, **settings):
    """Banzipao from the same first weights, which have no features."""
    rate = {"start": 0.01, "end": 0.01}
    small = {"network": {"kind": "plain", "width": 16}, "games": 64, "steps": 8}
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


def test_thinning_learns_from_fewer_decisions_with_the_same_expected_loss(monkeypatch):
    (whole, loss), (thinned, estimate) = (first_examples(monkeypatch, keep=k) for k in (1.0, 0.2))
    assert len(thinned.choices) == pytest.approx(0.2 * len(whole.choices), rel=0.15)
    assert np.abs(thinned.advantage).mean() > 1.5 * np.abs(whole.advantage).mean()
    assert estimate == pytest.approx(loss, rel=0.1)
