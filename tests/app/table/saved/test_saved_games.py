"""Games are kept as they go, go on after a restart, and are reviewed once they are finished."""

import io
import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support import every_game
from support.browsing import before_the_end, played_until, saved
from support.stacking import banzipao, shengji

from paizhuo import agents, envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.review import review as reviews
from paizhuo.app.table.review.costs import cost_of
from paizhuo.app.table.review.review import Review
from paizhuo.app.table.saved import games as saving
from paizhuo.app.table.saved.averages import averages
from paizhuo.app.table.saved.games import SavedGame, games_folder, saved_games
from paizhuo.app.table.terminal.play import play
from paizhuo.app.table.web import payloads, routes, server
from paizhuo.arena import Estimate

pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.fixture
def client():
    return TestClient(server.application(routes.for_play(Lobby(seed=5))), "http://127.0.0.1")


def advance(session, steps=1):
    player = agents.load("heuristic", session.game.name)
    for _ in range(steps):
        table = session.live.table
        session.play(player.move(table)) if session.is_my_turn else session.go_on()


def finish_deal(session):
    advance(session)
    while not session.frame.over:
        advance(session)


def resumed():
    return Lobby().resume(saved_games()[0])


@every_game
def test_a_game_goes_on_from_its_last_move(game):
    session = GameSession(game, {}, "heuristic", 1, False, 5)
    assert not saved_games()
    advance(session, 9)
    (kept,) = saved_games()
    assert envs.load_record(kept.path) == session.live.table.record()
    assert payloads.of_session(resumed(), "en") == payloads.of_session(session, "en")


def test_a_later_match_goes_on_with_its_own_deals_and_from_its_last_result():
    session = GameSession("gelin", {"preset": "mini"}, "heuristic", 0, True, 1)
    while session.live.details.number == 0 or not session.frame.over:
        advance(session)
    again = resumed()
    assert not session.is_match_over and again.frame == session.frame
    assert again.record() == session.record()
    for each in (session, again):
        finish_deal(each)
    assert again.live.table.record() == session.live.table.record()


def test_two_tables_that_go_on_with_one_game_keep_both():
    first = GameSession("gelin", {}, "heuristic", 0, False, 5)
    advance(first, 2)
    second = resumed()
    advance(first, 3)
    advance(second, 1)
    assert sorted(len(envs.load_record(each.path)["moves"]) for each in saved_games()) == [3, 5]


def test_a_table_cannot_save_between_anothers_check_and_its_write(monkeypatch):
    first = GameSession("gelin", {}, "heuristic", 0, False, 5)
    advance(first, 2)
    second, write = resumed(), saving.write_whole

    def overtaken(*arguments):
        monkeypatch.setattr(saving, "write_whole", write)
        with ThreadPoolExecutor() as other:
            other.submit(advance, second, 2).result()
        write(*arguments)

    monkeypatch.setattr(saving, "LONGEST_WAIT", 0)
    monkeypatch.setattr(saving, "write_whole", overtaken)
    advance(first)
    assert second.live.save_fault and not first.live.save_fault
    advance(second)
    assert sorted(len(envs.load_record(each.path)["moves"]) for each in saved_games()) == [3, 5]


def test_a_game_that_was_stopped_between_its_two_files_is_counted_once_it_is_opened():
    session = GameSession("gelin", {"preset": "mini"}, "heuristic", 0, False, 5)
    advance(session)
    details = saved_games()[0].path.with_suffix(".toml")
    unfinished = details.read_bytes()
    finish_deal(session)
    details.write_bytes(unfinished)
    resumed()
    (kept,) = saved_games()
    assert kept.details.over and kept.details.returns == session.live.returns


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


def test_an_unfinished_deal_never_reaches_the_page(client):
    alone = saved(before_the_end(envs.Table("gelin", 5)))
    match = envs.Table("gelin", 5, match=True)
    played_until(match, lambda table: len(table.record()["deals"]) == 2)
    match.play(next(match.view().legal_moves()))
    in_match = saved(match)
    for part in ("", "/marks", "/cost"):
        answer = client.get(f"/api/reviews/{alone}{part}?deal=0&move=1")
        assert answer.status_code == 400 and "must wait" in answer.text
        assert client.get(f"/api/reviews/{in_match}{part}?deal=1&move=1").status_code == 400
    assert client.get(f"/api/reviews/{in_match}").json()["deals"] == 1
    listed = client.get("/api/saved").json()["unfinished"]
    assert [set(each) for each in listed] == [
        {"name", "seat", "deals", "game", "facts", "obstacle"}
    ] * 2


def test_a_saved_game_cannot_bring_its_own_agent(client):
    name = saved(banzipao("3S", moves=["pass"]), agent="mine:Bot")
    answer = client.post(f"/api/saved/{name}")
    assert answer.status_code == 400 and "--agent mine:Bot" in answer.text
    assert "--agent mine:Bot" in client.get("/api/saved").json()["unfinished"][0]["obstacle"]


def test_damaged_and_strange_files_are_left_alone(client):
    good, damaged = (saved(banzipao("3S", moves=["pass"])) for _ in range(2))
    SavedGame.named(damaged).path.write_text("{")
    (games_folder() / "notes.toml").write_text("not = [toml")
    assert {each.name for each in saved_games()} == {good, damaged}
    assert "not a JSON record" in client.post(f"/api/saved/{damaged}").text
    assert client.post("/api/saved/notes").status_code == 404
    assert SavedGame.named(damaged).path.read_text() == "{"


def test_the_running_result_is_the_arenas_estimate_for_each_agent():
    tables = [played_until(envs.Table("gelin", seed), lambda _: False) for seed in range(4)]
    for table in tables:
        saved(table, seat=0)
    saved(tables[0], seat=0, agent="random")
    results = {each.opponent: text for each, text in averages(saved_games()).items()}
    returns = np.array([[table.returns[0]] for table in tables])
    wanted = Estimate.of_returns(returns, tables[0].game.returns)
    interval = f"{wanted.mean:+.2f} (95%: {wanted.low:+.2f} to {wanted.high:+.2f})"
    assert "4 deals" in results["heuristic"] and results["heuristic"].endswith(interval)
    assert results["random"].endswith(f"1 deal, your average is {returns[0, 0]:+.2f}")


def test_the_terminal_keeps_a_game_through_ctrl_c_and_offers_to_go_on(monkeypatch, capsys):
    lobby = Lobby("gelin", ["heuristic"], seed=5)
    first = lobby.sit(lobby.default)

    def interrupt(_):
        if saved_games():
            raise KeyboardInterrupt
        return agents.load("heuristic", "gelin").move(first.live.table)

    with monkeypatch.context() as patch:
        patch.setattr("builtins.input", interrupt)
        play(first, "en", lobby)
    left_at = capsys.readouterr().out.split("\n\n")[-1]
    monkeypatch.setattr("sys.stdin", io.StringIO("resume\nquit\n"))
    play(lobby.sit(lobby.default), "en", lobby)
    text = capsys.readouterr().out
    assert "type resume to go on" in text and left_at in text


@pytest.mark.slow
def test_the_terminal_lists_games_and_reviews_the_last_deal(monkeypatch, capsys):
    saved(played_until(envs.Table("gelin", 5), lambda _: False, "random"), seat=0)
    monkeypatch.setattr("sys.stdin", io.StringIO("games\nreview\n"))
    play(resumed(), "en")
    text = capsys.readouterr().out
    costs = [float(line.split()[1]) for line in text.splitlines() if line.startswith("  cost ")]
    assert len(costs) > 1 and costs == sorted(costs, reverse=True)
    assert str(saved_games()[0].path) in text


def test_a_cost_comes_from_the_seats_view_alone_and_finds_a_blunder():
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
