"""Green Poker's mini preset as a tree, whose size and values OpenSpiel checks."""

import itertools

import numpy as np
import pyspiel
import pytest

from paizhuo import envs
from paizhuo.envs.openspiel import load_game
from paizhuo.envs.tree.nodes import small_game_root
from paizhuo.envs.tree.sequence_form import sequence_form
from paizhuo.envs.tree.solver import cfr_plus

# One worker runs all that need the tree, so that it is walked once.
pytestmark = pytest.mark.xdist_group("exact")


@pytest.fixture
def form():
    return sequence_form(envs.get_game("gelin"), "mini")


def test_each_information_set_has_its_own_observation(form):
    assert len(form.counts) == len({each.tobytes() for each in form.observation}) == 44_616
    plan = form.realisation(1 / form.counts.repeat(form.counts))
    assert form.reach(plan)[form.levels[0].firsts].sum() == pytest.approx(2)
    assert set(map(bytes, form.positions()[0])) == set(map(bytes, form.observation))


def test_a_set_has_the_view_of_its_seat(form):
    for each in range(0, len(form.counts), 499):
        view = form.view(each)
        assert view.seat == form.seats[each]
        assert np.array_equal(view.observation, form.observation[each])


def test_the_views_of_a_tree_are_those_of_a_table_with_the_same_moves():
    random, root, kings = np.random.default_rng(0), small_game_root("gelin", "mini"), 0
    for _ in range(40):
        node = root
        while not node.over:
            if not node.outcomes:
                view = node.view(node.seat)
                assert np.array_equal(view.observation, node.observe(node.seat))
                replayed = envs.View.from_record(view.record())
                assert np.array_equal(replayed.observation, view.observation)
                assert np.array_equal(replayed.history, view.history)
            node = node.child(int(random.choice(node.outcomes or node.legal_actions)))
        kings += any(move.startswith("king") for _, move in view.moves)
    assert kings


@pytest.mark.slow
def test_openspiel_finds_the_same_tree_and_measures_a_strategy_alike(form):
    strategy = next(itertools.islice(cfr_plus(form), 9, None))
    chances = dict(
        zip(map(bytes, form.observation), np.split(strategy, form.starts[1:-1]), strict=True)
    )
    game = pyspiel.convert_to_cached_tree(load_game(form.game, form.rules))
    root = game.new_initial_state()
    pending, histories, table = [root.child(deal) for deal in root.legal_actions()], 0, {}
    assert len(pending) == 36
    while pending:
        state = pending.pop()
        histories += not state.is_chance_node()
        pending += [state.child(action) for action in state.legal_actions()]
        if state.is_player_node() and (key := state.information_state_string()) not in table:
            own = chances[np.array(state.observation_tensor(), np.int8).tobytes()]
            table[key] = list(zip(state.legal_actions(), own.tolist(), strict=True))
    assert (histories, len(table)) == (244_764, len(form.counts))
    policy = pyspiel.TabularPolicy(table)
    value = pyspiel.expected_returns(root, policy, -1, True)[0]
    assert form.value(strategy) == pytest.approx(value)
    assert form.exploitability(strategy) == pytest.approx(pyspiel.exploitability(game, policy))
