"""Hints, the marks on a record, and what a marked move cost."""

import json
import math

import pytest
from support import every_preset, legal_moves
from support.card_table import played_until
from support.stacking import banzipao, shengji

from paizhuo import agents, envs
from paizhuo.app.table.review import costs
from paizhuo.app.table.review import review as reviews
from paizhuo.app.table.review.costs import WORLDS, cost_of
from paizhuo.app.table.review.hints import likely_moves, objection
from paizhuo.app.table.review.review import Review


@every_preset
def test_hints_begin_with_the_agents_move_and_give_each_moves_chance(game, rules):
    table, agent = envs.Table(game, 2, rules=rules), agents.load("best", game, rules)
    while not table.over:
        advice = likely_moves(agent, table)
        for move, chance, _ in advice:
            trial, product = table.copy(), 1.0
            for action in table.actions_of(move):
                product *= agent.soft_policy(agents.Inputs.of_table(trial))[0, action]
                trial.step(action)
            assert chance == pytest.approx(product)
        assert len({each.move for each in advice}) == len(advice)
        assert table.game.mixed_strategy or advice[0].move == agent.move(table)
        table.play(advice[0].move)


def test_a_play_that_differs_only_in_suits_is_not_marked():
    table = banzipao("3S 3H", moves=[*["pass"] * 4])
    table.play(legal_moves(table)[0])
    lowest = agents.load(lambda _, mask: mask.argmax(axis=1), "banzipao")
    assert not objection(lowest, table, "3S") and not objection(lowest, table, "3H")
    assert objection(lowest, table, "3S 3H")[0].chance == 1


def test_the_last_trick_of_banzipao_is_remembered():
    moves = [*["pass"] * 4, "call AD", "3S", "5H", "pass", "pass", "pass"]
    record = banzipao("3S", "5H", "AD", moves=moves).record()
    *_, before, after = Review(record, "heuristic").moments(0, 3)
    plays = [(each.seat, each.played[0].name, each.on_top) for each in after.frame.scene.last_trick]
    assert plays == [(0, "3S", False), (1, "5H", True)] and not before.frame.scene.last_trick


def test_a_cost_comes_from_the_seats_view_alone_and_finds_a_blunder(monkeypatch):
    monkeypatch.setattr(costs, "WORLDS", WORLDS)
    table, player = banzipao("3S 3H 4D"), agents.load("heuristic", "banzipao")
    cost = cost_of(table.view(), "solo", "pass", player)
    assert cost.low > 0 and cost == cost_of(table.resample(0, 1).view(), "solo", "pass", player)
    assert cost_of(table.view(), "pass", "solo", player).mean == -cost.mean


def test_a_move_of_several_cards_costs_nothing_against_itself():
    table, player = shengji("AS AS KS KS"), agents.load("heuristic", "shengji")
    cost = cost_of(table.view(), "AS AS KS KS", "KS KS AS AS", player)
    assert cost.mean == 0 and math.isfinite(cost.high)


def test_a_long_match_is_read_only_as_far_as_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(reviews, "CHECKED_AT_ONCE", 1)
    record = played_until(
        envs.Table("gelin", 1, rules="mini", match=True), lambda _: False
    ).record()
    record = json.loads(json.dumps(record))
    record["deals"][2]["moves"][1] = "raise"
    review = Review(record, "heuristic")
    assert review.frames(1, None)[-1].over
    for _ in range(2):
        with pytest.raises(envs.InputError, match="deal 3, move 2"):
            review.frames(2, None)
