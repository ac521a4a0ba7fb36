"""The shipped agents, and those that search."""

import json
import warnings

import numpy as np
import pytest
from support import ROOT, TINY, every_game, every_preset, random_walk

from paizhuo import agents, arena, envs
from paizhuo.agents.shipped import weights_of
from paizhuo.arena import insights
from paizhuo.train import load_config, response_config, train

GOLDEN = json.loads((ROOT / "tests" / "fixtures" / "baselines.json").read_text())


def self_play(name, game, rules, number):
    table = envs.Table(game, 0, rules=rules, stream="tuning", number=number)
    agent = agents.load(name, game, seed=number)
    while not table.over:
        table.play(agent.move(table))
    return ", ".join(table.record()["moves"])


@pytest.mark.parametrize("case", GOLDEN)
def test_the_baselines_are_frozen(case):
    """Published figures depend on them. A better baseline gets a new name."""
    assert [self_play(*case.split(), number) for number in range(len(GOLDEN[case]))] == GOLDEN[case]


@every_preset
@pytest.mark.parametrize("name", ["best", "rollout@8", "search@8"])
def test_deals_that_differ_only_in_hidden_cards_get_the_same_move(game, rules, name):
    agent, differed = agents.load(name, game, rules), 0
    for step, table in enumerate(random_walk(envs.Table(game, 1, rules=rules))):
        if not table.over and step % (7 if game == "shengji" else 2) == 0:
            other, answers = table.resample(table.seat, step), []
            for each in (table, other):
                agent.reseed(step)
                answers.append(
                    (agent.soft_policy(agents.Inputs.of_table(each)).tolist(), agent.move(each))
                )
            assert answers[0] == answers[1]
            differed += not np.array_equal(table.state(), other.state())
    assert differed > 1


@pytest.mark.parametrize("name", ["best", "rollout", "search"])
def test_green_pokers_draws_change_no_move(name):
    deal, agent, played = envs.Table("gelin", 2).record()["deal"], agents.load(name, "gelin"), []
    for draw in range(4):
        table = envs.Table("gelin", deal=deal | {"draws": [draw] * len(deal["draws"])})
        agent.reseed(0)
        while not table.over and not (table.last_move or "").startswith("king"):
            table.play(agent.move(table))
        played.append(table.record()["moves"])
    assert len(played[0]) > 12 and all(moves == played[0] for moves in played)


@every_preset
def test_best_is_small_has_a_card_and_beats_the_heuristic(game, rules):
    weights = weights_of("best", envs.get_game(game), rules)
    assert (
        weights.stat().st_size < 5e6
        and "core-hours" in weights.with_suffix(".md").read_text().lower()
    )
    with warnings.catch_warnings(action="error"):
        result = arena.compare(
            game, "best", "heuristic", 600, 1, rules, stream="tuning", both_ways=False
        )
    assert result.low > 0.1


def test_best_says_when_it_was_trained_for_other_rules():
    with pytest.warns(
        UserWarning, match="0.3 was trained under the rules standard, not standard,decks=1"
    ):
        agents.load("best-0.3", "shengji", {"preset": "standard", "decks": 1})


def test_rollout_beats_the_heuristic_at_a_small_game():
    assert arena.compare("gelin", "rollout", "heuristic", 400, 0, "mini", stream="tuning").low > 0


def test_beliefs_guess_the_partner_better_than_counting_does():
    table = insights.partner_guesses(deals=200).table
    believed, counted = (
        np.average(part["mean"], weights=part["deals"])
        for _, part in table.groupby("agent", sort=False)
    )
    assert believed > counted + 0.02


@every_game
def test_an_agent_that_searches_asks_for_a_table(game):
    step = envs.Batch(game, 2, 0).reset()
    with pytest.raises(envs.InputError, match="needs a table"):
        agents.load("rollout", game).act(step.observation, step.action_mask)


def test_budgets(tiny_run):
    assert (
        agents.load("search", "gelin", budget=16).budget == agents.load("search@16", "gelin").budget
    )
    for spec, budget, message in [
        ("rollout", 1, "budget must be"),
        ("best", 64, "only rollout and search"),
        (f"search={tiny_run}", None, "no beliefs"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agents.load(spec, "banzipao", budget=budget)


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


def test_a_learned_response_gains_on_a_frozen_agent(tmp_path):
    config = response_config("gelin", "heuristic")
    config.updates, config.evaluation.opponents = 12, []
    train(config, tmp_path)
    learned, start = (
        arena.compare("gelin", each, "heuristic", 3000) for each in (tmp_path, "best")
    )
    assert learned.low > start.high
