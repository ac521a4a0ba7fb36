"""A person among the agents: the draw, the deals of a match, and the agents on offer."""

import json
from types import SimpleNamespace

import pytest
from support.card_table import finish_deal

from paizhuo import envs
from paizhuo.app.table.frames import Frame
from paizhuo.app.table.play import session as sessions
from paizhuo.app.table.play.live_game import LiveGame
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.web import payloads

CLUB, SEED = {"preset": "club"}, 3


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


@pytest.mark.parametrize(
    ("game", "rules", "agent", "bidder"),
    [
        ("shengji", CLUB, "rollout", "heuristic"),
        ("shengji", CLUB, "search", "best"),
        ("shengji", {"preset": "standard"}, "search", "best"),
        ("banzipao", {}, "search", "best"),
    ],
)
def test_each_step_of_the_bidding_takes_the_same_time_and_nobody_searches(
    monkeypatch, game, rules, agent, bidder
):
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
    session = GameSession(game, rules, agent, 3, False, SEED)
    while session.live.table.phase in ("bid", "solo", "counter"):
        if session.is_my_turn and not session.frame.scene.draw_pass:
            session.play("pass")
        else:
            started = now[0]
            session.go_on()
            assert now[0] - started == pytest.approx(0.1)
    assert {name for name, _ in thoughts} == {bidder}
    assert {could_bid for _, could_bid in thoughts} == {True, game != "shengji"}
    monkeypatch.setattr(LiveGame, "let_move", lambda _, agent: thoughts.append(agent.name))
    while session.is_my_turn:
        session.play(session.adviser.agent.move(session.live.table))
    session.go_on()
    assert thoughts[-1] == agent  # it searches again once the bidding is over


@pytest.mark.parametrize(("game", "rules"), [("gelin", "mini"), ("shengji", "standard")])
def test_a_match_pauses_after_each_deal_and_its_record_has_only_finished_ones(
    monkeypatch, game, rules
):
    monkeypatch.setattr(LiveGame, "save", lambda _: None)  # it would take most of the time
    session, deals = GameSession(game, {"preset": rules}, "random", 0, True, 1), 0
    while not (session.frame.over and session.standing):
        if deals:
            session.go_on()
            assert len(session.record()["deals"]) == deals and not session.frame.log
        finish_deal(session)
        deals += 1
    ended = envs.Table.from_record(session.record())
    assert deals > 1 and ended.over
    assert session.standing == f"you {'win' if ended.returns[0] > 0 else 'lose'} the match"


def test_weights_from_the_command_line_are_offered_for_their_own_game(tiny_run):
    lobby = Lobby(named=[str(tiny_run)])
    assert (lobby.default.game, lobby.default.agent) == ("banzipao", str(tiny_run))
    assert str(tiny_run) not in lobby.menus["shengji"].agents
    assert lobby.sit(lobby.default).adviser.name == str(tiny_run)
    with pytest.raises(envs.InputError, match="trained for banzipao"):
        Lobby("gelin", [str(tiny_run)])
