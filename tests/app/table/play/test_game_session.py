"""The card table where Shengji is bid during the draw."""

import json
import re
from types import SimpleNamespace

import pytest

from paizhuo import envs
from paizhuo.app.table.frames import Frame
from paizhuo.app.table.play import session as sessions
from paizhuo.app.table.play.live_game import LiveGame
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.terminal.play import play
from paizhuo.app.table.web import payloads

CLUB, SEED = {"preset": "club"}, 3


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(sessions, "BIDDING_STEP", 0)


@pytest.mark.parametrize("seat", [2, 3])
def test_cards_come_one_by_one_and_nothing_sent_depends_on_the_other_hands(seat):
    session = GameSession("shengji", CLUB, "heuristic", seat, False, SEED)
    drawn = envs.Table("shengji", SEED, rules=CLUB).record()["deal"]["hands"][seat].split()
    count = could_bid = asked = 0
    if session.frame.scene.to_move != seat:
        session.go_on()
    while session.frame.scene.draw_pass:
        sent, table, count = payloads.of_session(session, "en"), session.live.table, count + 1
        hands = [[card["name"] for card in place["hand"] if card] for place in sent["places"]]
        assert sorted(hands.pop(seat)) == sorted(drawn[:count]) and not any(hands)
        elsewhere = payloads.of_frame(Frame.opening(table.resample(seat, 1), seat), "en")
        assert json.dumps({key: sent[key] for key in elsewhere}) == json.dumps(elsewhere)
        assert table.seat == seat and sent["my_turn"] == (table.action_mask.sum() > 1)
        could_bid, asked = could_bid + sent["my_turn"], asked + sent["new_choice"]
        session.go_on()
    assert (count, session.turn) == (25, 100) and 0 < asked < could_bid
    bids = [move for move in session.live.table.record()["moves"] if move != "pass"]
    assert len(session.frame.log) == len(bids) > 0


def test_each_step_of_the_bidding_takes_the_same_time_and_nobody_searches(monkeypatch):
    now, thoughts, let_move = [0.0], [], LiveGame.let_move

    def think(episode, agent):
        thoughts.append((agent.name, episode.table.action_mask.sum() > 1))
        now[0] += 0.02 * thoughts[-1][1]
        let_move(episode, agent)

    clock = SimpleNamespace(
        monotonic=lambda: now[0], sleep=lambda time: now.append(now.pop() + time)
    )
    monkeypatch.setattr(sessions, "time", clock)
    monkeypatch.setattr(sessions, "BIDDING_STEP", 0.1)
    monkeypatch.setattr(LiveGame, "let_move", think)
    session = GameSession("shengji", CLUB, "rollout", 3, False, SEED)
    while session.live.table.phase == "bid":
        if session.is_my_turn and not session.frame.scene.draw_pass:
            session.play("pass")
        else:
            started = now[0]
            session.go_on()
            assert now[0] - started == pytest.approx(0.1)
    assert set(thoughts) == {("heuristic", False), ("heuristic", True)}


def test_the_chinese_terminal_takes_the_pass_that_it_prompts_for(monkeypatch, capsys):
    session = GameSession("shengji", CLUB, "heuristic", 3, False, SEED)
    monkeypatch.setattr(
        "builtins.input", lambda _: "过" if session.frame.scene.draw_pass else "退出"
    )
    play(session, "zh")
    text = capsys.readouterr().out
    choices = re.findall("亮主，或者过\n  着法的写法：(.*)", text)
    assert session.turn >= 100 and 1 < len(choices) < 8
    assert all(each.startswith("亮 ") for each in choices[:-1]) and text.count("号位：过\n") < 4
