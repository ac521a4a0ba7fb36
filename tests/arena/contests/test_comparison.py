from dataclasses import astuple

import numpy as np
import pytest
from support import MATCH_GAMES, TINY, every_preset
from support.policies import first_legal

from paizhuo import agents, arena, envs
from paizhuo.arena.play import duplicate
from paizhuo.train import load_config, train


@every_preset
def test_a_deterministic_agent_against_itself_is_exactly_zero(game, rules):
    result = arena.compare(game, "heuristic", "heuristic", 60, rules=rules)
    assert (result.mean, result.low, result.high) == (0, 0, 0)


@pytest.mark.parametrize("game", list(envs.GAMES))
def test_the_result_is_over_exactly_the_first_deals_of_the_benchmark(game, monkeypatch):
    monkeypatch.setattr(duplicate, "DEALS_AT_ONCE", 3)
    mine, theirs = agents.load("heuristic", game), agents.load(first_legal, game)
    returns = np.zeros((7, len(mine.game.lineups)))
    for number, lineup in np.ndindex(returns.shape):
        table, seats = (
            envs.Table(game, 4, stream="benchmark", number=number),
            mine.game.lineups[lineup],
        )
        while not table.over:
            table.play((mine if table.seat in seats else theirs).move(table))
        returns[number, lineup] = table.returns[seats[0]]
    result = arena.compare(game, mine, theirs, deals=7, seed=4)
    expected = arena.Estimate.of_returns(returns, mine.game.returns)
    assert (result.mean, result.low, result.high) == pytest.approx(astuple(expected))
    assert result.mean == pytest.approx(returns.mean())
    assert (result.win_rate, result.loss_rate) == ((returns > 0).mean(), (returns < 0).mean())


def test_banzipao_is_reported_both_ways():
    forward = arena.compare("banzipao", "heuristic", first_legal, 200)
    backward = arena.compare("banzipao", first_legal, "heuristic", 200)
    assert forward.reverse.mean == backward.mean != -forward.mean
    assert forward.edge.mean == pytest.approx((forward.mean - backward.mean) / 2)
    assert forward.edge.low == pytest.approx(-backward.edge.high)
    assert arena.compare("gelin", "heuristic", first_legal, 2).reverse is None


def test_a_seed_repeats_its_result():
    results = [arena.compare("gelin", "random", "random", 100, seed).mean for seed in (1, 1, 2)]
    assert results[0] == results[1] != results[2]


@pytest.mark.parametrize("game", MATCH_GAMES)
def test_matches(game):
    result = arena.compare(game, "heuristic", "random", 20, match=True)
    assert result.win_rate + result.loss_rate == 1
    assert 0.8 < result.mean == pytest.approx(result.win_rate - result.loss_rate)


def test_forgetting_the_rules_that_a_network_learned_is_an_error(tmp_path):
    train(load_config("banzipao", [*TINY, "updates=1", "rules.two_bombs=true"]), tmp_path)
    with pytest.raises(envs.InputError, match="trained under the rules house,two_bombs=true"):
        arena.compare("banzipao", tmp_path, "random", 4)
    assert arena.compare("banzipao", tmp_path, "random", 4, rules={"two_bombs": True}).deals == 4


def test_the_interval_covers_a_known_truth_95_times_in_100():
    # Two copies of one random agent are equal, but only on average.
    results = [arena.compare("gelin", "random", "random", 30, seed, "mini") for seed in range(1000)]
    assert 0.93 < np.mean([each.low <= 0 <= each.high for each in results]) < 0.97
