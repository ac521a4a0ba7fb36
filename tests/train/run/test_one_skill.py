"""A run with `phases` and `others` loads as the pair, and one with a `partner` plays beside it."""

import json
import pickle
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
from support.run_folders import assert_resumes_exactly, logged, tiny

from paizhuo import agents, arena, envs
from paizhuo.agents import shipped
from paizhuo.agents.weights.run_folder import metadata_of
from paizhuo.train import Config, train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

STABS, HIDING = 'phases=["assassinate", "boost"]', 'phases=["hide"]'


def first_legal(observation, mask):
    return mask.argmax(1)


def trained(folder, *settings):
    train(tiny("gelin", "updates=1", *settings), folder)
    return folder


def odds_by_phase(agent):
    """Its probabilities in some random positions, for each of the game's phases."""
    batch, steps = envs.Batch("gelin", 8, 0), []
    batch.reset()
    for _ in range(30):
        step = batch.look()
        odds = agent.probabilities(step.observation, step.action_mask, batch.history())
        steps.append((batch.game.observation.records(step.observation)["phase"].argmax(1), odds))
        batch.step(batch.sample())
    phases, odds = map(np.concatenate, zip(*steps, strict=True))
    assert set(phases) == {0, 1, 2, 3}
    return {name: odds[phases == index] for index, name in enumerate(batch.game.phases)}


def phases_alike(*specs):
    ours, theirs = (odds_by_phase(agents.load(each, "gelin")) for each in specs)
    return {name for name in ours if np.allclose(ours[name], theirs[name])}


@pytest.fixture(scope="module")
def stabs(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("stabs") / "run", STABS, "others=heuristic")


def test_each_file_of_the_run_loads_as_the_pair(stabs):
    for file in [stabs, *stabs.glob("**/*.safetensors")]:
        assert phases_alike(file, "heuristic") == {"hide", "bet"}
    agent, table = agents.load(stabs, "gelin", seed=0), envs.Table("gelin", 0)
    assert phases_alike(pickle.loads(pickle.dumps(agent)), stabs) == set(table.game.phases)
    assert agent.move(table.view()) == agents.load("heuristic", "gelin").move(table)
    while not table.over:
        table.play(agent.move(table))
    with pytest.raises(envs.InputError, match="for all phases"):
        agents.load(f"search={stabs}", "gelin")


def test_stored_others_go_with_the_run_so_that_skills_add_up(stabs, tmp_path):
    shutil.copytree(stabs, copy := tmp_path / "stabs")
    run = trained(tmp_path / "hiding", HIDING, f"others={copy}", "seed=1")
    shutil.rmtree(copy)
    moved = (run / "weights.safetensors").rename(tmp_path / "moved.safetensors")
    assert phases_alike(moved, stabs) == {"assassinate", "boost", "bet"}
    with pytest.warns(UserWarning, match="no critic"):
        trained(tmp_path / "whole", f"start_from={moved}")
    assert not phases_alike(tmp_path / "whole", "heuristic")


def test_others_stay_the_best_of_the_runs_release(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(shipped, "RELEASES", shipped.RELEASES[:1])
        run = trained(tmp_path, STABS, "others=best")
    assert phases_alike(run, "best-0.3") == {"hide", "bet"}


def test_a_file_alone_runs_no_code(tmp_path):
    run = trained(tmp_path, STABS, f"others={__name__}:first_legal")
    with pytest.raises(envs.InputError, match="allow-code"):
        agents.load(run, "gelin")
    assert phases_alike(agents.load(run, "gelin", allow_code=True), first_legal) == {"hide", "bet"}


@pytest.mark.parametrize("change", [{"phases": ["bury"]}, {"others": None}, {"others": {"a": "b"}}])
def test_a_damaged_pair_is_refused(stabs, tmp_path, change):
    file = stabs / "weights.safetensors"
    metadata = metadata_of(file) | {key: json.dumps(each) for key, each in change.items()}
    safetensors.torch.save_file(safetensors.torch.load_file(file), tmp_path / "bad", metadata)
    with pytest.raises(envs.InputError, match=r"damaged|no valid label"):
        agents.load(tmp_path / "bad", "gelin")


def test_others_that_the_run_could_not_keep_are_refused_before_it_trains(tmp_path):
    weights = shipped.weights_of("best", envs.get_game("shengji"), None)
    with pytest.raises(envs.InputError, match="could not keep"):
        train(tiny("shengji", 'phases=["bid"]', f"others=heuristic+{weights}"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_others_may_be_a_team_whose_code_still_needs_permission(tmp_path):
    settings = ["shengji", 'phases=["bid"]', "updates=1", "games=4", "steps=1"]
    train(tiny(*settings, "others=heuristic+random"), tmp_path / "ours")
    assert agents.load(tmp_path / "ours", "shengji").host.name == "heuristic+random"
    train(tiny(*settings, f"others=heuristic+{__name__}:first_legal"), tmp_path / "own")
    with pytest.raises(envs.InputError, match="allow-code"):
        agents.load(tmp_path / "own", "shengji")


def test_a_pair_that_gives_values_teaches_its_moves(tmp_path):
    train(tiny("banzipao-dmc", 'phases=["play"]', "others=heuristic", "updates=1"), tmp_path)
    imitate = {"teacher": str(tmp_path)}
    config = Config(game="banzipao", algorithm="imitate", imitate=imitate, games=4, threads=1)
    student = RunState(config, Ranks(torch.device("cpu"))).algorithm
    taught, _ = student.collect(student.play, np.random.default_rng(0))
    assert student.settings.soft and set(taught.targets) == {0, 1}


@pytest.mark.parametrize(
    "settings",
    [
        ["gelin-dmc", STABS, "others=random", "repeats=2", "snapshots.share=0.5"],
        ["gelin-dmc", "algorithm=support.user_code:Reinforce", HIDING, "others=random"],
        pytest.param(
            ["shengji", 'phases=["bid"]', "others=heuristic", "partner=random", "opponent=random"],
            marks=pytest.mark.slow,
        ),
        pytest.param(
            ["gelin", STABS, "others=random", "repeats=2", "processes=2", "threads=2"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_keys_work_together_and_resume_exactly(settings, tmp_path):
    assert_resumes_exactly([*settings, "games=8"], tmp_path)


def test_a_run_is_measured_beside_its_partner(tmp_path):
    measured = ['evaluation.opponents=["heuristic"]', "evaluation.deals=20"]
    train(tiny("shengji", "partner=heuristic", "updates=1", *measured), tmp_path)
    team = agents.Team(tmp_path, "heuristic")
    result = arena.compare("shengji", team, "heuristic", 20, stream="tuning", both_ways=False)
    assert float(logged(tmp_path)[-1]["vs_heuristic/mean"]) == pytest.approx(result.mean)
