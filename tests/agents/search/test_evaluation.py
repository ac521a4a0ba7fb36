"""What whole moves are worth, and which of them are tried."""

import itertools

import pytest
from support import every_game

from paizhuo import agents, envs
from paizhuo.agents.search.candidates import candidates, likely_moves


def until(game, rules, seed, is_wanted):
    heuristic, table = agents.load("heuristic", game), envs.Table(game, seed, rules=rules)
    while not is_wanted(table.view()):
        table.play(heuristic.move(table))
    return table


def has_choice(view):
    return len([*itertools.islice(view.legal_moves(), 2)]) == 2


@every_game
@pytest.mark.parametrize("name", ["heuristic", "best", "search@8"])
def test_the_moves_come_best_first_and_include_the_agents_own(game, name):
    table = until(game, None, 4, lambda view: len(view.moves) > 14 and has_choice(view))
    agent, view = agents.load(name, game, seed=0), table.view()
    values = agent.evaluate(view)
    assert [it.value for it in values] == sorted((it.value for it in values), reverse=True)
    assert values[0].loss == values[0].loss_high == 0 and len(values) > 1
    for each in values:
        assert each.low <= each.value <= each.high and 0 <= each.win <= 1
        assert each.loss_low <= each.loss <= each.loss_high
        assert each.value == pytest.approx(values[0].value - each.loss)
    assert agent.move(view) in [each.move for each in values]
    assert agent.evaluate(table.resample(view.seat, 3).view()) == values


def test_a_value_is_the_mean_return_of_playing_on():
    heuristic, view = agents.load("heuristic", "banzipao"), envs.Table("banzipao", 1).view()
    for each in heuristic.evaluate(view, ["solo", "pass"]):
        worlds = view.worlds(2000, 0)
        worlds.play(each.move)
        returns = heuristic.play_out(worlds)[:, view.seat]
        assert each.low <= returns.mean() <= each.high
        assert each.win == pytest.approx((returns > 0).mean(), abs=0.15)


def test_a_network_knows_a_hopeless_solo_and_its_chance_of_a_win():
    stays, goes = agents.load("best", "banzipao").evaluate(envs.Table("banzipao", 1).view())
    assert (stays.move, goes.move) == ("pass", "solo")
    assert goes.loss_low > 4 and goes.win < 0.2 < stays.win


@pytest.mark.parametrize(
    ("moves", "cause"),
    [("pass", "a list"), ([], "from 1"), ([3], "text"), (["call 2S"], "cannot play")],
)
def test_bad_moves_are_refused(moves, cause):
    with pytest.raises(envs.InputError, match=cause):
        agents.load("best", "banzipao").evaluate(envs.Table("banzipao", 1).view(), moves)


def test_millions_of_moves_are_refused_at_once():
    view = until("shengji", "club", 0, lambda view: view.phase == "bury").view()
    with pytest.raises(envs.InputError, match="from 1 to 256"):
        agents.load("heuristic", "shengji").evaluate(view, view.legal_moves())


def test_a_users_function_is_evaluated_and_a_player_is_refused():
    class First(agents.Player):
        def play(self, view):
            return next(view.legal_moves())

    view = envs.Table("banzipao", 1).view()
    values = agents.load(lambda _, masks: masks.argmax(1), "banzipao").evaluate(view)
    assert (values[0].move, values[0].value) == ("solo", 9)  # since the others would only pass
    with pytest.raises(envs.InputError, match="cannot play deals out"):
        agents.load(First, "banzipao").evaluate(view)


def test_few_moves_are_all_tried_and_their_chances_sum_to_one():
    def is_wanted(view):
        return view.phase == "lead" and 5 <= len([*itertools.islice(view.legal_moves(), 13)]) <= 12

    view, best = until("shengji", "club", 1, is_wanted).view(), agents.load("best", "shengji")
    found = candidates(best, view, floor=0.5)
    assert {each.move for each in found} == set(view.legal_moves())
    assert sum(each.probability for each in found) == pytest.approx(1)
    assert found[0].move == best.move(view) == likely_moves(best, view, 4)[0][0]


@pytest.mark.parametrize("rules", ["club", "house"])
def test_among_many_moves_the_heuristics_and_plain_ones_are_tried_and_all_are_legal(rules):
    best, heuristic = (agents.load(name, "shengji") for name in ("best", "heuristic"))
    table, counts = until("shengji", rules, 3, lambda view: view.phase == "bury"), []
    for _ in range(30):
        view = table.view()
        found = candidates(best, view, floor=1)  # so only the policy's own
        assert all(tuple(view.actions_of(each.move)) == each.actions for each in found)
        assert {best.move(view), heuristic.move(view)} <= {each.move for each in found}
        counts.append(len(found))
        table.play(found[-1].move)
    assert counts[0] > 1 and 4 < max(counts) <= 12
