"""Retracing a deal, inferring its hidden cards, and the response that is built on them."""

import itertools

import numpy as np
import pytest
from support import every_variant, random_walk

from paizhuo import agents, arena, envs
from paizhuo.agents.search import particle_filter, response
from paizhuo.agents.search.particle_filter import likely_worlds
from paizhuo.envs.core.inputs import Inputs


@every_variant
def test_a_retraced_world_looks_to_the_seat_as_the_deal_does(game, rules):
    anyone, differed = agents.load("random", game), 0
    for seed in range(3):
        for table in itertools.islice(
            random_walk(envs.Table(game, seed, rules=rules), seed), 0, None, 7
        ):
            if table.over:
                continue
            view, policies = table.view(), [anyone] * table.game.seats
            retrace = particle_filter.Retrace(view, 24, seed)
            worlds, belief = particle_filter._filtered(
                retrace, view, policies, np.random.default_rng(0)
            )
            seen = Inputs.of_worlds(worlds)
            assert (seen.observation == view.observation).all()
            assert (seen.action_mask == view.action_mask).all()
            assert (seen.history == view.history).all() and belief.sum() == pytest.approx(1)
            differed += len(np.unique(worlds.hidden(), axis=0)) > 1
    assert differed


def test_the_beliefs_are_those_of_bayes_rule():
    """In the small game the opponent's two hidden cards can be listed, with their chances."""
    rules, count = "mini,betting=true", 4000
    best, table = agents.load("best", "gelin", rules), envs.Table("gelin", 3, rules=rules)
    expected = {}
    for _ in range(2):
        inputs = Inputs.of_table(table)
        chances = particle_filter._chances(best, inputs)[0] * table.action_mask
        expected[len(expected)] = np.sort(chances[chances > 0])
        table.step(int(chances.argmax()))
    worlds, belief = likely_worlds(table.view(), [best, best], count, np.random.default_rng(0))
    hidden = table.game.hidden.split(worlds.hidden())["hidden"]
    first = np.sort(belief @ hidden[:, 0])[-len(expected[0]) :]
    assert first == pytest.approx(expected[0], abs=0.03)
    assert abs(expected[0][0] - expected[0][-1]) > 0.1


@pytest.mark.parametrize("game", ["gelin", "banzipao"])
def test_the_hidden_cards_change_no_move_of_the_response(game, monkeypatch):
    monkeypatch.setattr(response, "WORLDS", 8)
    heuristic = agents.load("heuristic", game)
    reader = response.ReadingResponse(heuristic, heuristic)
    for table in itertools.islice(random_walk(envs.Table(game, 1)), 9, 24, 5):
        moves = []
        for each in (table, table.resample(table.seat, 5)):
            reader.reseed(0)
            moves.append(reader.move(each))
        assert moves[0] == moves[1]


@pytest.mark.slow
def test_the_response_finds_most_of_what_the_exact_one_does():
    exact = arena.exploit("gelin", "heuristic", "mini").exploitability
    found = arena.respond("gelin", "heuristic", "mini", deals=80, stream="tuning")
    assert found.deals == 80 and found.low < exact and found.mean > 0.7 * exact


@pytest.mark.slow
def test_the_response_wins_nothing_from_an_equilibrium():
    """It would if it saw a hidden card."""
    assert arena.respond("gelin", "best", "mini", deals=80, stream="tuning").low < 0


class Lowest(agents.Player):
    def play(self, view):
        return next(view.legal_moves())


@pytest.mark.parametrize(
    ("agent", "model"), [(Lowest, "best"), ("rollout@8", "heuristic"), ("random", "random")]
)
def test_any_agent_is_answered_within_the_budget(agent, model):
    found = arena.respond("gelin", agent, "mini", minutes=1e-4)
    assert (found.deals, found.modelled_as) == (2, model)
    with pytest.raises(envs.InputError, match="minutes must be"):
        arena.respond("gelin", agent, "mini", minutes=0)
