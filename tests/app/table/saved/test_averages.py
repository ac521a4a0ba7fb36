"""An average counts each deal once, and for the agent that played it."""

import importlib.metadata
import re
import shutil
import sys
import tomllib

import numpy as np
import pytest
import tomli_w
from support.card_table import finish_deal, played_until, resumed, saved

from paizhuo import envs
from paizhuo.agents import shipped
from paizhuo.app.table import opponents
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.saved.averages import Matchup, _write_average, averages
from paizhuo.app.table.saved.games import SavedGame, saved_games
from paizhuo.arena import Estimate
from paizhuo.train import RunFolder, train

pytestmark = pytest.mark.usefixtures("data_folder")


def counts():
    """How many deals are averaged against each opponent."""
    found = averages(saved_games()).items()
    return {each.opponent: int(re.search(r"over (\d+) deal", text)[1]) for each, text in found}


def finished_against(agent, game="gelin", rules=None, match=False):
    finish_deal(session := GameSession(game, rules or {}, str(agent), 0, match, len(saved_games())))
    return session


def test_the_average_is_the_arenas_estimate_for_each_agent(monkeypatch):
    tables = [played_until(envs.Table("gelin", seed)) for seed in range(4)]
    for table in tables:
        saved(table, seat=0)
    saved(tables[0], seat=0, agent="random")
    monkeypatch.setattr("paizhuo.app.table.saved.averages.ENOUGH_DEALS", 4)
    results = {each.opponent: text for each, text in averages(saved_games(), True).items()}
    returns = np.array([[table.returns[0]] for table in tables])
    wanted = Estimate.of_returns(returns, tables[0].game.returns)
    assert f"4 deals, your average is {wanted.mean:+.2f}" in results["heuristic"]
    assert results["heuristic"].endswith(f"(95%: {wanted.low:+.2f} to {wanted.high:+.2f})")
    alone = f"1 deal, your average is {returns[0, 0]:+.2f}: too few deals to tell who is better"
    assert results["random"].endswith(alone)


@pytest.mark.parametrize(
    ("returns", "verdict"),
    [([3, 1] * 15, "clearly ahead"), ([-3, -1] * 15, "clearly behind"), ([3, -2] * 15, "better")],
)
def test_an_average_says_who_is_ahead_only_when_that_is_clear(returns, verdict):
    assert _write_average(Matchup("gelin", "house", "random"), returns, False).endswith(verdict)


def test_each_release_of_best_has_its_own_average_even_within_a_match(monkeypatch):
    today = shipped.RELEASES[-1]
    assert "against best, over 1 deal" in finished_against("best", match=True).average
    monkeypatch.setattr(shipped, "RELEASES", (*shipped.RELEASES, "best-99"))
    session = resumed()
    assert session.average == ""
    finish_deal(session)
    assert len(saved_games()) == 1 and counts() == {today: 1, "best-99": 1}
    assert "against best, over 1 deal" in session.average
    assert f"against {today}, over 2 deals" in finished_against(today).average


def test_games_that_release_0_4_saved_were_against_its_own_best_and_search():
    table = played_until(envs.Table("gelin", 0))
    for agent in ("best", "search", "heuristic"):
        path = SavedGame.named(saved(table, 0, agent)).path.with_suffix(".toml")
        details = tomllib.loads(path.read_text())
        del details["opponents"], details["series"], details["deals_opened"]
        path.write_text(tomli_w.dumps(details))
    assert counts() == {"best-0.4": 1, "search (0.4.0)": 1, "heuristic": 1}
    search = GameSession("gelin", {}, "search", 0, False, 1).matchup.opponent
    assert search == f"search ({importlib.metadata.version('paizhuo')})"


def test_a_run_that_is_trained_further_is_another_opponent(tiny_run, tmp_path):
    run = RunFolder(shutil.copytree(tiny_run, tmp_path / "run"))
    for _ in range(2):
        finished_against(run.path, "banzipao")
    train(run.saved_config(["updates=3"]), run.path, resume=True)
    assert "over 1 deal" in finished_against(run.path, "banzipao").average
    assert sorted(counts().values()) == [1, 2]


def test_a_function_is_another_opponent_once_its_code_has_changed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for choice in ("mask.argmax(1)", "mask.cumsum(1).argmax(1)"):
        (tmp_path / "rival.py").write_text(
            f"calls = []\ndef policy(_, mask):\n    calls.append(0)\n    return {choice}"
        )
        for _ in range(2):
            finished_against("rival:policy")
        del sys.modules["rival"]  # as when the table is started again
        opponents._code_fingerprint.cache_clear()
    assert list(counts().values()) == [2, 2]


def test_a_deal_that_a_seed_deals_again_counts_once():
    first, again = (GameSession("gelin", {}, "heuristic", 0, False, 1) for _ in range(2))
    for session in (first, again, again):
        finish_deal(session)
    assert len(saved_games()) == 3 and counts() == {"heuristic": 2}
