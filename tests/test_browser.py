"""The page, in headless Chromium."""

import json
import re
import shutil

import pytest
from browsing import (
    LAPTOP,
    PHONE,
    QUIET,
    click_hinted_move,
    click_move,
    new_tab,
    served,
    settled,
    sit_down,
    turn,
)
from playwright.sync_api import expect, sync_playwright
from support import cases, every_game

from paizhuo import agents, envs
from paizhuo.app.table import views
from paizhuo.app.table.watching import Frame

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium on the PATH"),
    pytest.mark.xdist_group("browser"),
]
SEED = 5
CARD = re.compile(r"\b(?:[2-9TJQKA][SHCD]|[RB]J)\b")
INKED = re.compile("([♠♥♣♦])(10|[2-9JQKA])")
SUITS = dict(zip("♠♥♣♦", "SHCD", strict=True))
JOKERS = {"BJ": "small joker", "RJ": "big joker"}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="module")
def address():
    with served("play", "--seed", SEED) as address:
        yield address


@pytest.fixture
def context(browser):
    """A browser window. No script may fail in it, and it may ask nothing of another machine."""
    window, faults = browser.new_context(viewport=LAPTOP, locale="en"), []
    window.on("weberror", lambda fault: faults.append(fault.error))
    window.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
    yield window
    window.close()
    assert not faults


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return envs.load_record(download.value.path())


def assert_nothing_hidden(body, record, seat):
    view = json.loads(body)
    table = list(envs.Table.replay(record))[view["turn"]]
    # It is what would be sent if all that the seat has not seen lay otherwise...
    elsewhere = views.of_frame(Frame.opening(table.resample(seat, 1), seat), "en")
    assert {key: view[key] for key in elsewhere} == elsewhere | {"last_trick": view["last_trick"]}
    # ...and nowhere does it name a card that has not been shown.
    movers = [each.seat for each in envs.Table.replay(record)]
    made = list(zip(movers, record["moves"][: view["turn"]], strict=False))
    if record["game"] == "gelin":
        for (mover, move), line in zip(made, view["log"], strict=True):
            is_secret = mover != seat and move.startswith(("hide", "stab", "support"))
            assert (line[-2:] == "??") == is_secret
        return
    seen = [move for mover, move in made if mover == seat or not move.startswith("bury")]
    seen.append(record["deal"]["hands"][seat])
    if "banker" in view["places"][seat]["tags"]:
        seen.append(record["deal"]["kitty"])
    callable_cards = [offer["move"] for offer in view["offers"] if offer["card"]]
    inked = [rank.replace("10", "T") + SUITS[sign] for sign, rank in INKED.findall(body)]
    inked += [name for name, words in JOKERS.items() if words in body]
    assert {*CARD.findall(body), *inked} <= set(CARD.findall(" ".join(seen + callable_cards)))


@every_game
def test_a_whole_deal_by_clicking_shows_no_hidden_card(context, address, game):
    page, traffic, clicked = new_tab(context, address), [], []
    page.on("response", lambda response: traffic.append(response))
    state = sit_down(page, game, "best", seat=1)
    while state == "mine":
        expect(page.locator("#download")).to_be_disabled()
        clicked.append(click_hinted_move(page))
        state = settled(page)

    record = downloaded(page)
    tables = list(envs.Table.replay(record))
    own = [move for table, move in zip(tables, record["moves"], strict=False) if table.seat == 1]
    assert tables[-1].over and own == clicked and len(own) > 3
    assert page.inner_text("#own .score").replace("−", "-") == f"{tables[-1].returns[1]:+g}"
    assert page.locator("#result p").count() > 1

    bodies = [each.text() for each in traffic if re.search(r"/sittings/[^/]+\?", each.url)]
    in_play = [body for body in bodies if json.loads(body)["to_move"] is not None]
    assert len(in_play) == len(record["moves"])
    for body in in_play:
        assert_nothing_hidden(body, record, 1)


def test_the_page_passes_for_a_person_who_cannot_bid_during_the_draw(context, address):
    page, asked = new_tab(context, address), 0
    sit_down(page, "shengji", rules="club", seat=3)
    while turn(page) < 100:
        assert page.locator("#offers [data-move^=bid]").count() > 0
        assert page.locator("#felt .seat .card:not(.back)").count() == 0
        assert page.locator("#own .card").count() == turn(page) // 4 + 1
        started, asked = turn(page), asked + 1
        click_move(page, "pass")
        page.wait_for_selector(f"body:not([data-turn='{started}'])")
        settled(page)
    assert 0 < asked < 25 and page.locator("#own .card").count() == 25


def test_a_refusal_gives_the_rule_in_either_language(context, address):
    page = new_tab(context, address)
    sit_down(page, "gelin")
    before, wrong = turn(page), page.locator("#own .idle").first.get_attribute("data-name")
    click_move(page, f"hide {wrong}")
    expect(page.locator("#refusal")).to_contain_text("needs a black card on red-front")
    page.click("#language")
    expect(page.locator("#prompt")).to_contain_text("红前锋")
    click_move(page, f"hide {wrong}")
    expect(page.locator("#refusal")).to_contain_text("红前锋要布一张黑牌")
    assert turn(page) == before


def test_reloading_keeps_the_game_and_tabs_are_apart(context, address):
    first = new_tab(context, address)
    sit_down(first, "gelin")
    click_hinted_move(first)
    settled(first)
    hand, reached = first.inner_text("#own"), turn(first)

    second = new_tab(context, address)
    sit_down(second, "gelin")
    assert turn(second) == reached - 1
    for _ in range(2):
        click_hinted_move(second)
        settled(second)
    with context.expect_page() as opened:  # as with a duplicated tab, the storage is copied
        first.evaluate("open(location.href)")
    opened.value.wait_for_selector("dialog[open]")

    first.reload()
    assert (settled(first), first.inner_text("#own"), turn(first)) == ("mine", hand, reached)


def test_a_double_click_plays_once(context, address):
    page = new_tab(context, address)
    sit_down(page, "gelin")
    while not page.query_selector("[data-move=check]"):
        click_hinted_move(page)
        settled(page)
    page.dblclick("[data-move=check]", delay=150)
    page.wait_for_load_state("networkidle")
    page.reload()
    settled(page)
    assert page.locator("#log li", has_text="seat 0: check").count() == 1


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_index_of_each_of_33_cards_can_be_seen(context, address, size):
    table, agent = envs.Table("shengji", SEED), agents.load("heuristic", "shengji")
    adviser, page = agents.load("best", "shengji"), new_tab(context, address)
    for seat in range(4):  # find one that becomes the banker
        trial = table.copy()
        while trial.phase == "bid":
            trial.play((adviser if trial.seat == seat else agent).move(trial))
        if trial.seat == seat:
            break
    page.set_viewport_size(size)
    sit_down(page, "shengji", seat=seat)
    while page.locator("#own .card").count() == 25:
        click_hinted_move(page)
        settled(page)
    assert (
        page.evaluate(
            """() => [...document.querySelectorAll("#own .card b")].map((index) => {
            const { left, right, top } = index.getBoundingClientRect();
            const onTop = [left + 1, right - 1].map((x) => document.elementFromPoint(x, top + 5));
            return onTop.every((each) => each === index) && right - left > 22;
        })"""
        )
        == [True] * 33
    )


def test_a_replay_steps_marks_and_keeps_names_as_text(context, tmp_path, tiny_run):
    record = max(
        (case["record"] for case in cases("banzipao")), key=lambda each: len(each["moves"])
    )
    envs.save_record(record, tmp_path / "deal.json")
    run = shutil.copytree(tiny_run, tmp_path / MARKUP)
    with served("replay", tmp_path / "deal.json", "--agent", run) as address:
        page = new_tab(context, address)
        page.wait_for_selector("#log .mark")
        assert page.locator("#log li").count() == len(record["moves"])
        assert page.locator("#felt .card.back").count() == 0
        page.click("#forward")
        page.click("#forward")
        page.keyboard.press("ArrowLeft")
        assert turn(page) == 1
        page.click("#next-mark")
        expect(page.locator("#advice")).to_contain_text(f"{MARKUP} would have played")
        assert page.locator("img").count() == 0

        page.select_option("#viewer", "2")
        page.wait_for_selector("#felt .card.back")
        marked = page.locator("#log .mark").all_inner_texts()
        assert marked and all(line.startswith("seat 2") for line in marked)
