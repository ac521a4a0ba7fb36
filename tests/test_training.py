import csv
import os
import signal

import numpy as np
import pytest
import safetensors.torch
import torch
from support import TINY
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from paizhuo import agents, arena, envs
from paizhuo.train import RunFolder, load_config, ppo, runs, train
from paizhuo.train.collection import Turn
from paizhuo.train.config import shipped_configs


def tiny(name, *changes):
    return load_config(name, [*TINY, *changes])


def saved(folder):
    tensors = safetensors.torch.load((folder / "checkpoint.safetensors").read_bytes())
    del tensors["training.seconds"]
    return tensors


def logged(folder):
    with (folder / "metrics.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def assert_same_run(folder, other):
    ours, theirs = saved(folder), saved(other)
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if not torch.equal(ours[name], theirs[name])] == []
    learned = [
        [
            {key: row[key] for key in row if key != "seconds" and "vs_" not in key}
            for row in logged(each)
        ]
        for each in (folder, other)
    ]
    assert learned[0] == learned[1]


@pytest.mark.parametrize("name", sorted(shipped_configs()))
def test_every_shipped_config_resumes_exactly_and_its_result_plays(name, tmp_path):
    changes = ["sb3.snapshot_updates=1", "steps=12", "games=16"]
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
    def turn(reward, done):
        return Turn(None, None, None, np.array([[reward, -reward]]), np.array([done]), None)

    turns = [turn(0, False), turn(6, True), turn(0, False)]
    values = np.array([[[value, -value]] for value in (1, 2, 0)], np.float32)
    estimates = ppo.advantages(turns, values, np.array([[8, -8]]), 0.5)
    assert estimates[:, 0].tolist() == [[1 + 0.5 * 4, -3], [4, -4], [8, -8]]


def test_training_leaves_the_global_generators_alone(tmp_path):
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    for name in ("banzipao", "banzipao-sb3"):
        train(tiny(name, "updates=1"), tmp_path / name)
    assert torch.equal(before[0], torch.get_rng_state())
    assert np.array_equal(before[1], np.random.get_state()[1])


def test_ctrl_c_leaves_a_checkpoint_that_resumes_exactly(tmp_path):
    def interrupt(report):
        if report.updates == 2:
            os.kill(os.getpid(), signal.SIGINT)

    config = tiny("banzipao", "updates=5")
    report = train(config, tmp_path / "parts", on_update=interrupt)
    assert report.updates == 3 and report.fraction < 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    train(config, tmp_path / "parts", resume=True)
    train(config, tmp_path / "whole")
    assert_same_run(tmp_path / "whole", tmp_path / "parts")


def test_after_a_crash_the_logs_drop_the_updates_that_were_lost(tmp_path):
    def crash(report):
        if report.updates == 4:
            raise MemoryError

    train(tiny("banzipao", "updates=2"), tmp_path / "parts")
    config = tiny("banzipao", "updates=5")
    with pytest.raises(MemoryError):
        train(config, tmp_path / "parts", resume=True, on_update=crash)
    with (tmp_path / "parts" / "metrics.csv").open("a") as file:
        file.write("5,6")
    train(config, tmp_path / "parts", resume=True)
    train(config, tmp_path / "whole")
    assert_same_run(tmp_path / "whole", tmp_path / "parts")


@pytest.mark.parametrize("name", ["banzipao", "banzipao-dmc", "banzipao-sb3"])
def test_divergence_stops_the_run_and_keeps_a_good_checkpoint(name, tmp_path):
    with pytest.raises(FloatingPointError, match="diverged"):
        train(tiny(name, "updates=20", "learning_rate.start=1e30"), tmp_path)
    assert agents.load(tmp_path, "banzipao").move(envs.Table("banzipao", 0)) in ("solo", "pass")


def test_a_run_is_never_overwritten_or_shared(tmp_path):
    config = tiny("banzipao", "updates=1")

    def intrude(_):
        with pytest.raises(envs.InputError, match="another process"):
            train(config, tmp_path / "run", resume=True)

    train(config, tmp_path / "run", on_update=intrude)
    before = {path: path.read_bytes() for path in (tmp_path / "run").glob("*.*")}
    (tmp_path / "notes.txt").write_text("mine")
    for attempt, message in [
        (lambda: train(config, tmp_path / "run"), "holds a run"),
        (lambda: train(config, tmp_path), "not empty"),
        (lambda: train(config, tmp_path / "notes.txt"), "is a file"),
        (lambda: train(config, tmp_path / "new", resume=True), "no run to resume"),
        (lambda: train(tiny("banzipao", "seed=1"), tmp_path / "run", resume=True), "seed = 0"),
        (lambda: train(tiny("gelin"), tmp_path / "run", resume=True), "game = 'banzipao'"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            attempt()
    assert {path: path.read_bytes() for path in (tmp_path / "run").glob("*.*")} == before
    assert not (tmp_path / "new").exists()


def test_default_folders_are_numbered(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RUNS", tmp_path)
    for expected in ("gelin", "gelin-2", "gelin-3"):
        (tmp_path / "gelin-mini").mkdir(exist_ok=True)
        RunFolder.fresh("gelin").path.mkdir()
        assert RunFolder.latest("gelin").path.name == expected


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("minuts=3", "did you mean 'minutes'"),
        ("ppo.entropi.start=1", "did you mean 'ppo.entropy"),
        ("ppo.explore.sollo=1", "did you mean 'solo'"),
        ("ppo.avoid.pases=1", "did you mean 'passes'"),
        ("rules.two_bomb=true", "did you mean 'two_bombs'"),
        ("game=shenji", "did you mean 'shengji'"),
        ("minutes=0", "minutes: input should be greater than 0"),
        ("minutes=nan", "minutes: input should be a finite number"),
        ("games=many", "games: input should be a valid integer"),
        ("algorithm=dqn", "'ppo', 'dmc', 'sb3' or 'guide'"),
        ("ppo=3", "is a table"),
        ("minutes", "key=value"),
    ],
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(envs.InputError, match=message):
        load_config("banzipao", [setting])


def test_a_config_reads_as_people_save_it(tmp_path):
    path = tmp_path / "配置.toml"
    path.write_text(
        '# 升级\ngame = "shengji"\nrules = "standard"\nminutes = 3\n', "utf-8-sig", newline="\r\n"
    )
    config = load_config(path, ["rules.decks=1", "learning_rate.end=1e-5", "anneal_decisions=2e6"])
    assert (config.minutes, config.rules["throws"], config.rules["decks"]) == (3, True, 1)
    assert (config.learning_rate.end, config.anneal_decisions) == (1e-5, 2_000_000)
