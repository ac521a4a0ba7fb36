"""What each release stored must open in every later one."""

import json
import shutil
import tarfile

import golden
import pytest
from support import ROOT, every_game

from paizhuo import agents, envs
from paizhuo.train import RunFolder, train

FIXTURES = ROOT / "tests" / "fixtures"
RUNS = sorted(path.parent for path in FIXTURES.glob("*/*/config.toml"))
every_run = pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}/{run.name}")


@every_run
def test_its_weights_make_the_moves_that_they_made_then(run):
    record = envs.load_record(run / "record.json")
    agent = agents.load(run, record["game"], record["rules"], seed=0)
    *tables, end = envs.Table.replay(record)
    assert [agent.move(table) for table in tables] == record["moves"]
    assert end.over and end.record() == record


@every_run
def test_its_run_resumes(run, tmp_path):
    folder = RunFolder(shutil.copytree(run, tmp_path / "run"))
    before, updates = folder.metrics.read_text(), folder.saved_config().updates
    config = folder.saved_config([f"updates={updates + 2}", "precision=fp32"])
    assert train(config, folder.path, resume=True).updates == updates + 2
    assert folder.metrics.read_text().startswith(before)


def test_its_table_of_information_sets_moves_alike_and_resumes(tmp_path):
    with tarfile.open(FIXTURES / "0.3.0" / "gelin-table.tar.xz") as archive:  # 8 MB of zeros
        archive.extractall(tmp_path, filter="data")
    test_its_weights_make_the_moves_that_they_made_then(tmp_path / "gelin-table")
    test_its_run_resumes(tmp_path / "gelin-table", tmp_path)


@pytest.mark.parametrize(
    ("name", "returns", "truncated"),
    [
        ("0.2.0/shengji-match.json", [0, 0, 0, 0], True),
        ("0.2.0/gelin-match.json", [-1, 1], False),
        ("0.3.0/shengji-match.json", [0, 0, 0, 0], True),
        ("0.3.0/gelin-match.json", [1, -1], False),
    ],
)
def test_its_matches_replay(name, returns, truncated):
    record = envs.load_record(FIXTURES / name)
    end = envs.Table.from_record(record)
    assert (end.over, end.returns, end.truncated) == (True, returns, truncated)
    assert end.record() == record


@every_game
def test_an_environment_id_plays_as_it_always_has(game):
    declared = envs.get_game(game)
    path = golden.golden_file(declared)
    assert path.exists(), "a new version needs its playthroughs: run `python tests/golden.py`"
    then, now = json.loads(path.read_text(encoding="utf-8")), golden.playthroughs(declared)
    changed = [
        (name, part) for name in then for part in then[name] if now[name][part] != then[name][part]
    ]
    assert then and not changed, f"{golden.env_id(declared)} has changed: raise the game's version"
