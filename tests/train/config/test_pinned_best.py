"""A run keeps to the `best` that it began with."""

import shutil

import pytest
import safetensors.torch
from support import ROOT
from support.run_folders import logged, tiny

from paizhuo import agents, envs
from paizhuo.agents import shipped
from paizhuo.train import RunFolder, load_config, train

OLD = ROOT / "tests" / "fixtures" / "0.3.0"


@pytest.fixture
def new_best(tmp_path, monkeypatch):
    """Releases another `best` for Green Poker, and notes the weights that are read after that."""

    def release():
        folder = shutil.copytree(shipped.FOLDER / "best-0.3", tmp_path / "shipped" / "best-0.3")
        (newer := folder.with_name(shipped.RELEASES[-1])).mkdir()
        shutil.copy(OLD / "gelin-sb3" / "weights.safetensors", newer / "gelin-house.safetensors")
        monkeypatch.setattr(shipped, "FOLDER", folder.parent)
        read, opener = set(), safetensors.safe_open

        def spy(path, *arguments):
            if folder.parent in path.parents:
                read.add(path.relative_to(folder.parent).parts[0])
            return opener(path, *arguments)

        monkeypatch.setattr(safetensors, "safe_open", spy)
        return read

    return release


def test_an_old_run_goes_on_against_the_old_best(paizhuo, tmp_path, new_best):
    read = new_best()
    run = shutil.copytree(OLD / "gelin-against-best", tmp_path / "run")
    first = ["gelin", "--out=run", "--set=opponent=best", "--resume"]
    assert paizhuo("train", *first, "--set=updates=5")[0] == 0
    assert paizhuo("train", "run", "--resume", "--set=updates=6")[0] == 0
    assert read == {"best-0.3"} == {RunFolder(run).saved_config().best}
    evaluated = [row["update"] for row in logged(run) if row["vs_best/mean"]]
    assert evaluated == [row["update"] for row in logged(run) if row["vs_search@8/mean"]]
    assert evaluated == ["4", "5", "6"]


def test_an_old_config_starts_from_the_old_best(tmp_path, new_best):
    read = new_best()
    train(load_config(OLD / "configs" / "from-best.toml"), tmp_path / "run")
    assert read == {"best-0.3"}


def test_a_new_run_notes_todays_best_and_keeps_to_it(tmp_path, new_best, monkeypatch):
    read, latest = new_best(), shipped.RELEASES[-1]
    config = tiny("gelin", "opponent=best", "evaluation.opponents=['best']", "updates=1")
    train(config, tmp_path / "run")
    assert read == {latest} and f'best = "{latest}"' in (tmp_path / "run/config.toml").read_text()
    shutil.copytree(shipped.FOLDER / "best-0.3", shipped.FOLDER / "best-9")
    monkeypatch.setattr(shipped, "RELEASES", (*shipped.RELEASES, "best-9"))
    train(config.model_copy(update={"updates": 2}), tmp_path / "run", resume=True)
    assert read == {latest} and len(logged(tmp_path / "run")) == 2
    agents.load("best", "gelin").move(envs.Table("gelin", 0))
    assert read == {latest, "best-9"}
