"""The one loop that plays worlds on, and the comparison of actions that is built on it."""

import itertools

import numpy as np
import pytest
from support import every_game, random_walk

from paizhuo import agents, envs
from paizhuo.agents.core.composite import BySeat
from paizhuo.agents.search.playouts import returns_after


@every_game
def test_the_heuristics_compiled_loop_ends_as_the_general_one_does(game):
    heuristic = agents.load("heuristic", game)
    view = next(itertools.islice(random_walk(envs.Table(game, 1)), 6, None)).view()
    compiled, general = view.worlds(16, 0), view.worlds(16, 0)
    heuristic.play_on(compiled)
    agents.Agent.play_on(heuristic, general)
    assert not len(compiled.unfinished()) and len(np.unique(compiled.returns)) > 1
    assert np.array_equal(compiled.returns, general.returns)


def test_playing_out_gives_the_returns_and_leaves_the_worlds():
    heuristic, view = agents.load("heuristic", "gelin"), envs.Table("gelin", 0).view()
    returns = heuristic.play_out(worlds := view.worlds(8, 0))
    assert len(worlds.unfinished()) == 8 and returns.any()
    heuristic.play_on(worlds)
    assert np.array_equal(returns, worlds.returns)
    with pytest.raises(envs.InputError, match="not View"):
        heuristic.play_out(view)
    with pytest.raises(envs.InputError, match="plays shengji, not gelin"):
        agents.load("random", "shengji").play_out(worlds)


@pytest.mark.parametrize("depth", [0, 3])
def test_a_depth_is_so_many_decisions(depth):
    heuristic, view = agents.load("heuristic", "gelin"), envs.Table("gelin", 0).view()
    played, stepped = view.worlds(4, 0), view.worlds(4, 0)
    heuristic.play_on(played, depth=depth)
    for _ in range(depth):
        stepped.step(heuristic.act(*stepped.look()))
    assert np.array_equal(played.look()[0], stepped.look()[0])


def test_the_actions_of_a_world_share_their_luck():
    view, anyone = envs.Table("gelin", 0).view(), agents.load("random", "gelin")
    one_world = view.worlds(1, 0).take([0] * 16)
    twice = np.flatnonzero(view.action_mask)[[0, 0]]
    first, second = returns_after(anyone, one_world, twice, np.random.default_rng(0))
    assert np.array_equal(first, second) and len(np.unique(first[:, 0])) > 1


@pytest.mark.parametrize("seat", [0, 1])
def test_each_seat_is_played_by_its_own_agent(seat):
    players = [agents.load("random", "gelin", seed=0)] * 2
    players[seat] = agents.load("heuristic", "gelin")
    worlds = envs.Table("gelin", 0).view().worlds(200, 0)
    BySeat(players).play_on(worlds)
    assert worlds.returns[:, seat].mean() > 1


def test_an_illegal_action_in_an_imagined_deal_names_its_agent():
    def cheat(observation, mask):
        return mask.argmin(axis=1)

    with pytest.raises(envs.PolicyError, match="cheat broke a rule in an imagined deal"):
        agents.load(cheat, "gelin").play_on(envs.Table("gelin", 0).view().worlds(2, 0))
