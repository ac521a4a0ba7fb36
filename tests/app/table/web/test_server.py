"""The table's server, its hints, and the terminal."""

import io
import mimetypes
import re
import socket
from urllib.parse import urlsplit

import pytest
from fastapi.testclient import TestClient
from support import cases, every_game, every_preset, legal_moves, play_deal
from support.browsing import served
from support.stacking import banzipao

from paizhuo import agents, envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.review.hints import likely_moves, objection
from paizhuo.app.table.review.review import Review
from paizhuo.app.table.terminal.play import play
from paizhuo.app.table.terminal.replay import step_through
from paizhuo.app.table.web import routes, server

HOME = "http://127.0.0.1:8000"
GELIN = {"game": "gelin", "rules": "house", "agent": "heuristic", "seat": 0, "match": False}


@pytest.fixture
def client():
    return TestClient(server.application(routes.for_play(Lobby(seed=5))), HOME)


def seated(client, **changes):
    return "/api/sittings/" + client.post("/api/sittings", json=GELIN | changes).json()["key"]


def test_the_page_is_served_with_its_own_types_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    expected = {".css": "css", ".html": "html", ".js": "javascript", ".svg": "svg"}
    for suffix in expected:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    client = TestClient(server.application(routes.for_play(Lobby(seed=5))), HOME)
    for path in server.PAGE.iterdir():
        assert expected[path.suffix] in client.get(f"/{path.name}").headers["content-type"]


def test_it_listens_on_the_loopback_address_alone():
    with served("play") as address:
        assert urlsplit(address).hostname == "127.0.0.1"
        # This would be refused if the server had taken the port on every address.
        socket.create_server(("127.0.0.2", urlsplit(address).port)).close()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "cards.example"},
        {"Host": "127.0.0.1.cards.example:8000"},
        {"Origin": "http://cards.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(client, headers):
    assert client.get("/api/start", headers={"Origin": HOME}).status_code == 200
    assert client.get("/api/start", headers=headers).status_code in (400, 403)
    assert client.post("/api/sittings", json=GELIN, headers=headers).status_code in (400, 403)


def test_the_page_can_choose_only_what_is_offered(client, tiny_run):
    for agent in (str(tiny_run), "os:getcwd", f"search={tiny_run}", "rollout@4096"):
        answer = client.post("/api/sittings", json=GELIN | {"game": "banzipao", "agent": agent})
        assert answer.status_code == 400 and "unknown agent" in answer.json()["detail"]
    for change in ({"rules": "x"}, {"game": "x"}, {"seat": 2}, {"seat": "0"}, {"path": "."}):
        assert client.post("/api/sittings", json=GELIN | change).status_code in (400, 422)
    assert client.get("/api/sittings/nobody").status_code == 404
    assert client.get("/%2e%2e/server.py").status_code == 404


def test_weights_from_the_command_line_are_offered_for_their_own_game(tiny_run):
    lobby = Lobby(named=[str(tiny_run)])
    assert (lobby.default.game, lobby.default.agent) == ("banzipao", str(tiny_run))
    assert str(tiny_run) not in lobby.menus["shengji"].agents
    assert lobby.sit(lobby.default).adviser.name == str(tiny_run)
    with pytest.raises(envs.InputError, match="trained for banzipao"):
        Lobby("gelin", [str(tiny_run)])


def test_a_request_sent_twice_acts_once(client):
    game = seated(client)
    move = client.get(f"{game}/hint").json()["moves"][0]["move"]
    first, second = (client.post(game, json={"turn": 0, "move": move}).json() for _ in range(2))
    assert first == second and first["turn"] == 1


def test_nothing_can_be_had_out_of_turn(client):
    game = seated(client, seat=1)
    for answer, reason in [
        (client.get(f"{game}/hint"), "not your turn"),
        (client.post(game, json={"turn": 0, "move": "hide B2"}), "not your turn"),
        (client.get(f"{game}/record"), "must wait"),
        (client.post(seated(client), json={"turn": 0}), "is your turn"),
    ]:
        assert answer.status_code == 400 and reason in answer.json()["detail"]


@pytest.mark.parametrize(("game", "rules"), [("gelin", "mini"), ("shengji", "standard")])
def test_a_match_pauses_after_each_deal_and_its_record_has_only_finished_ones(game, rules):
    session, deals = GameSession(game, {"preset": rules}, "random", 0, True, 1), 0
    while not (session.frame.over and session.standing):
        if deals:
            session.go_on()
            assert len(session.record()["deals"]) == deals and not session.frame.log
        play_deal(session)
        deals += 1
    ended = envs.Table.from_record(session.record())
    assert deals > 1 and ended.over
    assert session.standing == f"you {'win' if ended.returns[0] > 0 else 'lose'} the match"


def test_the_last_trick_of_banzipao_is_remembered():
    moves = [*["pass"] * 4, "call AD", "3S", "5H", "pass", "pass", "pass"]
    record = banzipao("3S", "5H", "AD", moves=moves).record()
    *_, before, after = Review(record, "heuristic").moments(0, 3)
    plays = [(each.seat, each.played[0].name, each.on_top) for each in after.frame.scene.last_trick]
    assert plays == [(0, "3S", False), (1, "5H", True)] and not before.frame.scene.last_trick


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


@every_game
def test_a_deal_in_the_terminal(game, monkeypatch, capsys, tmp_path):
    session = GameSession(game, {}, "heuristic", 0, False, 5)
    opening = iter(["save", "nonsense", "hint"])
    ending = iter(["save", "save", "quit"])

    def typed(_):
        return next(ending) if session.frame.over else next(opening, session.hint()[0].move.lower())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", typed)
    play(session, "en")
    text = capsys.readouterr().out
    assert "must wait for the end" in text and re.search(r"best: .* \(\d+%\)", text)
    assert "your total is" in text and len(list(tmp_path.iterdir())) == 2
    assert envs.Table.from_record(envs.load_record(f"{game}.json")).over


def test_stepping_through_a_record_in_the_terminal(monkeypatch, capsys):
    review = Review(cases("gelin")[0]["record"], "heuristic")
    marks = [at for at, moment in enumerate(review.moments(0, 1)) if moment.instead]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\nb\nm\nq\n"))
    step_through(review, 1, "en")
    text = capsys.readouterr().out
    assert [*map(int, re.findall(r"^(\d+) / ", text, re.MULTILINE))] == [0, 1, 2, 1, marks[0]]
    assert text.count("heuristic would have played") == 1
