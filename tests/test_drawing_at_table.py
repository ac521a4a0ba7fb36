"""The card table where Shengji is bid during the draw."""

import json
import re

import pytest

from paizhuo import envs
from paizhuo.app.table import console, views
from paizhuo.app.table.sitting import Sitting
from paizhuo.app.table.watching import Frame

CLUB, SEED = {"preset": "club"}, 3


@pytest.mark.parametrize("seat", [2, 3])
def test_a_person_is_asked_only_with_a_bid_to_make_and_sees_only_drawn_cards(seat):
    sitting = Sitting("shengji", CLUB, "heuristic", seat, False, SEED)
    table = envs.Table("shengji", SEED, rules=CLUB)
    drawn, asked = table.record()["deal"]["hands"][seat].split(), 0
    while sitting.frame.scene.draw_pass:
        sent = views.of_sitting(sitting, "en")
        hands = [[card["name"] for card in place["hand"] if card] for place in sent["places"]]
        count = (sitting.turn - (seat - table.record()["deal"]["dealer"]) % 4) // 4 + 1
        assert sorted(hands.pop(seat)) == sorted(drawn[:count]) and not any(hands)
        elsewhere = views.of_frame(Frame.opening(table.resample(seat, 1), seat), "en")
        assert json.dumps({key: sent[key] for key in elsewhere}) == json.dumps(elsewhere)
        assert sent["my_turn"] == (table.seat == seat and table.action_mask.sum() > 1)
        asked += sent["my_turn"]
        sitting.play("过") if sent["my_turn"] else sitting.go_on()
        table.play(sitting._table.record()["moves"][sitting.turn - 1])
    assert sitting.turn == 100 and 0 < asked < 25


def test_no_agent_thinks_between_two_cards_of_a_draw():
    sitting = Sitting("shengji", CLUB, "heuristic", 3, False, SEED)
    while not sitting.is_my_turn:
        sitting.go_on()
        sitting.opponent = None
    assert sitting.turn > 4


def test_the_chinese_terminal_takes_the_pass_that_it_prompts_for(monkeypatch, capsys):
    sitting = Sitting("shengji", CLUB, "heuristic", 3, False, SEED)
    monkeypatch.setattr(
        "builtins.input", lambda _: "过" if sitting.frame.scene.draw_pass else "退出"
    )
    console.play(sitting, "zh")
    text = capsys.readouterr().out
    choices = re.findall("亮主，或者过\n  着法的写法：(.*)", text)
    assert sitting.turn >= 100 and len(choices) > 1
    assert all(each.startswith("亮 ") for each in choices[:-1]) and text.count("号位：过\n") < 4
