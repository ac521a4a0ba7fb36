"""A network with beliefs, improved at play time."""

import json

import numpy as np
import pytest
from support import ROOT, TINY, random_walk

from paizhuo import agents, arena, envs
from paizhuo.agents.search.agent import SearchAgent
from paizhuo.agents.search.playouts import returns_after
from paizhuo.arena import insights
from paizhuo.train import load_config, train


def test_search_prefers_what_its_values_say_is_better():
    """Under a flipped sign, its choices would be worth less than those of its policy."""
    search = SearchAgent("search", agents.load("best", "gelin").under(None), 16, seed=0)
    last_bets = []
    for seed in range(40):
        table = envs.Table("gelin", seed, stream="tuning")
        *before, _ = (each.copy() for each in random_walk(table, seed))
        last_bets += [each for each in before[-1:] if each.action_mask.sum() > 1]
    inputs = agents.Inputs.of_views([table.view() for table in last_bets])
    shift = search.soft_policy(inputs) - search.base.soft_policy(inputs)
    gains = []
    for table, change in zip(last_bets, shift, strict=True):
        view = table.view()
        worlds = search.worlds(view, 128, 1)
        actions = np.flatnonzero(view.action_mask)
        returns = returns_after(agents.load("heuristic", "gelin"), worlds, actions, search.random)
        gains.append(change[actions] @ returns[..., view.seat].mean(1))
    assert len(gains) > 20 and np.mean(gains) > 0.01


BLUNDERS = (ROOT / "tests/cases/shengji-blunders.jsonl").read_text().splitlines()


@pytest.mark.parametrize(
    "case", [json.loads(line) for line in BLUNDERS], ids=lambda it: it["played"]
)
def test_search_avoids_the_blunders_of_its_network(case):
    view, search = envs.View.from_record(case["position"]), agents.load("search", "shengji")
    assert agents.load("best-0.4", "shengji").move(view) == case["played"]
    assert search.move(view) == search.evaluate(view)[0].move == case["better"]
    assert search.move(view.table(seed=9)) == case["better"]


def test_a_move_that_another_began_is_finished():
    view = envs.View.from_record(json.loads(BLUNDERS[3])["position"])
    table, search = view.table(), agents.load("search", "shengji")
    table.step(view.actions_of("6C JC KC KC")[0])
    assert search.move(table).startswith("6C ")


def test_beliefs_guess_the_partner_better_than_counting_does():
    table = insights.partner_guesses(deals=60).table
    believed, counted = (
        np.average(part["mean"], weights=part["deals"])
        for _, part in table.groupby("agent", sort=False)
    )
    assert believed > counted + 0.02


def test_a_guide_leaves_the_policy_as_it_was_and_lets_it_search(tiny_run, tmp_path):
    settings = [*TINY, "updates=3", "algorithm=guide", f"start_from={tiny_run}"]
    train(load_config("banzipao", settings), tmp_path)
    step = envs.Batch("banzipao", 64, 0).reset()
    before, after = (
        agents.load(run, "banzipao").probabilities(step.observation, step.action_mask, soft=True)
        for run in (tiny_run, tmp_path)
    )
    assert np.array_equal(before, after)
    assert (
        arena.compare("banzipao", f"search@8={tmp_path}", "random", 2, both_ways=False).deals == 2
    )
