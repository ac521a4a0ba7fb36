"""A pairing's figure depends on the pair, the rules, the deals and the seed alone."""

import numpy as np
import pytest
from support.policies import last_legal

from paizhuo import agents, arena
from paizhuo.arena.play import duplicate
from paizhuo.arena.play.deals import DealSet
from paizhuo.arena.play.games import play_steps

DRAWING = [
    ("shengji", "random", 30),
    pytest.param("banzipao", "random", 30, marks=pytest.mark.slow),
    ("gelin", "best", 30),
    pytest.param("gelin", "rollout@8", 5, marks=pytest.mark.slow),
    pytest.param("gelin", "search@8", 3, marks=pytest.mark.slow),
]


@pytest.mark.parametrize(("game", "agent", "deals"), DRAWING)
def test_neither_entrants_nor_order_nor_block_size_change_it(game, agent, deals, monkeypatch):
    def in_tournament(*entrants):
        played = arena.tournament(game, list(entrants), deals, 3, progress=None)
        return played._pairings[agent, "heuristic"].returns

    returns = in_tournament(agent, "heuristic")
    loaded = agents.load(agent, game, seed=99)
    assert arena.compare(game, loaded, "heuristic", deals, 3).mean == pytest.approx(returns.mean())
    monkeypatch.setattr(duplicate, "DEALS_AT_ONCE", 13)
    monkeypatch.setattr(duplicate, "SEARCHED_AT_ONCE", 2)
    assert np.array_equal(in_tournament(last_legal, "heuristic", agent), returns)


def test_exchanging_two_agents_that_draw_changes_only_the_sign():
    there = arena.compare("gelin", "best", "random", 50)
    assert there.mean == -arena.compare("gelin", "random", "best", 50).mean


def test_an_agent_against_itself_does_not_mirror_its_games():
    twins = arena.tournament("gelin", {"a": "random", "b": "random"}, 50, progress=None)
    assert twins.matrix.loc["a", "b"] == arena.compare("gelin", "random", "random", 50).mean != 0


def test_chance_by_deal_is_uniform_and_new_at_each_step_and_seed():
    def actions(seed):
        deals = DealSet("gelin", {}, 3000, seed, "tuning", False)
        turns = play_steps(deals.batch(), [agents.load("random", "gelin")] * 2)
        for _, (_, step, actions) in zip(range(2), turns, strict=False):
            legal = step.action_mask
            yield (legal.cumsum(1)[np.arange(3000), actions] - 0.5) / legal.sum(1)

    shares = np.array([*actions(0), *actions(1)])
    assert shares.mean(1) == pytest.approx(0.5, abs=0.02) and shares.std(1).min() > 0.27
    assert np.corrcoef(shares) == pytest.approx(np.eye(4), abs=0.06)
