"""`paizhuo serve`: on the standard streams, and over HTTP."""

import io
import json
import shlex
import sys
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from support import every_game
from support.card_table import HOME, new_client, played_until

from paizhuo import agents, arena, envs
from paizhuo.agents.bots.protocol import LONGEST_MESSAGE, request_for
from paizhuo.app.bot.web import application

TABLE = envs.Table("gelin", 0)
GOOD = json.dumps({"position": TABLE.view().record()}).encode()
MOVE = {"move": agents.load("heuristic", "gelin").move(TABLE)}
BAD = {
    b"hello": "not valid JSON",
    b"\xff\xfe": "not valid JSON",
    b"[" * 100_000: "nested",
    b"[]": "is an object with the keys position",
    b"{}": "no 'position'",
    b'{"position": 3}': "a position is an object",
    b'{"\\ud800": 3}': "unknown request key",
    GOOD.replace(b"gelin", b"shengji"): "plays gelin",
    GOOD.replace(b"[]", b'["dance"]'): "move 1",
    json.dumps({"position": TABLE.view(1 - TABLE.seat).record()}).encode(): "is to move",
    b" " * LONGEST_MESSAGE + GOOD: "too large",
    b" " * 2 * LONGEST_MESSAGE + GOOD: "too large",
}


@pytest.fixture
def served(paizhuo, monkeypatch):
    def answers(lines, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n".join(lines))))
        code, text = paizhuo("serve", *arguments)
        assert code == 0
        return [json.loads(line) for line in text.splitlines()]

    return answers


@pytest.fixture
def client():
    return TestClient(application(agents.load("heuristic", "gelin")), HOME)


@every_game
def test_a_served_agent_plays_the_deal_that_it_plays_in_the_process(served, game):
    rules = "club" if game == "shengji" else None
    record = played_until(envs.Table(game, 3, rules=rules), agent="best").record()
    *tables, _ = envs.Table.replay(record)
    lines = [json.dumps(request_for(table.view())).encode() for table in tables]
    assert served(lines, game, "best", "--seed=0") == [{"move": it} for it in record["moves"]]


@pytest.mark.slow
@every_game
def test_so_does_one_in_another_process(game, tmp_path):
    command = shlex.join([sys.executable, "-m", "paizhuo.app", "serve", game, "heuristic"])
    for name, agent in {"served": f"exec@600:{command}", "here": "heuristic"}.items():
        arena.record(game, agent, tmp_path / name, 4)
    assert (tmp_path / "served").read_text() == (tmp_path / "here").read_text()


def test_each_bad_line_gets_an_error_and_the_next_is_answered(served):
    *errors, last = served([*BAD, b"\r", b"\xef\xbb\xbf" + GOOD + b"\r"], "gelin", "heuristic")
    assert last == MOVE
    for answer, words in zip(errors, BAD.values(), strict=True):
        assert list(answer) == ["error"] and words in answer["error"]


def test_what_a_users_agent_prints_or_raises_does_not_break_the_protocol(served):
    Path("chatty.py").write_text("print('hi')\ndef policy(seen, mask): print('hm'); 1 / 0")
    answers = served([GOOD, GOOD], "gelin", "chatty:policy")
    assert ["ZeroDivisionError" in each["error"] for each in answers] == [True, True]


def test_over_http_it_answers_the_same_bodies(client):
    for body, words in BAD.items():
        answer = client.post("/move", content=body)
        assert answer.status_code in (400, 413) and words in answer.json()["error"]
    assert client.get("/move").json() == {"error": "Method Not Allowed"}
    assert client.post("/move", content=GOOD).json() == MOVE


def test_it_has_the_card_tables_guards(client):
    for headers in ({"Host": "cards.example"}, {"Origin": "http://cards.example"}):
        assert client.post("/move", content=GOOD, headers=headers).status_code in (400, 403)
    for server, path in ((client, "/move"), (new_client(), "/api/sittings")):
        assert server.post(path, content=iter([b" " * LONGEST_MESSAGE, GOOD])).status_code == 413


def test_it_listens_on_the_loopback_address_alone(paizhuo, monkeypatch):
    bound = []
    monkeypatch.setattr("uvicorn.Server.run", lambda _, own: bound.append(own[0].getsockname()))
    code, text = paizhuo("serve", "gelin", "random", "--http=0")
    ((host, port),) = bound
    assert code == 0 and host == "127.0.0.1" and f"http://127.0.0.1:{port}/move" in text


def test_its_description_names_what_is_sent_and_what_comes_back(client):
    described = client.get("/openapi.json").json()
    operation, schemas = described["paths"]["/move"]["post"], described["components"]["schemas"]
    body = operation["requestBody"]["content"]["application/json"]["schema"]
    assert list(body["properties"]) == list(request_for(TABLE.view()))
    assert body["required"] == ["position"]
    for status, key in {"200": "move", "400": "error"}.items():
        named = operation["responses"][status]["content"]["application/json"]["schema"]["$ref"]
        assert schemas[named.rpartition("/")[2]]["required"] == [key]
