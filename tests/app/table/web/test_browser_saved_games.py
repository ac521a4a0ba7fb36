"""No restart, reload or second tab makes the page disagree with the saved games."""

import contextlib
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support.browsing import (
    IN_CHROMIUM,
    appears,
    downloaded,
    make_move,
    new_tab,
    serving,
    settled,
    sit_down,
    turn,
    window,
)
from support.card_table import SEED, advance, before_the_end, finish_deal, played_until, saved
from support.stacking import banzipao

from paizhuo import envs
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.review.review import Review
from paizhuo.app.table.saved.games import SavedGame, saved_games
from paizhuo.app.table.web import routes

pytestmark = [*IN_CHROMIUM, pytest.mark.slow, pytest.mark.usefixtures("data_folder")]


class Restartable(contextlib.ExitStack):
    """One server after another, on the same port."""

    address = "//:0"

    def start(self, router=None):
        self.close()
        self.address = self.enter_context(serving(router, urlsplit(self.address).port))
        return self.address


@pytest.fixture
def server(data_folder):
    with Restartable() as each:
        yield each


@pytest.fixture
def context(browser, server):
    with window(browser) as each:
        yield each


def mini(**settings):
    return envs.Table("gelin", SEED, rules="mini", **settings)


def own_game(page):
    return SavedGame.named(page.evaluate("sessionStorage.saved"))


def tab_at(context, address, name):
    settled(page := new_tab(context, address, name=name))
    return page


def next_deal(page):
    page.click("#next")
    appears(page, "[data-state=mine]")
    return own_game(page)


def finish_elsewhere(page):
    finish_deal(Lobby().resume(own_game(page)))
    page.reload()
    assert settled(page) == "over"


def test_the_total_and_the_last_record_outlast_a_restart(context, server):
    page = tab_at(context, server.start(), saved(played_until(envs.Table("gelin", SEED)), seat=0))
    for _ in range(2):
        next_deal(page)
        finish_elsewhere(page)
    returns = [each.details.returns[0] for each in saved_games()]
    assert len(returns) == 3 and sum(returns) not in returns
    server.start()
    page.reload()
    expect(page.locator("#result")).to_contain_text(f"your total is {sum(returns):+}")
    last = own_game(page)
    next_deal(page)
    server.start()
    assert downloaded(page) == envs.load_record(last.path)


def test_a_deal_is_saved_before_the_first_move(context, server):
    page = new_tab(context, server.start(), pace=1400)
    sit_down(page, "shengji", rules="club")
    appears(page, "[data-state=drawing]:not([data-turn='0'])")
    page.click("#new-game")
    expect(page.locator("#stays-saved")).to_be_visible()
    drawn = page.inner_text("#hand")
    page.select_option("[name=game]", "gelin")
    page.click("#sit")
    appears(page, ".duel[data-state=mine]")
    corners = page.text_content(".board")
    server.start(routes.for_play(Lobby(seed=SEED + 1)))
    page.reload()
    assert settled(page) == "mine" and page.text_content(".board") == corners
    page.click("#new-game")
    page.click("#menu .go-on")
    appears(page, "[data-state=drawing]")
    assert set(page.inner_text("#hand")) >= set(drawn) > set() and len(saved_games()) == 2


def test_the_table_games_and_review_give_the_record_after_a_restart(context, server):
    table = played_until(mini())
    page = tab_at(context, server.start(), saved(table, seat=0))
    server.start()
    assert downloaded(page) == table.record()
    page.click("#new-game")
    expect(page.locator("#stays-saved")).to_be_hidden()
    page.click("#menu-games")
    assert downloaded(page, "#games .download") == table.record()
    page.click("#games .review")
    page.wait_for_selector("[data-state=replay]")
    assert downloaded(page) == table.record()


def test_next_deal_has_new_cards_though_a_second_tab_has_played_on(context, server):
    table = before_the_end(mini())
    first = tab_at(context, server.start(), saved(table))
    last_move = played_until(table.copy()).last_move
    second = new_tab(context, server.start())
    second.click("#menu .go-on")
    settled(second)
    make_move(second, last_move)
    played = next_deal(second)
    finish_elsewhere(second)
    make_move(first, last_move)
    expect(first.locator("#result")).to_contain_text("over 2 deals")
    dealt = next_deal(first)
    assert envs.load_record(dealt.path)["deal"] != envs.load_record(played.path)["deal"]
    assert sorted(each.details.number for each in saved_games()) == [0, 1, 2]
    expect(first.locator("#refusal")).to_be_hidden()


def test_another_replay_on_the_same_port_opens_at_its_own_start(context, server):
    records = (played_until(envs.Table("gelin", seed)).record() for seed in (1, 2))
    one, other = (Review(record, "random") for record in records)
    page = new_tab(context, server.start(routes.for_replay(one, 1)))
    page.wait_for_selector("[data-state=replay]")
    page.locator("#step").fill("9")
    assert (turn(page), page.input_value("#viewer")) == (9, "1")
    server.start(routes.for_replay(other, 0))
    page.select_option("#viewer", "")
    expect(page.locator("#refusal")).to_contain_text("reload the page")
    page.reload()
    page.wait_for_selector("[data-state=replay]")
    assert (turn(page), page.input_value("#viewer")) == (0, "0")


@pytest.mark.parametrize(
    ("language", "button", "sentence"),
    [("en", "[data-move=pass]", "already gone on elsewhere"), ("zh", "#hint", "在别处接着打过了")],
)
def test_a_stale_tab_says_so_and_catches_up(browser, server, language, button, sentence):
    with window(browser, language=language) as context:
        page = tab_at(context, server.start(), saved(banzipao("3S")))
        elsewhere = Lobby().resume(own_game(page))
        advance(elsewhere)
        while not elsewhere.is_my_turn:
            advance(elsewhere)
        page.click(button)
        expect(page.locator("#refusal")).to_contain_text(sentence)
        assert turn(page) == elsewhere.turn > 0
    (game,) = saved_games()
    assert envs.load_record(game.path) == elsewhere.live.table.record()


SPOILERS = {
    "cut short": lambda path: path.write_text(path.read_text()[:50]),
    "an illegal move": lambda path: path.write_text(path.read_text().replace("hide", "king")),
    "no details": lambda path: path.with_suffix(".toml").write_text("seat = ["),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize(
    ("harm", "language"), [*((each, "en") for each in SPOILERS), ("cut short", "zh")]
)
def test_a_damaged_or_deleted_game_gets_one_sentence(browser, server, harm, language):
    game = SavedGame.named(saved(played_until(mini(match=True), lambda t: t.ended_returns()), 0))
    file = game.path.with_suffix(".toml") if harm == "no details" else game.path
    sentence = {
        "en": f"this game cannot be opened, since {file} is damaged",
        "zh": f"这局牌打不开，因为 {file} 已损坏",
    }[language]
    if harm == "deleted":
        sentence = "this game is no longer among the saved games"
    with window(browser, language=language) as context:
        playing = tab_at(context, server.start(), game.name)
        choosing = new_tab(context, server.address)
        choosing.wait_for_selector("#menu .go-on")
        SPOILERS[harm](game.path)
        left = [path.read_bytes() for path in game.path.parent.iterdir()]
        for page, button in ((playing, "#next"), (choosing, "#menu .go-on")):
            page.click(button)
            expect(page.locator("#menu .refusal")).to_have_text(sentence)
            assert not page.locator(".busy").count()
        choosing.goto(f"{server.address}?review={game.name}&deal=0&seat=0")
        expect(choosing.locator("#refusal")).to_have_text(sentence)
        assert not choosing.locator(".busy").count()
    assert [path.read_bytes() for path in game.path.parent.iterdir()] == left
