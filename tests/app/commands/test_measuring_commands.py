"""`paizhuo arena`, `skills`, `exploit` and `snapshots`."""

import functools
import json
import shutil

import pytest
from PIL import Image

from paizhuo import agents, arena, envs, train
from paizhuo.train import RunFolder


def test_arena_rates_several_agents_and_saves_their_tables_and_deals(paizhuo, tmp_path):
    names = ["random", "heuristic", "rollout"]
    settings = ["--deals=10", "--budget=8", "--out=results", "--save-deal=3"]
    code, text = paizhuo("arena", "gelin", *names, *settings)
    assert code == 0 and "against rollout@8" in text and "second" in text
    assert len(envs.load_record("results/tournament.json")["payoffs"]) == 6
    third = envs.Table("gelin", 0, stream="benchmark", number=3).record()["deal"]
    saved = [envs.load_record(path)["deal"] for path in tmp_path.glob("results/deal-3-*.json")]
    assert saved == [third] * 12


def test_arena(paizhuo):
    arguments = ["arena", "shengji", "heuristic", "random", "--deals=20", "--seed=3"]
    expected = arena.compare(
        "shengji", "heuristic", "random", 20, 3, {"preset": "standard", "decks": 1}
    )
    for rules in ("standard,decks=1", "Standard， decks = 1", '{"preset": "standard", "decks": 1}'):
        assert json.loads(paizhuo(*arguments, "--rules", rules, "--json")[1]) == expected.to_json()
    code, text = paizhuo(*arguments, "--rules=standard,decks=1")
    assert code == 0 and arena.Estimate.__str__(expected) in text
    assert "shengji (standard,decks=1), 20 duplicate deals" in text and "12.5% void" in text


def test_skills(paizhuo):
    arguments = ["skills", "shengji", "heuristic", "--deals=20"]
    rows = json.loads(paizhuo(*arguments, "--json")[1])["skills"]
    assert [row["skill"] for row in rows] == ["bidding"] * 3 + ["burying"] * 3
    assert "lent to heuristic" in paizhuo(*arguments)[1]


def test_exploit_trains_a_response_in_a_full_game_and_measures_that_run(paizhuo, monkeypatch):
    def small(*arguments, **settings):
        config = response_config(*arguments, **settings)
        evaluation = config.evaluation.model_copy(update={"deals": 4})
        return config.model_copy(update={"games": 64, "steps": 16, "evaluation": evaluation})

    response_config = train.response_config
    monkeypatch.setattr(train, "response_config", small)
    monkeypatch.setattr(arena, "respond", functools.partial(arena.respond, budget=8))
    arguments = ["exploit", "banzipao", "random", "--minutes=0.001", "--deals=40", "--json"]
    result = json.loads(paizhuo(*arguments)[1])

    run, learned = RunFolder(result["run"]), result["learned"]
    assert run.saved_config().opponent == "random" and result["decisions"] > 0
    trained, started = (agents.load(each, "banzipao") for each in (run.path, "best"))
    inputs = agents.Inputs.of_table(envs.Table("banzipao", 0))
    assert (trained.soft_policy(inputs) != started.soft_policy(inputs)).any()
    again = arena.compare("banzipao", run.path, "random", 40, both_ways=False)
    assert (learned["exploitability"], learned["low"]) == (again.mean, again.low)

    assert not result["exact"] and 0 < result["low"] < result["exploitability"] < result["high"]
    assert (learned["deals"], result["reading"]["deals"]) == (40, 2)
    assert result["low"] == result[result["response"]]["low"]
    assert result["low"] == max(result[each]["low"] for each in ("learned", "reading"))


@pytest.mark.slow
def test_exploit_only_reads_a_search_and_says_where_it_loses(paizhuo, monkeypatch):
    monkeypatch.setattr(arena, "respond", functools.partial(arena.respond, budget=8))
    arguments = ["exploit", "gelin", "search@8", "--deals=2"]
    assert "leave out --out" in paizhuo(*arguments, "--out=run")[0]
    result = json.loads(paizhuo(*arguments, "--json")[1])
    reading = result["reading"]
    assert (result["learned"], reading["modelled_as"], reading["deals"]) == (None, "search@8", 2)
    parts = [each["mean"] for each in reading["parts"].values()]
    assert sum(parts) == pytest.approx(result["exploitability"]) and any(parts)


def test_snapshots_plays_and_draws_a_runs_snapshots(paizhuo, tiny_run, tmp_path):
    folder = shutil.copytree(tiny_run, tmp_path / "run")
    result = json.loads(paizhuo("snapshots", folder, "--deals=4", "--most=2", "--json")[1])
    assert result["updates"] == [0, 2] and len(result["edges"]) == 1
    assert Image.open(folder / "snapshots.png").width > 500
    assert "ending" in paizhuo("snapshots", folder, "--out", folder / "weights.safetensors")[0]
