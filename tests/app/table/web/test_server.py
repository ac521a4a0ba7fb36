"""What the table's server answers, and what it refuses."""

import mimetypes

import pytest
from support.card_table import HOME, before_the_end, new_client, played_until, saved
from support.stacking import banzipao

from paizhuo import envs
from paizhuo.app.table.saved.games import SavedGame, games_folder, saved_games
from paizhuo.app.table.web import server

pytestmark = pytest.mark.usefixtures("data_folder")
GELIN = {"game": "gelin", "rules": "house", "agent": "heuristic", "seat": 0, "match": False}


@pytest.fixture
def client():
    return new_client()


def seated(client, **changes):
    return "/api/sittings/" + client.post("/api/sittings", json=GELIN | changes).json()["key"]


def test_the_page_is_served_with_its_own_types_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    expected = {".css": "css", ".html": "html", ".js": "javascript", ".svg": "svg"}
    for suffix in expected:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    client = new_client()
    for path in server.PAGE.iterdir():
        assert expected[path.suffix] in client.get(f"/{path.name}").headers["content-type"]


def test_it_listens_on_the_loopback_address_alone(paizhuo, monkeypatch):
    bound = []
    monkeypatch.setattr(
        "uvicorn.Server.run",
        lambda _, sockets: bound.extend(each.getsockname() for each in sockets),
    )
    code, text = paizhuo("play", "--no-browser")
    ((host, port),) = bound
    assert code == 0 and host == "127.0.0.1" and f"http://127.0.0.1:{port}/" in text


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


def test_a_request_sent_twice_acts_once(client):
    game = seated(client)
    move = client.get(f"{game}/hint").json()["moves"][0]["move"]
    first, second = (client.post(game, json={"turn": 0, "move": move}) for _ in range(2))
    assert second.status_code == 409 == client.get(f"{game}/hint?turn=0").status_code
    assert first.json() == client.get(game).json() and first.json()["turn"] == 1


def test_nothing_can_be_had_out_of_turn(client):
    game = seated(client, seat=1)
    for answer, reason in [
        (client.get(f"{game}/hint"), "not your turn"),
        (client.post(game, json={"turn": 0, "move": "hide B2"}), "not your turn"),
        (client.get(game.replace("sittings", "saved")), "must wait"),
        (client.post(seated(client), json={"turn": 0}), "is your turn"),
    ]:
        assert answer.status_code == 400 and reason in answer.json()["detail"]


def test_a_game_that_cannot_be_saved_goes_on_and_says_so(data_folder, client):
    (data_folder / "games").write_text("in the way")
    choice = {"game": "gelin", "rules": "mini", "agent": "random", "seat": 0, "match": False}
    game = "/api/sittings/" + client.post("/api/sittings", json=choice).json()["key"]
    view = client.get(game).json()
    while view["to_move"] is not None:
        move = client.get(f"{game}/hint").json()["moves"][0]["move"] if view["my_turn"] else None
        view = client.post(game, json={"turn": view["turn"], "move": move}).json()
    assert "cannot be saved" in view["save_fault"]
    assert client.get(f"/api/reviews/{view['saved']}").json()["frames"][-1]["returns"]
    assert envs.Table.from_record(client.get(f"/api/saved/{view['saved']}").json()).over


def test_an_unfinished_deal_never_reaches_the_page(client):
    alone = saved(before_the_end(envs.Table("gelin", 5)))
    match = envs.Table("gelin", 5, match=True)
    played_until(match, lambda table: len(table.record()["deals"]) == 2)
    match.play(next(match.view().legal_moves()))
    in_match = saved(match)
    for part in ("", "/marks", "/lesson"):
        answer = client.get(f"/api/reviews/{alone}{part}?deal=0&move=1")
        assert answer.status_code == 400 and "must wait" in answer.text
        assert client.get(f"/api/reviews/{in_match}{part}?deal=1&move=1").status_code == 400
    assert client.get(f"/api/reviews/{in_match}").json()["deals"] == 1
    assert len(client.get(f"/api/saved/{in_match}").json()["deals"]) == 1
    listed = client.get("/api/saved").json()["unfinished"]
    assert [set(each) for each in listed] == [
        {"name", "seat", "deals", "game", "facts", "obstacle"}
    ] * 2


def test_a_saved_game_cannot_bring_its_own_agent(client):
    name = saved(banzipao("3S", moves=["pass"]), agent="mine:Bot")
    answer = client.get(f"/api/sittings/{name}")
    assert answer.status_code == 400 and "--agent mine:Bot" in answer.text
    assert "--agent mine:Bot" in client.get("/api/saved").json()["unfinished"][0]["obstacle"]


def test_damaged_and_strange_files_are_left_alone(client):
    good, damaged = (saved(banzipao("3S", moves=["pass"])) for _ in range(2))
    SavedGame.named(damaged).path.write_text("{")
    (games_folder() / "notes.toml").write_text("not = [toml")
    assert {each.name for each in saved_games()} == {good, damaged}
    assert f"{damaged}.json is damaged" in client.get(f"/api/sittings/{damaged}").text
    assert client.get("/api/sittings/notes").status_code == 404
    assert SavedGame.named(damaged).path.read_text() == "{"
