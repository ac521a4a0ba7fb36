"""A run's folder among other programs: readers, spreadsheets, rivals that change, second tries."""

import contextlib
import errno
import os
import shlex
import shutil
import sys
import tarfile
from pathlib import Path, PureWindowsPath

import pytest
from support import ROOT
from support.run_folders import assert_same_run, saved, stop_at
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from typer.testing import CliRunner

from paizhuo import agents, arena, envs
from paizhuo.app.cli import app
from paizhuo.arena.stats.curves import read_metrics
from paizhuo.train import RunFolder, load_config, train
from paizhuo.train.run import folder as runs
from paizhuo.train.run import state
from paizhuo.train.run.state import RunState

SMALL = """
game = "gelin"
games = 16
steps = 2
precision = "fp32"
network = { kind = "plain", width = 16 }
"""
QUIET = "evaluation.opponents=[]"
STAGES = ["stages.first.updates=2", "stages.second.updates=2"]


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.toml").write_text(SMALL)
    return lambda *changes: load_config("small.toml", changes)


@pytest.fixture
def held(monkeypatch):
    """The names of files that can be read, but as on Windows not written, replaced or deleted."""
    names = set()

    def guard(owner, name, refuses):
        real = getattr(owner, name)

        def guarded(*arguments, **more):
            path = refuses(*arguments, **more)
            if path and Path(path).exists() and any(map(Path(path).match, names)):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
            return real(*arguments, **more)

        monkeypatch.setattr(owner, name, guarded)

    guard(Path, "open", lambda path, mode="r", *_, **__: mode[0] != "r" and path)
    guard(Path, "unlink", lambda path, **_: path)
    guard(Path, "replace", lambda _, target: target)
    monkeypatch.setattr("time.sleep", lambda _: None)
    return names


@pytest.mark.parametrize(
    "pattern",
    ["metrics.*", "events.*", "weights.safetensors", "checkpoint.safetensors", "update-*s"],
)
def test_files_that_are_held_for_a_while_cost_the_run_nothing(small, held, pattern):
    def hold(report):
        held.clear()
        held.update([pattern] * (2 <= report.updates <= 4))

    config = small(QUIET, "updates=7", "checkpoint_seconds=1e-9", "snapshots.keep=4")
    train(config, "held", on_update=hold)
    train(config, "free")
    assert_same_run(Path("free"), Path("held"))
    assert RunFolder("held").updates() == 7
    events = EventAccumulator("held/tensorboard").Reload().Scalars("update")
    assert [event.value for event in events] == [*range(1, 8)]


@pytest.mark.parametrize("budget", [["updates=4"], STAGES], ids=["plain", "staged"])
@pytest.mark.parametrize("name", ["metrics.csv", "weights.safetensors"])
def test_resuming_writes_what_was_held_to_the_end(small, held, name, budget):
    with pytest.warns(UserWarning, match=f"{name}.*--resume"):
        assert train(small(QUIET, *budget), "run", on_update=lambda _: held.add(name)).updates == 4
    held.clear()
    assert not train(small(QUIET, *budget), "run", resume=True).figures
    assert list(read_metrics("run")["update"]) == [1, 2, 3, 4]
    assert RunFolder("run").updates() == 4
    assert Path("run/weights.safetensors").read_bytes() == RunFolder("run").weights.read_bytes()


def test_the_last_save_waits_for_the_checkpoint_and_then_says_so(small, held, monkeypatch):
    name, naps = "checkpoint.safetensors", iter(range(30, -1, -1))
    monkeypatch.setattr("time.sleep", lambda _: next(naps) or held.clear())
    train(small(QUIET, "updates=1"), "run", on_update=lambda _: held.add(name))
    assert RunFolder("run").clock().updates == 1
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr(state, "PATIENCE", 0)
    with pytest.raises(PermissionError, match=name):
        train(small(QUIET, "updates=2"), "run", resume=True, on_update=lambda _: held.add(name))


def test_resuming_keeps_the_settings_that_it_is_not_given(small):
    given = ["snapshots.keep=100", "updates=20", "minutes=90", "checkpoint_seconds=7", QUIET]
    train(small(*given, "evaluation.updates=3", "threads=2"), "run", on_update=stop_at(18))
    before = RunFolder("run").saved_config()
    assert CliRunner().invoke(app, ["train", "small.toml", "--out=run", "--resume"]).exit_code == 0
    assert RunFolder("run").saved_config() == before
    assert list(arena.snapshot_files("run")) == [*range(21)]
    for updates in (21, 22):
        train(small(f"updates={updates}", "snapshots.keep=2", "evaluation.seconds=60"), "run", True)
        assert set(arena.snapshot_files("run")) >= {*range(21)}
    assert RunFolder("run").saved_config().evaluation.updates is None


def test_a_stage_keeps_them_too(small):
    train(small(QUIET, *STAGES, "stages.second.snapshots.keep=50"), "run", on_update=stop_at(1))
    train(small(*STAGES), "run", resume=True)
    assert RunFolder("run/stages/second").saved_config().snapshots.keep == 50


@pytest.mark.parametrize(
    "uses",
    [
        [QUIET, "opponent=rival"],
        [QUIET, "algorithm=imitate", "imitate.teacher=rival"],
        ["evaluation.opponents=['rival']", "evaluation.deals=2"],
    ],
    ids=["opponent", "teacher", "evaluation"],
)
@pytest.mark.parametrize(
    ("budget", "stop"), [(["updates=4"], 2), (STAGES, 2)], ids=["resuming", "between stages"]
)
def test_a_rival_that_has_changed_is_refused(small, uses, budget, stop):
    train(small(QUIET, "updates=1"), "rival")
    train(config := small(*uses, *budget), "run", on_update=stop_at(stop))
    shutil.copytree("rival", "as-it-was")
    train(small("updates=2"), "rival", resume=True)
    with pytest.raises(envs.InputError, match="rival has changed since"):
        train(config, "run", resume=True)
    shutil.copytree("as-it-was", "rival", dirs_exist_ok=True)
    assert train(config, "run", resume=True).updates == 4


def test_an_opponent_whose_code_has_changed_is_refused(small, monkeypatch):
    def write(before, move):
        text = f"{before}\ndef helper(mask):\n    return mask.{move}(-1)\n"
        text += "def policy(observation, mask):\n    return helper(mask)\n"
        Path("changing_rival.py").write_text(text)
        sys.modules.pop("changing_rival", None)

    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write("", "argmax")
    train(small(QUIET, "opponent=changing_rival:policy", "updates=1"), "run")
    write("# More of the module.", "argmax")
    train(RunFolder("run").saved_config(["updates=2"]), "run", resume=True)
    write("", "cumsum(-1).argmax")
    with pytest.raises(envs.InputError, match="the code of changing_rival:policy has changed"):
        train(RunFolder("run").saved_config(["updates=3"]), "run", resume=True)


def test_every_evaluation_is_against_the_weights_that_the_run_began_with(small):
    train(small(QUIET, "updates=1"), "rival")
    config = small("evaluation.opponents=['rival']", "evaluation.deals=8", "updates=2")
    kept = train(config, "kept")
    gone = train(config, "gone", on_update=lambda _: shutil.rmtree("rival", ignore_errors=True))
    assert kept.figures["vs_rival/mean"] == gone.figures["vs_rival/mean"]


@pytest.mark.parametrize(
    ("one", "other"), [("run", "run/stages/first"), ("run/stages/first", "run")]
)
def test_a_run_and_its_stage_are_not_trained_at_once(small, one, other):
    def intrude(_):
        with pytest.raises(envs.InputError, match="another process"):
            train(RunFolder(other).saved_config(), other, resume=True)

    train(small(QUIET, *STAGES), "run", on_update=stop_at(1 + (one == "run")))
    assert train(RunFolder(one).saved_config(), one, resume=True, on_update=intrude).figures
    assert Path("run/weights.safetensors").read_bytes() == RunFolder("run").weights.read_bytes()


def test_a_stage_that_was_cut_short_does_not_block_later_resuming(small):
    train(small(QUIET, "stages.first.updates=3", STAGES[1]), "run", on_update=stop_at(2))
    train(small(*STAGES), "run", resume=True, on_update=stop_at(3))
    assert train(RunFolder("run").saved_config(), "run", resume=True).updates == 4


def test_a_run_that_0_4_0_left_at_a_kill_in_its_second_stage_opens_and_resumes(small):
    with tarfile.open(ROOT / "tests/fixtures/0.4.0/gelin-staged.tar.xz") as archive:
        archive.extractall(filter="data")
    names = ("run", "run/stages/play", "run/weights.safetensors")
    whole, latest, stale = (agents.load(each, "gelin").fingerprint() for each in names)
    assert whole == latest != stale
    assert list(arena.snapshot_files("run")) == [*range(5)]
    teacher = Path("teacher/weights.safetensors")
    kept, config = teacher.read_bytes(), RunFolder("run").saved_config()
    shutil.copy("run/weights.safetensors", teacher)
    with pytest.raises(envs.InputError, match="has changed since"):
        train(config, "run", resume=True)
    teacher.write_bytes(kept)
    assert train(config, "run", resume=True).updates == 6
    assert list(read_metrics("run")["update"]) == [*range(1, 7)]
    assert len({agents.load(each, "gelin").fingerprint() for each in names}) == 1


@contextlib.contextmanager
def failing(name, after=0):
    real, left = getattr(RunState, name), iter(range(after))

    def fail(*arguments, **more):
        if next(left, None) is None:
            raise ZeroDivisionError
        return real(*arguments, **more)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(RunState, name, fail)
        yield


@pytest.mark.parametrize("budget", [["updates=2"], STAGES], ids=["plain", "staged"])
@pytest.mark.parametrize(("where", "after"), [("save", 0), ("update", 1)])
def test_a_try_that_saved_no_update_does_not_block_the_next(small, budget, where, after):
    with failing(where, after):
        train(small(QUIET, *budget, "seed=1"), "run")
    train(small(QUIET, *budget), "run")
    train(small(QUIET, *budget), "whole")
    for ours, theirs in zip(RunFolder("run").parts(), RunFolder("whole").parts(), strict=True):
        assert_same_run(ours.path, theirs.path)


def test_a_stage_that_saved_no_update_may_be_changed(small):
    with failing("update", 2):
        train(small(QUIET, *STAGES), "run")
    assert train(small(*STAGES, "stages.second.games=8"), "run", resume=True).updates == 4
    assert len(saved(Path("run/stages/second"))["training.games.numbers"][0]) == 8


@pytest.mark.parametrize("left", ["metrics.csv", "snapshots", "weights.safetensors"])
def test_what_is_left_of_a_trained_run_is_never_taken_over(small, left):
    train(small(QUIET, "updates=1"), "run")
    for path in Path("run").glob("[!.]*"):
        if path.name not in (left, "config.toml"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(envs.InputError, match="holds a run"):
        train(small(QUIET, "updates=1"), "run")


@pytest.mark.parametrize(
    ("path", "word"),
    [
        (Path("runs/升级-2"), "runs/升级-2"),
        (Path("my runs/a&b's"), '"my runs/a&b\'s"'),
        (Path("-run"), "./-run"),
        (PureWindowsPath(r"C:\My Runs\a"), '"C:/My Runs/a"'),
    ],
)
def test_a_hint_can_be_pasted_into_any_shell(path, word):
    assert runs.pasteable(path) == word
    assert Path(*shlex.split(word)) == Path(path.as_posix())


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
