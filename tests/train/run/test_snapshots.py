"""A run's earlier agents: as files, as opponents, and against each other."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support.run_folders import assert_same_run, logged, saved, tiny

from paizhuo import agents, arena, envs
from paizhuo.agents.neural.agent import NetworkAgent
from paizhuo.train import train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.snapshots import SnapshotFiles, kept
from paizhuo.train.run.state import RunState


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshots")
    train(tiny("gelin", "updates=7", "snapshots.keep=4"), folder)
    return folder


@pytest.mark.parametrize("most", [1, 2, 5, 16])
def test_snapshots_are_bounded_span_the_run_and_never_need_one_that_was_dropped(most):
    for updates in range(1, 600):
        now = kept(updates, most)
        assert min(updates + 1, most // 2) <= len(now) <= most
        assert now[0] == 0 and updates - now[-1] < now.step
        assert set(now) <= {*kept(updates - 1, most), updates}


def test_a_snapshot_is_the_agent_that_a_shorter_run_ends_with(run, tmp_path):
    files = arena.snapshot_files(run)
    assert list(files) == [0, 2, 4, 6]
    train(tiny("gelin", "updates=4", "snapshots.keep=0"), tmp_path)
    assert not (tmp_path / "snapshots").exists()
    ours, theirs = (agents.load(each, "gelin").network.tensors() for each in (files[4], tmp_path))
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
    with pytest.raises(envs.InputError, match="no snapshot"):
        arena.snapshots(tmp_path)


def test_pruning_spares_a_users_files_and_keeping_none_deletes_none(run, tmp_path):
    folder = shutil.copytree(run, tmp_path / "run")
    mine = shutil.copy(arena.snapshot_files(folder)[2], folder / "snapshots" / "good.safetensors")
    train(tiny("gelin", "updates=8", "snapshots.keep=0"), folder, resume=True)
    assert list(arena.snapshot_files(folder)) == [0, 2, 4, 6]
    train(tiny("gelin", "updates=9", "snapshots.keep=4"), folder, resume=True)
    assert list(arena.snapshot_files(folder)) == [0, 4, 8] and mine.exists()


def test_a_crash_between_a_snapshot_and_its_checkpoint_loses_no_earlier_one(tmp_path, monkeypatch):
    write = SnapshotFiles.write

    def write_and_crash(self, folder):
        write(self, folder)
        assert 4 not in folder.snapshots(), "crash"

    settings = ["snapshots.keep=4", "checkpoint_seconds=1e-9"]
    monkeypatch.setattr(SnapshotFiles, "write", write_and_crash)
    with pytest.raises(AssertionError, match="crash"):
        train(tiny("gelin", *settings, "updates=5"), tmp_path)
    monkeypatch.undo()
    train(tiny("gelin", *settings, "updates=3"), tmp_path, resume=True)
    assert list(arena.snapshot_files(tmp_path)) == [0, 1, 2, 3]


@pytest.mark.parametrize("name", ["gelin", pytest.param("shengji-dmc", marks=pytest.mark.slow)])
def test_play_against_snapshots_resumes_exactly_even_without_their_files(name, tmp_path):
    settings = ["snapshots.keep=3", "snapshots.share=0.5"]
    train(tiny(name, *settings, "updates=2"), parts := tmp_path / "parts")
    shutil.rmtree(parts / "snapshots")
    train(tiny(name, *settings, "updates=4"), parts, resume=True)
    train(tiny(name, *settings, "updates=4"), whole := tmp_path / "whole")
    assert list(arena.snapshot_files(parts)) == [2, 4]
    arena.snapshot_files(whole)[0].unlink()
    assert_same_run(whole, parts)
    with pytest.raises(envs.InputError, match=r"snapshots\.share"):
        train(tiny(name, "snapshots.keep=3"), parts, resume=True)


def test_past_agents_play_one_side_of_their_share_of_the_games(monkeypatch):
    state = RunState(tiny("gelin", "snapshots.share=0.25"), Ranks(torch.device("cpu")))
    play, sample, sizes, met = state.algorithm.play, NetworkAgent.sample, [], []

    def counted(self, inputs):
        sizes.append(len(inputs))
        return sample(self, inputs)

    def mark(network):
        return sum(float(each.double().sum()) for each in network.tensors().values())

    monkeypatch.setattr(NetworkAgent, "sample", counted)
    past, seats = [], []
    for _ in range(8):
        past.append(mark(state.algorithm.averaged))
        state.update()
        met.append(past.index(mark(play.frozen["opponent"].network)))
        seats.append(play.position().seat)
    assert len(set(met)) > 1 and any(which < update for update, which in enumerate(met))
    assert 0 < max(sizes) <= 8
    one_sided = np.ptp(seats, axis=0) == 0
    assert one_sided[:8].all() and set(seats[0][:8]) == {0, 1} and one_sided[8:].mean() < 0.5


@pytest.mark.parametrize(
    "settings",
    [
        ["banzipao-sb3"],
        ["gelin", "opponent=random"],
        ["gelin", "snapshots.keep=0"],
        ["gelin", "algorithm=guide", "start_from=best"],
    ],
)
def test_a_share_that_could_not_be_used_is_refused(settings):
    with pytest.raises(envs.InputError, match=r"snapshots\.share"):
        tiny(*settings, "snapshots.share=0.5")


def test_one_call_plays_the_snapshots_and_draws_them(run):
    result = arena.snapshots(run, deals=20, most=3, progress=False)
    assert result.updates == [0, 4, 7] and len(result.table) == 3
    direct = arena.compare("gelin", run, arena.snapshot_files(run)[4], 20, stream="tuning")
    row = result.table.query("update == 7 and against == 4").iloc[0]
    assert (row["mean"], row["low"]) == pytest.approx((direct.mean, direct.low))
    assert f"{direct.mean:+.2f}" in [text.get_text() for text in result.figure.axes[0].texts]
    assert f"{direct.mean:+.3f}" in str(result)
    with pytest.raises(envs.InputError, match="not a run's folder"):
        arena.snapshots(run / "snapshots")


def test_an_outnumbered_agents_edge_is_that_of_a_comparison():
    result = arena.tournament("banzipao", ["heuristic", "random"], 10, progress=False)
    assert result.edge("heuristic", "random") == arena.compare("banzipao", *result.names, 10).edge


def test_cycles_and_setbacks_are_named_only_beyond_their_intervals():
    means = {(10, 0): 1, (20, 10): 1, (20, 0): -1, (30, 0): 1, (30, 10): -0.1, (30, 20): 1}

    def edge(*names):
        one, other = (int(name.split()[1]) for name in names)
        mean = means[one, other] if one > other else -means[other, one]
        return arena.Estimate(mean, mean - 0.2, mean + 0.2)

    games = SimpleNamespace(edge=edge, heading="", caveats="")
    result = arena.Progression(games, [0, 10, 20, 30])
    assert result.setbacks == [(0, 20)] and result.cycles == [(0, 20, 10)]
    assert "0 beats 20 beats 10 beats 0" in str(result)


@pytest.mark.parametrize("error", [LookupError, SystemExit])
def test_an_exception_from_on_update_loses_nothing(run, tmp_path, error):
    def prune(report):
        if report.updates == 3:
            raise error

    config = tiny("gelin", "updates=7", "snapshots.keep=4")
    with pytest.raises(error):
        train(config, tmp_path, on_update=prune)
    assert int(saved(tmp_path)["training.updates"]) == len(logged(tmp_path)) == 3
    train(config, tmp_path, resume=True)
    assert_same_run(run, tmp_path)
