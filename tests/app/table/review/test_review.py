"""Hints, the marks on a record, and the verdict on a move."""

import json

import pytest
from support import every_game, every_preset, legal_moves
from support.card_table import played_until, script_values
from support.stacking import banzipao, shengji

from paizhuo import agents, envs
from paizhuo.app.table.review import review as reviews
from paizhuo.app.table.review import sentences
from paizhuo.app.table.review.hints import Adviser
from paizhuo.app.table.review.review import Review
from paizhuo.envs.messages import translate


def adviser(agent, table):
    return Adviser(agents.load(agent, table.game.name, table.rules, 0), table.rules)


@every_preset
def test_hints_begin_with_the_agents_move_and_give_each_moves_chance(game, rules, monkeypatch):
    script_values(monkeypatch, lambda *_: 0)
    table = envs.Table(game, 2, rules=rules)
    best = adviser("best", table)
    monkeypatch.setattr(best.agent, "beliefs", lambda _: None)
    while not table.over:
        hint = best.hint(table.view())
        for move, chance in hint.chances.items():
            trial, product = table.copy(), 1.0
            for action in table.actions_of(move):
                product *= best.agent.soft_policy(agents.Inputs.of_table(trial))[0, action]
                trial.step(action)
            assert chance == pytest.approx(product, abs=1e-4)
        assert len({each.move for each in hint.values}) == len(hint.values)
        assert table.game.mixed_strategy or hint.values[0].move == best.agent.move(table)
        table.play(hint.values[0].move)


def test_a_play_that_differs_only_in_suits_is_not_marked():
    table = banzipao("3S 3H", moves=[*["pass"] * 4])
    table.play(legal_moves(table)[0])
    lowest, view = adviser(lambda _, mask: mask.argmax(axis=1), table), table.view()
    assert not lowest.objection(view, "3S") and not lowest.objection(view, "3H")
    assert lowest.objection(view, "3S 3H") in ("3S", "3H")


def test_the_last_trick_of_banzipao_is_remembered():
    moves = [*["pass"] * 4, "call AD", "3S", "5H", "pass", "pass", "pass"]
    record = banzipao("3S", "5H", "AD", moves=moves).record()
    *_, before, after = Review(record, "heuristic").moments(0, 3)
    plays = [(each.seat, each.played[0].name, each.on_top) for each in after.frame.scene.last_trick]
    assert plays == [(0, "3S", False), (1, "5H", True)] and not before.frame.scene.last_trick


@every_game
def test_all_that_is_said_comes_from_the_seats_view_alone(game):
    table = played_until(
        envs.Table(game, 1), lambda t: len(t.record()["moves"]) > 13 and legal_moves(t)[1:]
    )
    other, told = table.resample(table.seat, 1), []
    assert other.render() != table.render()
    for each in (table, other):
        lesson = adviser("heuristic", table).lesson(each.view(), legal_moves(table)[-1])
        told.append([*lesson[:3], sentences.details(lesson.hint, lesson.hint.values)])
    assert told[0] == told[1] and all(told[0][3].values())


@pytest.mark.parametrize(
    ("solo", "margin", "advised", "verdict_on_solo", "verdict_on_pass"),
    [
        (-0.5, 0.2, "pass", "mistake", "agreed"),
        (-0.5, 0.6, "pass", "fine", "agreed"),  # luck could explain it
        (-0.05, 0.01, "pass", "fine", "agreed"),  # sure, but slight
        (0.5, 0.6, "pass", "fine", "agreed"),
        (0.5, 0.2, "solo", "praised", "mistake"),
    ],
)
def test_only_a_clear_difference_counts(
    monkeypatch, solo, margin, advised, verdict_on_solo, verdict_on_pass
):
    script_values(monkeypatch, lambda _, move: solo * (move == "solo"), margin)
    table = banzipao("3S 3H 4D")
    heuristic, view = adviser("heuristic", table), table.view()
    assert heuristic.hint(view).values[0].move == advised
    assert heuristic.lesson(view, "solo").verdict == verdict_on_solo
    assert heuristic.lesson(view, "pass").verdict == verdict_on_pass


def test_a_difference_is_told_in_the_games_own_unit():
    stakes = shengji("3S").scene().stakes
    amounts = [sentences.amount(size, stakes) for size in (0.13, 0.52, 1.1, 1.96, 7.4)]
    assert amounts == ["0.1 levels", "half a level", "a level", "2 levels", "7 levels"]
    assert [translate(each, "zh").strip() for each in amounts[:3]] == ["0.1 级", "半级", "一级"]


def test_the_attackers_chance_is_the_same_whichever_side_asks():
    value = agents.MoveValue("3S", *[0] * 6, win=0.25)
    banker, attacker = (shengji("3S").view(seat) for seat in (0, 1))
    assert [sentences.goal_chance(view, value) for view in (banker, attacker)] == [0.75, 0.25]
    assert sentences.goal_chance(envs.Table("shengji", 0).view(), value) is None


class Counting(agents.Player):
    asked = 0

    def play(self, view):
        Counting.asked += 1
        return next(view.legal_moves())


def test_an_agent_that_thinks_in_whole_moves_is_asked_once_and_plays_nothing_out():
    table = banzipao("3S 3H 4D")
    player, view = adviser(Counting(), table), table.view()
    assert player.objection(view, "solo") == player.lesson(view, "solo").rival.move == "pass"
    assert Counting.asked == 1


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
