"""The response that reads an agent and plays its choices out, and the one that is learned."""

import itertools

import pytest
from support import random_walk

from paizhuo import agents, arena, envs
from paizhuo.agents.search import response
from paizhuo.train import response_config, train


@pytest.mark.parametrize("game", ["gelin", "banzipao"])
def test_the_hidden_cards_change_no_move_of_the_response(game):
    heuristic = agents.load("heuristic", game)
    reader = response.ReadingResponse(heuristic, heuristic, budget=8)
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
    assert found.played.low < found.mean < found.played.high
    assert found.mean == pytest.approx(sum(each.mean for each in found.parts.values()))


@pytest.mark.slow
def test_the_response_wins_nothing_from_an_equilibrium():
    """It would if it saw a hidden card."""
    assert arena.respond("gelin", "best", "mini", deals=80, stream="tuning").low < 0


@pytest.mark.slow
def test_the_expected_gains_have_far_less_luck_than_the_returns():
    exact = arena.exploit("gelin", "random", "mini").exploitability
    found = arena.respond("gelin", "random", "mini", deals=40, stream="tuning")
    assert found.low < exact < found.high + 0.2
    assert found.high - found.low < 0.6 * (found.played.high - found.played.low)


class Lowest(agents.Player):
    def play(self, view):
        return next(view.legal_moves())


@pytest.mark.parametrize(
    ("agent", "model"), [(Lowest, "best"), ("rollout@8", "heuristic"), ("random", "random")]
)
def test_any_agent_is_answered_within_the_budget(agent, model):
    found = arena.respond("gelin", agent, "mini", minutes=1e-4)
    assert (found.deals, found.modelled_as) == (2, model)
    assert bool(found.parts) == (agent == model), "a wrong model's expectations are no measure"
    with pytest.raises(envs.InputError, match="minutes must be"):
        arena.respond("gelin", agent, "mini", minutes=0)


@pytest.mark.slow
def test_a_learned_response_gains_on_a_frozen_agent(tmp_path):
    config = response_config("gelin", "heuristic")
    config.updates, config.evaluation.opponents = 2, []
    train(config, tmp_path)
    learned, start = (arena.compare("gelin", each, "heuristic", 300) for each in (tmp_path, "best"))
    assert learned.low > start.high


def test_an_agent_that_waits_on_calls_is_answered_too():
    class Waits(Lowest):
        games_at_once = 2

    waits, plain = (arena.respond("gelin", each, "mini", deals=2) for each in (Waits, Lowest))
    assert waits.mean == plain.mean
