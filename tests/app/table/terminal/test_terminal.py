"""Playing, and stepping through a record, in the terminal."""

import io
import re

import pytest
from support import cases, every_game
from support.card_table import advance, played_until, resumed, saved, script_values

from paizhuo import agents, envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.review.review import Review
from paizhuo.app.table.saved.games import saved_games
from paizhuo.app.table.terminal.play import play
from paizhuo.app.table.terminal.replay import step_through

pytestmark = pytest.mark.usefixtures("data_folder")


@every_game
def test_a_deal_in_the_terminal(game, monkeypatch, capsys, tmp_path):
    session = GameSession(game, {}, "heuristic", 0, False, 5)
    opening = iter(["save", "nonsense", "hint", "details"])
    ending = iter(["save", "save", "quit"])

    def typed(_):
        if session.frame.over:
            return next(ending)
        return next(opening, None) or session.opponent.move(session.live.table).lower()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", typed)
    play(session, "en")
    text = capsys.readouterr().out
    assert "must wait for the end" in text and re.search(r"best advises\n  .*: expect [-+]", text)
    assert "with 95% intervals" in text and "Where the unseen cards probably lie" in text
    assert "your total is" in text and len(list(tmp_path.iterdir())) == 2
    assert envs.Table.from_record(envs.load_record(f"{game}.json")).over


def test_stepping_through_a_record_in_the_terminal(monkeypatch, capsys):
    review = Review(cases("gelin")[0]["record"], "heuristic")
    marks = [at for at, moment in enumerate(review.moments(0, 1)) if moment.instead]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\nb\nm\nq\n"))
    step_through(review, 1, "en")
    text = capsys.readouterr().out
    assert [*map(int, re.findall(r"^(\d+) / ", text, re.MULTILINE))] == [0, 1, 2, 1, marks[0]]
    assert text.count("heuristic would have played") == 1 == text.count("  You chose to ")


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
    saved(played_until(envs.Table("gelin", 5), agent="random"), seat=0)
    script_values(monkeypatch, lambda _, move: -2 * move.startswith("king"))
    monkeypatch.setattr("sys.stdin", io.StringIO("games\nreview\n"))
    play(resumed(), "en")
    text = capsys.readouterr().out
    mistakes = re.findall(
        r"^\d+\.\? You chose to king .* by about 2 points a deal.\nGreen", text, re.M
    )
    assert mistakes and f"Mistakes: {len(mistakes)}" in text
    assert re.search("expected result, in points: (.*)", text)[1].count("-2.0?") == len(mistakes)
    assert str(saved_games()[0].path) in text


def test_the_chinese_terminal_takes_the_pass_that_it_prompts_for(monkeypatch, capsys):
    session = GameSession("shengji", {"preset": "club"}, "heuristic", 3, False, 3)
    monkeypatch.setattr(
        "builtins.input", lambda _: "过" if session.frame.scene.draw_pass else "退出"
    )
    play(session, "zh")
    text = capsys.readouterr().out
    choices = re.findall("亮主，或者过\n  着法的写法：(.*)", text)
    assert session.turn >= 100 and 1 < len(choices) < 8
    assert all(each.startswith("亮 ") for each in choices[:-1]) and text.count("号位：过\n") < 4


def test_one_step_goes_past_the_passes_of_a_draw(monkeypatch, capsys):
    record = envs.Table("shengji", 3, rules="club").follow(["pass"] * 101).record()
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\nb\nq\n"))
    step_through(Review(record, "random"), 1, "zh")
    text = capsys.readouterr().out
    assert [*map(int, re.findall(r"^(\d+) / ", text, re.MULTILINE))] == [0, 100, 101, 100]
    assert "摸牌时连续过了 100 次" in text


def test_a_move_typed_after_the_game_has_gone_on_elsewhere_is_refused(monkeypatch, capsys):
    saved(envs.Table("gelin", 5))
    here, elsewhere = resumed(), resumed()
    stale = agents.load("heuristic", "gelin").move(here.live.table)
    advance(elsewhere, 2)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{stale}\nquit\n"))
    play(here, "en")
    assert "gone on elsewhere" in capsys.readouterr().out and here.frame == elsewhere.frame
