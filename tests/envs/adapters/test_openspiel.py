"""Green Poker does what OpenSpiel's own Python games do."""

import copy
import importlib
import pickle
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts
from support import python

import paizhuo.envs.openspiel  # noqa: F401 (registers the game)
from paizhuo import envs


@pytest.fixture(params=[{}, {"preset": "mini", "options": "betting:true mini:true"}], ids=str)
def game(request):
    return pyspiel.load_game("paizhuo_gelin", request.param)


def states(game, seed=0):
    state, random = game.new_initial_state(), np.random.default_rng(seed)
    while not state.is_terminal():
        yield state
        state = state.child(random.choice(state.legal_actions()))
    yield state


def described(state):
    return (
        state.history(),
        str(state),
        state.legal_actions(),
        state.returns(),
        str(state.get_game()),
    )


def test_states_and_games_survive_copying_pickling_and_serialising(game):
    for twin in (copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        assert list(map(described, states(twin))) == list(map(described, states(game)))
    for state in states(game):
        twins = [
            copy.deepcopy(state),
            pickle.loads(pickle.dumps(state)),
            game.deserialize_state(state.serialize()),
            pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1],
        ]
        for twin in twins:
            assert described(twin) == described(state)
            for action in state.legal_actions()[:1]:
                assert described(twin.child(action)) == described(state.child(action))


def test_a_pickled_state_opens_in_a_process_that_has_imported_nothing(tmp_path):
    *_, state = states(pyspiel.load_game("paizhuo_gelin"))
    (tmp_path / "state").write_bytes(pickle.dumps(state))
    script = "import pickle; print(pickle.load(open('state', 'rb')).returns())"
    assert python("-c", script, cwd=tmp_path).strip() == str(state.returns())


def test_a_resampled_state_depends_only_on_what_the_player_has_seen(game):
    changed = 0
    for state in (each for seed in range(4) for each in states(game, seed)):
        for player in () if state.is_chance_node() else (0, 1):
            world = state.resample_from_infostate(player, lambda: 0.25)
            assert world.information_state_string(player) == state.information_state_string(player)
            assert world.current_player() == state.current_player()
            other = state.resample_from_infostate(player, lambda: 0.5)
            assert other.resample_from_infostate(player, lambda: 0.25).history() == world.history()
            changed += other.history() != world.history()
    assert changed > 20


def test_the_ismcts_bot_plays_a_deal(game):
    random = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, random), 2, 4, random_state=random)
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(0 if state.is_chance_node() else bot.step(state))
    assert sum(state.returns()) == 0 and len(state.history()) > 4


@pytest.mark.parametrize(
    "parameters", [{}, {"preset": "mini"}, {"preset": "mini", "options": "betting:true"}]
)
def test_openspiels_own_test_passes(parameters):
    game = pyspiel.load_game("paizhuo_gelin", parameters)
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)


def test_without_openspiel_the_import_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "paizhuo.envs.adapters.openspiel")
    with pytest.raises(envs.InputError, match="pip install open-spiel"):
        importlib.import_module("paizhuo.envs.adapters.openspiel")
