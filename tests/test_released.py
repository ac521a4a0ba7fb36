"""What each release stored must open in every later one."""

import json
import pkgutil
import shutil
import tarfile

import golden
import pytest
from support import ROOT, every_game

from paizhuo import agents, arena, envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.saved.games import games_folder, saved_games
from paizhuo.train import RunFolder, load_config, train

FIXTURES = ROOT / "tests" / "fixtures"


def folders_with(pattern):
    folders = sorted({path.parent for path in FIXTURES.glob(f"*/*/{pattern}")})
    return pytest.mark.parametrize("run", folders, ids=lambda run: f"{run.parent.name}/{run.name}")


@folders_with("record.json")
def test_its_weights_make_the_moves_that_they_made_then(run):
    record = envs.load_record(run / "record.json")
    agent = agents.load(run, record["game"], record["rules"], seed=0)
    *tables, end = envs.Table.replay(record)
    assert [agent.move(table) for table in tables] == record["moves"]
    assert end.over and end.record() == record


@folders_with("checkpoint.safetensors")
def test_its_run_resumes(run, tmp_path):
    folder = RunFolder(shutil.copytree(run, tmp_path / "run"))
    before, updates = folder.metrics.read_text(), folder.saved_config().updates
    config = folder.saved_config([f"updates={updates + 1}", "precision=fp32"])
    assert train(config, folder.path, resume=True).updates == updates + 1
    assert folder.metrics.read_text().startswith(before)


def test_its_staged_run_has_its_snapshots_and_resumes(tmp_path):
    run = shutil.copytree(FIXTURES / "0.4.0" / "gelin-staged", tmp_path / "run")
    stored = {path.read_bytes() for path in run.glob("stages/*/snapshots/*")}
    found = arena.snapshot_files(run)
    assert list(found) == [0, 2, 6] and {path.read_bytes() for path in found.values()} <= stored
    logged = (run / "stages" / "second" / "metrics.csv").read_text()
    config = load_config(run / "config.toml", ["stages.second.updates=6"])
    assert train(config, run, resume=True).updates == 8
    assert (run / "stages" / "second" / "metrics.csv").read_text().startswith(logged)


def test_its_journal_gives_its_games_and_goes_on(tmp_path):
    stored = FIXTURES / "0.4.0" / "gelin-journal.jsonl"
    journal = shutil.copyfile(stored, tmp_path / "journal.jsonl")
    assert arena.compare("gelin", "best-0.3", "heuristic", 4, journal=journal).mean == 1.75
    assert journal.read_bytes() == stored.read_bytes()
    arena.compare("gelin", "best-0.3", "heuristic", 5, journal=journal)
    assert journal.read_bytes().startswith(stored.read_bytes())
    assert sum("actions" in json.loads(line) for line in journal.read_text().splitlines()) == 5 * 2


def test_its_data_set_is_read_and_is_recorded_alike_today(tmp_path):
    stored = FIXTURES / "0.4.0" / "gelin-deals.jsonl"
    (batch,) = envs.read_decisions(stored)
    assert len(batch.action) == sum(len(each["moves"]) for each in envs.read_records(stored))
    arena.record("gelin", "heuristic", tmp_path / "deals.jsonl", 3)
    assert (tmp_path / "deals.jsonl").read_text() == stored.read_text()


def test_its_position_gives_the_view_that_it_gave_then():
    position = envs.load_record(FIXTURES / "0.4.0" / "shengji-position.json")
    view = envs.View.from_record(position)
    assert view.record() == position
    assert agents.load("heuristic", "shengji").move(view) == "AS"


def test_its_saved_games_are_listed_and_go_on(data_folder):
    shutil.copytree(FIXTURES / "0.4.0" / "saved-games", games_folder())
    games = sorted(saved_games(), key=lambda each: each.name)
    assert [each.details.returns for each in games] == [[3], [-1], []]
    assert envs.Table.from_record(games[1].finished_record()).returns[1] == -1
    for unfinished in (games[0], games[2]):
        session = Lobby().resume(unfinished)
        assert session.live.table.record() == envs.load_record(unfinished.path)
    assert session.last_finished == games[1].name and session.standing == "your total is -1"


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0"])
def test_its_table_of_information_sets_moves_alike_and_resumes(release, tmp_path):
    with tarfile.open(FIXTURES / release / "gelin-table.tar.xz") as archive:  # 8 MB of zeros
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


def test_every_name_that_its_docs_showed_is_still_there():
    names = (FIXTURES / "0.4.0" / "documented-names.txt").read_text().split()
    assert len([pkgutil.resolve_name(f"paizhuo.{name}") for name in names]) > 100
