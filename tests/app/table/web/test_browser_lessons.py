"""What hints and reviews tell a player, in headless Chromium."""

import re
import threading

import pytest
from support.browsing import (
    IN_CHROMIUM,
    PHONE,
    appears,
    hinted,
    in_sight,
    lifted,
    make_move,
    press,
    staged,
    turn,
    window,
)
from support.card_table import SEED, played_until, saved, script_values
from support.stacking import banzipao, shengji

from paizhuo import envs
from paizhuo.agents.search.agent import SearchAgent
from paizhuo.agents.search.solver_agent import SolverAgent
from paizhuo.app.table.review.hints import Adviser

pytestmark = [*IN_CHROMIUM, pytest.mark.slow, pytest.mark.usefixtures("data_folder")]
WORTH = {(7, "2D"): -0.52, (15, "AS"): 1}
"""By the move's number. All other moves are worth nothing."""


def scripted_deal(monkeypatch, last_hand):
    """Seat 1's move 7 is a mistake, and its move 15 beats the agent's.

    The server remembers a deal's review, and another `last_hand` makes another deal.
    """
    script_values(monkeypatch, lambda view, move: WORTH.get((len(view.moves) + 1, move), 0))
    monkeypatch.setattr(Adviser, "_ask", lambda _, view: {next(view.legal_moves()): 1})  # a pass
    moves = [*["pass"] * 4, "call AD", "3S", "2D", *["pass"] * 3, "4H", "5H", "pass", "6H"]
    table = banzipao("3S 6H", "2D 4H AS", "5H AD", last_hand, moves=[*moves, "AS"])
    while not table.over:
        table.play(next(table.view().legal_moves()))
    return table


def review(context, address, table, seat):
    page = staged(context, address, table, seat)
    press(page.locator("#review"))
    page.wait_for_selector("[data-state=replay]")
    return page


def weighed(page):
    appears(page, "body:not(:has(#progress .busy))")
    return page.locator("#costs button span:has(.ink)").all_inner_texts()


def names(page, selector):
    return page.locator(selector).evaluate_all("cards => cards.map(card => card.dataset.name)")


@pytest.mark.parametrize(
    ("language", "mistake", "praise", "title"),
    [
        (
            "en",
            "7. You played ♦2. Passing is better by about half a point a deal.",
            "15. You played ♠A. Well played! Passing, as best would, is worse by about a point "
            "a deal.",
            "expected result, in points",
        ),
        (
            "zh",
            "7. 你出了 ♦2。选择“过”更好，平均每局多约半分。",
            "15. 你出了 ♠A。打得好！“最强”会选择“过”，那样平均每局少约一分。",
            "预期得失（分）",
        ),
    ],
    ids=["en", "zh"],
)
def test_a_review_teaches(browser, address, monkeypatch, language, mistake, praise, title):
    with window(browser, PHONE, language) as context:
        page = review(context, address, scripted_deal(monkeypatch, "KS"), 1)
        rows = weighed(page)
        assert rows[:2] == [mistake, praise] and "95%" not in page.inner_text("body")
        assert page.locator("#log [data-sign='?']").count() == 1
        assert page.locator("#costs .mistake").count() == 1

        page.tap("#costs .mistake")  # the table before the move, with both moves marked
        assert turn(page) == 6 and names(page, "#felt .play .card") == ["3S"]
        assert names(page, "#hand .made") == ["2D"] and not names(page, "#hand .advised")
        assert in_sight(page, "#advice :is(.lesson, .made, .advised), #hand .made") == [True] * 4
        assert page.inner_text("#advice .advised") in ("pass", "过")
        assert weighed(page) == rows  # the later rows still tell their moves
        assert re.search("you|你", page.inner_text("#own-plate"))

        assert title in page.inner_text("#curve")
        low, high = (page.locator(f".dot.{each}").bounding_box() for each in ("mistake", "praised"))
        assert low["x"] < high["x"] and low["y"] > high["y"]
        page.locator(".dot.praised").tap()
        assert turn(page) == 14 and names(page, "#hand .made") == ["AS"]
        page.tap("#next-mark")
        assert turn(page) == 6

        page.tap("#advice .details")
        figures = page.inner_text("#help")
        assert "95%" in figures and re.search(r"♦2\W+0\.52\W+0\.53 \w+ -0\.51", figures)


def test_the_rows_come_before_any_move_has_been_played_out(laptop, address, monkeypatch):
    may_answer, lesson = threading.Event(), Adviser.lesson
    monkeypatch.setattr(Adviser, "lesson", lambda *asked: may_answer.wait() and lesson(*asked))
    try:
        page = review(laptop, address, scripted_deal(monkeypatch, "KS KH"), 1)
        page.click("#costs button")
        assert "You played ♦2. Passing is what best prefers." in page.inner_text("#advice")
        assert page.is_visible("#progress .busy") and names(page, "#hand .made") == ["2D"]
    finally:
        may_answer.set()
    weighed(page)
    assert "half a point" in page.inner_text("#advice")
    page.select_option("#viewer", "")
    page.wait_for_selector("#felt .seat .card.made")
    assert "You played ♦2" in weighed(page)[0] and page.is_hidden("#curve")


def test_playouts_find_a_real_blunder(laptop, address):
    page = review(laptop, address, played_until(banzipao("3S 3H 4D", moves=["solo"])), 0)
    weighed(page)
    told = page.inner_text("#costs .mistake:first-child")
    assert re.search(r"1\. You chose to solo\. Passing is better by about [\d.]+ points", told)


def test_both_moves_are_marked_on_green_pokers_board(laptop, address, monkeypatch):
    script_values(monkeypatch, lambda _, move: 3 * (move == better))
    table = played_until(envs.Table("gelin", SEED), lambda t: t.phase == "assassinate")
    better, *_, played = (move for move in table.view().legal_moves() if move.startswith("stab"))
    seat, number = table.seat, len(table.record()["moves"]) + 1
    table.play(played)
    page = review(laptop, address, played_until(table), seat)
    weighed(page)
    page.click(f"#costs [data-id='move {number}']")
    for look, move in {"made": played, "advised": better}.items():
        _, line, card = move.split()
        assert page.get_attribute(f".board .{look}", "data-key") == f"{1 - seat}:{line}"
        assert names(page, f"#hand .{look}") == [card]


@pytest.mark.parametrize(
    ("language", "worths", "figures"),
    [
        ("en", ["expect +1.0 levels", "half a level worse"], "75% that the attackers reach 80"),
        ("zh", ["预计 +1.0 级", "差半级"], "闲家得到 80 分的概率 75%"),
    ],
    ids=["en", "zh"],
)
def test_a_hint_says_what_its_moves_are_worth_and_where_the_cards_lie(
    browser, address, monkeypatch, language, worths, figures
):
    table = shengji("3S RJ")
    first = next(table.view().legal_moves())
    script_values(monkeypatch, lambda _, move: 1 if move == first else 0.5)
    with window(browser, PHONE, language) as context:
        page = staged(context, address, table)
        advised, rival, *_ = hinted(page)["moves"]
        assert page.locator(".option b").all_inner_texts()[:2] == worths
        assert lifted(page) == advised["cards"] == [first]
        page.locator(".option").nth(1).tap()
        assert lifted(page) == rival["cards"]
        page.tap("#advice .details")
        text = page.inner_text("#help")
    joker = re.search("(?:big joker|大王)[:：](.*)", text)[1]
    assert figures in text and 98 <= sum(map(int, re.findall(r"(\d+)%", joker))) <= 102


def test_two_deals_get_no_interval(laptop, address):
    saved(played_until(envs.Table("gelin", 1)), seat=0)
    page = staged(laptop, address, played_until(envs.Table("gelin", 2)), seat=0)
    page.click("#show-games")
    for text in (page.inner_text("#result"), page.wait_for_selector("#games[open]").inner_text()):
        assert re.search("over 2 deals, your average is .*: too few deals to tell", text)
        assert "95%" not in text


def test_the_table_answers_while_an_opponent_searches(laptop, address, monkeypatch):
    is_searching, may_answer, sample = threading.Event(), threading.Event(), SearchAgent.sample

    def slowly(*asked):
        is_searching.set()
        return may_answer.wait() and sample(*asked)

    monkeypatch.setattr(SearchAgent, "sample", slowly)
    table = banzipao("3S", moves=[*["pass"] * 4, "call AD"])
    page = staged(laptop, address, table, agent="search")
    try:
        make_move(page, "3S")
        assert page.wait_for_selector("#prompt .busy").inner_text() == "seat 1 is thinking…"
        assert is_searching.wait(60) and names(page, "#felt .play .card") == ["3S"]
        for opener, dialog in {"#show-help": "#help", "#show-games": "#games"}.items():
            page.click(opener)
            page.click(f"{dialog}[open] .close")
        page.locator("#hand .card").last.click()
        assert len(lifted(page)) == 1 and turn(page) == 6
    finally:
        may_answer.set()
    appears(page, "[data-state=mine]")


def test_search_solves_the_deal_while_the_player_thinks_and_shows_how_far_it_is(
    laptop, address, monkeypatch
):
    shares, may_answer, sample = [], threading.Event(), SolverAgent.sample

    def halfway(*_):
        shares.append(1.0 if shares and may_answer.wait() else 0.5)
        return shares[-1]

    monkeypatch.setattr(SolverAgent, "work_ahead", halfway)
    monkeypatch.setattr(SolverAgent, "sample", lambda *asked: may_answer.wait() and sample(*asked))
    table = envs.Table("gelin", 0)
    for _ in range(5):
        table.play(next(table.view().legal_moves()))
    try:
        page = staged(laptop, address, table, agent="search")
        while not shares:
            page.wait_for_timeout(20)
        make_move(page, next(table.view().legal_moves()))
        page.wait_for_selector("#prompt .busy:has-text('solving the deal: 50%')")
    finally:
        may_answer.set()
