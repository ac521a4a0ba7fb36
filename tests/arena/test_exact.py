"""The exact figures of Green Poker's mini preset."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from paizhuo import arena, envs
from paizhuo.app.cli import app
from paizhuo.train import load_config, train

# One worker runs these, so that the tree is walked once.
pytestmark = pytest.mark.xdist_group("exact")


def test_solve_finds_the_value_and_saves_its_strategy(tmp_path):
    arguments = ["solve", "gelin", "--rules", "mini", "--json", f"--out={tmp_path / 'solved'}"]
    result = json.loads(CliRunner().invoke(app, arguments).stdout)
    saved = arena.exploit("gelin", tmp_path / "solved", "mini")
    assert saved.exploitability == pytest.approx(result["exploitability"], abs=1e-4)
    assert result["value"] == pytest.approx(-0.52479, abs=0.002)
    assert 0 <= result["exploitability"] <= 0.02


def test_best_is_nearly_unexploitable():
    assert arena.exploit("gelin", "best", "mini").exploitability <= 0.02


def test_the_exact_value_of_random_play_is_what_the_engine_averages():
    arguments = ["exploit", "gelin", "random", "--rules", "mini", "--json"]
    exact = json.loads(CliRunner().invoke(app, arguments).stdout)
    batch, returns = envs.Batch("gelin", 4096, 0, "mini"), []
    batch.reset()
    for _ in range(200):
        done = batch.step(batch.sample()).done
        returns.append(batch.game.statistics(batch.finals(done))["first_return"])
    assert np.concatenate(returns).mean() == pytest.approx(exact["value"], abs=0.04)
    assert exact["exploitability"] > 1


def test_an_illegal_policy_is_named():
    def stubborn(observation, mask):
        return np.zeros(len(mask), int)

    with pytest.raises(envs.InputError, match="stubborn chose an illegal action"):
        arena.exploit("gelin", stubborn, "mini")


@pytest.mark.parametrize(
    ("game", "rules", "reason"),
    [
        ("gelin", None, "use --rules mini"),
        ("gelin", {"preset": "mini", "betting": True}, "betting"),
        ("shengji", None, "too many"),
    ],
)
def test_large_games_are_refused_with_the_reason(game, rules, reason):
    for command in (lambda: arena.solve(game, rules), lambda: arena.exploit(game, "random", rules)):
        with pytest.raises(envs.InputError, match=reason):
            command()


@pytest.mark.slow
def test_descent_soon_brings_a_network_near_the_equilibrium(tmp_path):
    changes = ["updates=2", "games=1024", "evaluation.exploitability=false"]
    train(load_config("gelin-mini-network", changes), tmp_path)
    assert arena.exploit("gelin", tmp_path, "mini").exploitability < 0.6


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("rules=house", "too large to walk"),
        ("opponent=random", "no opponent"),
        ("network.kind=sequence", "cannot read a history"),
    ],
)
def test_descent_refuses_what_it_cannot_list(change, reason, tmp_path):
    with pytest.raises(envs.InputError, match=reason):
        train(load_config("gelin-mini-network", [change]), tmp_path / "run")
    assert not (tmp_path / "run").exists()
