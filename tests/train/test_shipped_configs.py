"""Every shipped config trains, resumes exactly and learns."""

import json

import pytest
import torch
from support.run_folders import (
    assert_resumes_exactly,
    saved,
)

from paizhuo import agents, arena
from paizhuo.train import load_config, train
from paizhuo.train.config.load import shipped_configs

WALKS_THE_TREE = [pytest.mark.slow, pytest.mark.xdist_group("exact")]
STAGED = [
    name for name, file in sorted(shipped_configs().items()) if "[stages" in file.read_text("utf-8")
]
ONE_STAGE = [
    pytest.param(name, marks=WALKS_THE_TREE * name.endswith("network"))
    for name in sorted(shipped_configs())
    if name not in STAGED
]


@pytest.mark.parametrize("name", ONE_STAGE)
def test_every_shipped_config_resumes_exactly_and_its_result_plays(name, tmp_path):
    changes = ["steps=12", "games=16", *["sb3.snapshot_updates=1"] * name.endswith("sb3")]
    halfway = assert_resumes_exactly([name, *changes], tmp_path)
    changed = [
        key
        for key, each in saved(tmp_path / "parts").items()
        if not torch.equal(each, halfway.get(key, each))
    ]
    assert any(not key.startswith("training.") for key in changed)
    config = load_config(name)
    for rival in config.evaluation.opponents:
        assert agents.load(rival, config.game, config.rules)
    run = tmp_path / "parts"
    rules = config.rules[0] if isinstance(config.rules, list) else config.rules
    assert arena.compare(config.game, run, "random", 2, 0, rules, both_ways=False).deals == 2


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


@pytest.mark.slow
def test_a_skills_config_soon_gains_over_the_heuristics_skill(tmp_path):
    train(load_config("gelin-stab", ["updates=30", "evaluation.opponents=[]"]), tmp_path)
    table = arena.skills("gelin", tmp_path, 500, stream="tuning").set_index(["skill", "measure"])
    assert table.loc[("assassination", "over heuristic"), "low"] > 0


@pytest.mark.parametrize("name", STAGED)
@pytest.mark.slow
def test_a_config_in_stages_runs_from_end_to_end(paizhuo, name):
    config = load_config(name)
    changes = ["evaluation.opponents=[]", "precision=fp32"]
    changes += ["network.width=16"] * (config.start_from is None)
    for stage in config.stages:
        changes += [f"stages.{stage}.{each}" for each in ("updates=1", "steps=4", "games=32")]
    code, said = paizhuo("train", name, "--out=run", "--json", *(f"--set={it}" for it in changes))
    assert code == 0
    assert json.loads(said)["updates"] == len(config.stages)
    assert agents.load("run" if config.phases else "search=run", config.game)
