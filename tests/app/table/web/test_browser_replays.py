"""Replays and reviews on the page, in headless Chromium."""

import re
import shutil

import pytest
from support.browsing import (
    IN_CHROMIUM,
    LAPTOP,
    PHONE,
    appears,
    new_tab,
    serving,
    turn,
    window,
)
from support.card_table import SEED, played_until
from support.stacking import banzipao

from paizhuo import envs
from paizhuo.app.table.review.review import Review
from paizhuo.app.table.web import routes, server

pytestmark = [*IN_CHROMIUM, pytest.mark.usefixtures("data_folder")]
slow = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"
OPENING = [*["pass"] * 4, "call AD"]


@pytest.fixture(scope="module")
def record():
    table = banzipao("3S", "5H", "AD", moves=OPENING)
    return played_until(table, agent="random").record()


@pytest.fixture(scope="module")
def review(record):
    """It remembers its marks and lessons from test to test."""
    return Review(record, "heuristic")


def replaying(review, seat=None):
    return serving(routes.for_replay(review, seat))


def marked(page):
    """Waits until all marks and lessons have come."""
    page.wait_for_selector("[data-state=replay]")
    appears(page, "body:not(:has(#progress .busy))")
    return page


def test_a_seats_view_shows_nothing_that_it_did_not_yet_know(laptop, review):
    with replaying(review, seat=3) as address:
        page = marked(new_tab(laptop, address))
        for _ in OPENING:
            page.click("#forward")
        assert page.locator("#log li").count() == len(OPENING)
        assert page.locator("#costs button").count() > 0
        assert set(page.locator(".ink").all_inner_texts()) == {"♦A"}
        assert "partner" not in page.inner_text("#felt") + page.inner_text("#log")


@slow
def test_a_late_answer_does_not_turn_the_cards_up(laptop, review):
    with replaying(review, seat=1) as address:
        page, held = marked(new_tab(laptop, address)), []
        page.route(re.compile(r"reviews/\w+\?(?!.*seat)"), lambda route: held.append(route))
        page.select_option("#viewer", "")
        page.select_option("#viewer", "2")
        marked(page)
        with page.expect_request_finished(lambda request: "seat" not in request.url):
            held.pop().continue_()
        page.click("#forward")
        assert page.locator("#felt .card.back").count() == 39
        assert page.input_value("#viewer") == "2"


@slow
def test_a_call_of_another_suit_that_the_seat_also_lacks_is_not_marked(laptop):
    table = banzipao("3S", "2H 2C", "AD", moves=["pass"] * 4)

    def calls_the_club(_, masks):
        (call,) = table.actions_of("call 2C")
        return [call if mask[call] else mask.argmax() for mask in masks]

    for called, marks in (("2H", 0), ("AD", 1)):
        record = table.record() | {"moves": [*["pass"] * 4, f"call {called}"]}
        with replaying(Review(record, calls_the_club)) as address:
            page = marked(new_tab(laptop, address))
            assert page.locator("#costs button", has_text="chose to call").count() == marks


@slow
@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_next_stays_put_the_arrows_step_and_a_reload_keeps_the_place(browser, review, size):
    with replaying(review) as address, window(browser, size) as context:
        page = marked(new_tab(context, address))
        box = page.locator("#forward").bounding_box()
        for _ in range(20):
            page.mouse.click(box["x"] + 3, box["y"] + 3)
            assert page.locator("#forward").bounding_box() == box
        assert turn(page) == 20
        page.focus("#viewer")
        page.select_option("#viewer", "2")
        marked(page).keyboard.press("ArrowLeft")
        assert (turn(page), page.input_value("#viewer")) == (19, "2")
        page.reload()
        assert (turn(marked(page)), page.input_value("#viewer")) == (19, "2")
        page.locator("#step").fill(str(len(review.moves[0])))
        assert page.locator("#forward").bounding_box() == box


@slow
def test_the_first_page_of_a_thousand_deals_needs_only_a_few_of_them(laptop, monkeypatch):
    tables = (played_until(envs.Table("gelin", seed)) for seed in range(500))
    ties = (table.record() for table in tables if not any(table.returns))
    pair = [next(each for each in ties if each["deal"]["first"] == seat) for seat in (0, 1)]
    deal, other = ({key: each.pop(key) for key in ("deal", "moves")} for each in pair)
    played, play = [], envs.Table.play
    monkeypatch.setattr(envs.Table, "play", lambda *move: played.append(play(*move)))
    match = pair[0] | {"max_deals": 1000, "deals": [deal, other] * 500}
    with replaying(Review(match, "heuristic")) as address:
        page = marked(new_tab(laptop, address))
        assert page.locator("#deal option").count() == 1000
        assert len(played) < 25 * len(deal["moves"])
        page.select_option("#deal", "30")
        assert marked(page).locator("#log li").count() == len(deal["moves"])


@slow
def test_the_command_marks_moves_and_keeps_names_as_text(
    laptop, paizhuo, monkeypatch, tmp_path, tiny_run
):
    record = played_until(envs.Table("banzipao", SEED)).record()
    envs.save_record(record, tmp_path / "deal.json")
    run = shutil.copytree(tiny_run, tmp_path / MARKUP)
    routers = []
    monkeypatch.setattr(server, "serve", lambda router, *_: routers.append(router))
    paizhuo("replay", "deal.json", "--agent", run, "--no-browser")
    with serving(routers.pop()) as address:
        page = marked(new_tab(laptop, address))
        assert page.locator("#log li").count() == len(record["moves"])
        assert page.locator("#felt .card.back").count() == 0
        page.click("#costs .fine")
        assert "Seat " in page.inner_text("#advice")
        page.select_option("#viewer", "0")
        marked(page).locator("#step").fill("0")
        while "So would" not in page.inner_text("#words"):
            page.click("#forward")
        assert f"So would {run}." in page.inner_text("#advice")
        assert page.locator("img").count() == 0
