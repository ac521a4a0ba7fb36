import numpy as np
import pytest
import torch
from support.run_folders import assert_same_run, logged, saved, tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from paizhuo import arena
from paizhuo.train import RunFolder, load_config, train
from paizhuo.train.algorithms.critic import gae
from paizhuo.train.config.load import shipped_configs
from paizhuo.train.run import folder as runs

WALKS_THE_TREE = [pytest.mark.slow, pytest.mark.xdist_group("exact")]
ONE_STAGE = [
    pytest.param(name, marks=WALKS_THE_TREE * name.endswith("network"))
    for name in sorted(shipped_configs())
    if "best" not in name
]


@pytest.mark.parametrize("name", ONE_STAGE)
def test_every_shipped_config_resumes_exactly_and_its_result_plays(name, tmp_path):
    changes = ["steps=12", "games=16", *["sb3.snapshot_updates=1"] * name.endswith("sb3")]
    train(tiny(name, *changes, "updates=4"), tmp_path / "whole")
    train(tiny(name, *changes, "updates=2"), tmp_path / "parts")
    halfway = saved(tmp_path / "parts")
    train(
        RunFolder(tmp_path / "parts").saved_config(["updates=4"]), tmp_path / "parts", resume=True
    )
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    changed = [
        key
        for key, each in saved(tmp_path / "parts").items()
        if not torch.equal(each, halfway.get(key, each))
    ]
    assert any(not key.startswith("training.") for key in changed)
    config = load_config(name)
    assert (
        arena.compare(config.game, tmp_path / "parts", "random", 4, rules=config.rules).deals == 4
    )


@pytest.mark.parametrize(
    ("name", "updates"),
    [("banzipao", 25), ("shengji", 25), ("gelin", 25), ("gelin-dmc", 12), ("gelin-sb3", 25)],
)
@pytest.mark.slow
def test_a_short_run_gains_on_the_heuristic_and_beats_random(name, updates, tmp_path):
    results = []
    for count in (1, updates):
        config = load_config(
            name, ["games=256", "steps=16", "evaluation.opponents=[]", f"updates={count}"]
        )
        train(config, tmp_path, resume=count > 1)
        results.append(arena.compare(config.game, tmp_path, "heuristic", 500, both_ways=False))
    assert results[1].low > results[0].high
    assert arena.compare(config.game, tmp_path, "random", 500, both_ways=False).low > 0


def test_the_logs_hold_the_games_statistics_and_the_evaluations(tiny_run):
    rows = logged(tiny_run)
    assert [(row["update"], row["decisions"]) for row in rows] == [("1", "128"), ("2", "256")]
    assert {"play/solo", "play/counter", "play/call_A", "play/call_2", "learn/entropy"} <= set(
        rows[0]
    )
    last = rows[-1]
    assert (
        float(last["vs_random/low"]) < float(last["vs_random/mean"]) < float(last["vs_random/high"])
    )
    (event,) = EventAccumulator(str(tiny_run / "tensorboard")).Reload().Scalars("vs_heuristic/mean")
    assert (event.step, event.value) == (256, pytest.approx(float(last["vs_heuristic/mean"])))
    config = RunFolder(tiny_run).saved_config()
    assert config.rules == {"two_bombs": False} and config.precision != "auto"


def test_advantages_reach_every_seat_and_stop_at_the_end_of_a_deal():
    rewards, values = (np.outer(each, [1, -1])[:, None] for each in ([0, 6, 0], [1, 2, 0, 8]))
    advantages = gae(rewards, np.array([[False], [True], [False]]), values, 0.5)
    assert advantages[:, 0].tolist() == [[1 + 0.5 * 4, -3], [4, -4], [8, -8]]


def test_training_leaves_the_global_generators_alone(tmp_path):
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    for name in ("banzipao", "banzipao-sb3"):
        train(tiny(name, "updates=1"), tmp_path / name)
    assert torch.equal(before[0], torch.get_rng_state())
    assert np.array_equal(before[1], np.random.get_state()[1])


def test_default_folders_are_numbered(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RUNS", tmp_path)
    for expected in ("gelin", "gelin-2", "gelin-3"):
        (tmp_path / "gelin-mini").mkdir(exist_ok=True)
        with RunFolder.chosen("gelin") as folder:
            folder.config.touch()
        with RunFolder.chosen("gelin", resume=True) as folder:
            assert folder.path.name == expected


def test_runs_that_start_together_get_a_folder_each_and_leave_no_empty_one(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RUNS", tmp_path)
    with RunFolder.chosen("gelin") as first, RunFolder.chosen("gelin") as second:
        first.config.touch()
        with RunFolder.chosen("gelin", resume=True) as latest:
            assert latest.path == first.path != second.path
    assert list(tmp_path.iterdir()) == [first.path]
