"""Green Poker as an OpenSpiel game, and the exact figures of its mini preset."""

import json
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from typer.testing import CliRunner

import paizhuo.envs.openspiel  # noqa: F401 (registers the game)
from paizhuo import arena, envs
from paizhuo.app.cli import app
from paizhuo.arena.exploitability.exact import tree_of
from paizhuo.envs.tree.sequence_form import sequence_form
from paizhuo.train import load_config, train

# One worker runs these, so that the tree is walked once.
pytestmark = pytest.mark.xdist_group("exact")


@pytest.mark.parametrize(
    "parameters", [{}, {"preset": "mini"}, {"preset": "mini", "options": "betting:true"}]
)
def test_openspiels_own_test_passes(parameters):
    game = pyspiel.load_game("paizhuo_gelin", parameters)
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)


def test_the_tree_has_the_stated_size_and_each_information_set_its_own_observation():
    tree = tree_of("gelin", "mini")
    root = tree.cached.new_initial_state()
    pending, histories = [root.child(deal) for deal in root.legal_actions()], 0
    assert len(pending) == 36
    while pending:
        state = pending.pop()
        histories += not state.is_chance_node()
        pending += [state.child(action) for action in state.legal_actions()]
    assert histories == 244_764
    assert len(tree.information_sets) == 44_616
    assert len({each.observation.tobytes() for each in tree.information_sets.values()}) == 44_616


@pytest.mark.slow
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


def test_without_openspiel_the_command_says_how_to_install_it():
    script = "import sys; sys.modules['pyspiel'] = None; from paizhuo.app.cli import main; main()"
    arguments = [sys.executable, "-c", script, "solve", "gelin", "--rules", "mini"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 1
    assert "pip install open-spiel" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_the_sequence_form_has_the_values_that_openspiel_finds():
    form = sequence_form(envs.get_game("gelin"), "mini")
    assert len(form.counts) == 44_616
    uniform = 1 / form.counts.repeat(form.counts)
    plan = form.realisation(uniform)

    def best(level, values):
        counts = form.counts[level.sets]
        is_top = values == np.maximum.reduceat(values, level.firsts).repeat(counts)
        return is_top / np.add.reduceat(is_top, level.firsts, dtype=int).repeat(counts)

    exact = arena.exploit("gelin", "random", "mini")
    assert form.values(plan, best)[-1] / 2 == pytest.approx(exact.exploitability)
    _, payoff, first, second = form.endings
    assert (payoff * plan[first] * plan[second]).sum() == pytest.approx(exact.value)
    assert form.reach(plan)[form.levels[0].firsts].sum() == pytest.approx(2)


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
