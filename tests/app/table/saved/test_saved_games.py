"""Games are saved as they go, and go on after a restart."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import every_game
from support.card_table import advance, finish_deal, resumed

from paizhuo import envs
from paizhuo.app.table.play.session import GameSession
from paizhuo.app.table.saved import games as saving
from paizhuo.app.table.saved.games import Overtaken, saved_games
from paizhuo.app.table.web import payloads

pytestmark = pytest.mark.usefixtures("data_folder")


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
    following = session.live.table.record()
    again.go_on()
    assert again.live.table.record() == following
    for _ in range(3):
        assert payloads.of_session(resumed(), "en") == payloads.of_session(again, "en")
        advance(again)


def test_a_table_whose_game_has_gone_on_elsewhere_catches_up_and_saves_nothing():
    first = GameSession("gelin", {}, "heuristic", 0, False, 5)
    advance(first, 2)
    second = resumed()
    advance(first, 3)
    with pytest.raises(Overtaken):
        advance(second)
    assert second.frame == first.frame
    advance(second)
    assert [len(envs.load_record(each.path)["moves"]) for each in saved_games()] == [6]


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
    with pytest.raises(Overtaken):
        advance(second)
    assert [len(envs.load_record(each.path)["moves"]) for each in saved_games()] == [3]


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
