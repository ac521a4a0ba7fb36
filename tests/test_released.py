"""What each release stored must open in every later one."""

import shutil

import pytest
from support import ROOT

from paizhuo import agents, envs
from paizhuo.train import RunFolder, train

RUNS = sorted(path.parent for path in (ROOT / "tests" / "fixtures").glob("*/*/config.toml"))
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
