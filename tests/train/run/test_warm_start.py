"""`start_from` brings all that the earlier run learned, and the settings that describe it."""

import shutil
import warnings

import numpy as np
import pytest
import safetensors.torch
import torch

from paizhuo import agents, envs
from paizhuo.agents.weights.run_folder import metadata_of
from paizhuo.train import Config, RunFolder, load_config, response_config, train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState
from paizhuo.train.run.warm_start import completed

pytestmark = pytest.mark.filterwarnings("error:.*critic")

BRIEF = {
    "games": 16,
    "steps": 4,
    "threads": 1,
    "precision": "fp32",
    "evaluation": {"opponents": []},
}
NETWORK = {"kind": "plain", "width": 16, "cutoff": 0.25}
CRITIC = {"critic_width": 16, "critic_blocks": 1, "critic_reads_policy": False}


def config(game="gelin", **settings):
    return Config(game=game, **BRIEF | settings)


def begun(config):
    return RunState(config, Ranks(torch.device("cpu"))).algorithm


def assert_holds(module, file, prefix):
    stored, own = safetensors.torch.load_file(file), module.state_dict()
    assert own and all(torch.equal(own[name], stored[prefix + name]) for name in own)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, ppo = RunFolder(tmp_path_factory.mktemp("run")), CRITIC | {"action_critic_width": 8}
    stages = {"first": {"updates": 1, "network": NETWORK, "ppo": ppo}, "second": {"updates": 1}}
    train(config(rules="mini", network={"kind": "plain"}, stages=stages), folder.path)
    return folder


def test_a_stage_has_the_sizes_of_the_one_before(run):
    second = run.stage("second").saved_config()
    assert (second.network.width, second.ppo.critic_width, second.ppo.action_critic_width) == (
        16,
        16,
        8,
    )
    assert run.saved_config().stage_configs()[1].given()["ppo"].keys().isdisjoint(CRITIC)


@pytest.mark.parametrize(
    "settings",
    [{}, {"algorithm": "guide"}, {"algorithm": "imitate", "imitate": {"teacher": "random"}}],
)
def test_each_algorithm_takes_a_staged_runs_rules_network_and_critic(run, settings):
    algorithm = begun(config(start_from=str(run.path), **settings))
    assert algorithm.config.rules == run.saved_config().rules
    assert algorithm.config.network.cutoff == 0.25
    assert_holds(algorithm.network.model, run.weights, "")
    assert_holds(algorithm.critic, run.checkpoint, "training.trained.1.")
    if not settings:
        assert_holds(algorithm.trained[2], run.checkpoint, "training.trained.2.")


def test_what_is_given_counts_even_if_it_is_the_default_or_is_set_later(run):
    given = config(rules="house", ppo={"action_critic_width": 0})
    given.start_from, given.ppo.critic_width = str(run.path), 128
    given.network = given.network.model_copy(update={"kind": "plain"})
    done = completed(given)
    assert done.rules == config().rules and done.network.width == 16
    assert (done.ppo.critic_width, done.ppo.critic_blocks, done.ppo.action_critic_width) == (
        128,
        1,
        0,
    )
    with pytest.raises(envs.InputError, match=r"set network\.kind = 'plain'"):
        completed(config(start_from=str(run.path), network={"kind": "options"}))


def test_the_stored_config_repeats_the_run_and_resumes_without_its_source(run, tmp_path):
    source = shutil.copytree(run.path, tmp_path / "source")
    first, again = RunFolder(tmp_path / "first"), RunFolder(tmp_path / "again")
    train(config(start_from=str(source), updates=1), first.path)
    assert first.settings()["ppo"].items() >= CRITIC.items()
    train(load_config(first.config), again.path)
    assert_holds(agents.load(again.path, "gelin").network.model, first.weights, "")
    shutil.rmtree(source)
    assert train(config(start_from=str(source), updates=2), first.path, resume=True).updates == 2


def test_stages_that_cannot_follow_their_source_are_refused_before_any_is_trained(run, tmp_path):
    stages = {"a": {"updates": 1}, "b": {"updates": 1, "network": {"width": 8}}}
    with pytest.raises(envs.InputError, match="stage b may only"):
        train(config(start_from=str(run.path), stages=stages), tmp_path / "new")
    assert not (tmp_path / "new").exists()
    stages["b"].pop("network")
    train(config(start_from=str(run.path), stages=stages), tmp_path / "new")
    assert RunFolder(tmp_path / "new").stage("b").saved_config().rules == run.saved_config().rules


@pytest.mark.parametrize("game", list(envs.GAMES))
def test_a_response_and_a_shipped_config_have_bests_network_and_critic(game):
    best = agents.load("best", game).network
    for each in (response_config(game, "random"), load_config(game, ["start_from=best"])):
        each.games, each.threads = 8, 1
        algorithm = begun(each)
        for ours, theirs in (
            (algorithm.network.model, best.model),
            (algorithm.critic, best.heads.critic),
        ):
            torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_guide_goes_on_with_the_beliefs_and_the_settings_of_search():
    heads = agents.load("best", "gelin").network.heads
    new = begun(config(algorithm="guide", start_from="best", search={"depth": 3})).heads
    assert new.settings == heads.settings.model_copy(update={"depth": 3})
    torch.testing.assert_close(new.state_dict(), heads.state_dict())


def test_a_guide_does_not_sample_a_policy_of_values_and_says_that_it_found_no_critic(tmp_path):
    train(config(algorithm="dmc", network={"width": 16}, updates=1), tmp_path)
    with pytest.warns(UserWarning, match="holds no critic"):
        assert not begun(config(algorithm="guide", start_from=str(tmp_path))).mixed


def test_a_student_learns_the_moves_of_a_teacher_whose_logits_are_values(tmp_path):
    train(config("banzipao", algorithm="dmc", network={"width": 16}, updates=1), tmp_path)
    student = begun(config("banzipao", algorithm="imitate", imitate={"teacher": str(tmp_path)}))
    examples, _ = student.collect(student.play, np.random.default_rng(0))
    assert set(examples.targets) == {0, 1}


def test_a_smaller_critic_keeps_trained_units_and_says_that_it_lost_others(run):
    with pytest.warns(UserWarning, match="has critic_width = 16, critic_blocks = 1, so"):
        small = begun(config(start_from=str(run.path), ppo={"critic_width": 8, "critic_blocks": 0}))
    stored = safetensors.torch.load_file(run.checkpoint)["training.trained.1.read_hidden.weight"]
    assert torch.equal(small.critic.read_hidden.weight, stored[::2])


def test_maskable_ppo_goes_on_with_its_value_network(tmp_path):
    train(config(algorithm="sb3", network={"width": 16}, updates=1), tmp_path)
    with warnings.catch_warnings(action="error", category=UserWarning):
        algorithm = begun(config(algorithm="sb3", start_from=str(tmp_path), seed=1))
    values = algorithm.trained.value_net
    assert_holds(values, RunFolder(tmp_path).checkpoint, "training.trained.value_net.")


def test_the_model_that_a_file_names_is_not_imported_without_permission(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "their_model.py").write_text("open('imported', 'w').close()")
    label = metadata_of(run.weights) | {"network": '{"kind": "their_model:Net"}'}
    safetensors.torch.save_file(safetensors.torch.load_file(run.weights), "theirs", label)
    with pytest.raises(envs.InputError, match="--allow-code"):
        train(config(start_from="theirs"), "new")
    assert not (tmp_path / "imported").exists()
