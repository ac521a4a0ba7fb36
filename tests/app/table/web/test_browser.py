"""Playing on the page, in headless Chromium."""

import json
import re
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support import ROOT, every_game
from support.browsing import (
    CARD_CORNER,
    IN_CHROMIUM,
    LAPTOP,
    PHONE,
    SIDEWAYS,
    SMALL_PHONE,
    downloaded,
    hinted,
    in_sight,
    lifted,
    make_hinted_move,
    make_move,
    new_tab,
    serving,
    settled,
    sit_down,
    staged,
    turn,
    window,
)
from support.card_table import SEED, before_the_end, played_until
from support.stacking import banzipao, shengji

from paizhuo import envs
from paizhuo.app.table.frames import Frame
from paizhuo.app.table.review.hints import Adviser
from paizhuo.app.table.saved.games import saved_games
from paizhuo.app.table.web import payloads

pytestmark = [*IN_CHROMIUM, pytest.mark.usefixtures("data_folder")]
slow = pytest.mark.slow
CARD = re.compile(r"\b(?:[2-9TJQKA][SHCD]|[RB]J)\b")
INKED = re.compile("([♠♥♣♦])(10|[2-9JQKA])")
SUITS = dict(zip("♠♥♣♦", "SHCD", strict=True))
JOKERS = {"BJ": "small joker", "RJ": "big joker"}
ENGLISH = re.compile("[a-z]{2}")


def assert_nothing_hidden(body, tables, seat):
    view, record = json.loads(body), tables[-1].record()
    # It is what would be sent if all that the seat has not seen lay otherwise...
    elsewhere = payloads.of_frame(Frame.opening(tables[view["turn"]].resample(seat, 1), seat), "en")
    assert {key: view[key] for key in elsewhere} == elsewhere | {"last_trick": view["last_trick"]}
    # ...and nowhere does it name a card that has not been shown.
    made = list(zip((each.seat for each in tables), record["moves"][: view["turn"]], strict=False))
    if record["game"] == "gelin":
        for (mover, move), line in zip(made, view["log"], strict=True):
            is_secret = mover != seat and move.startswith(("hide", "stab", "support"))
            assert ("(face down)" in str(line)) == is_secret
        return
    seen = [move for mover, move in made if mover == seat or not move.startswith("bury")]
    seen.append(record["deal"]["hands"][seat])
    if "banker" in view["places"][seat]["tags"]:
        seen.append(record["deal"]["kitty"])
    callable_cards = [offer["move"] for offer in view["offers"] if offer["card"]]
    body = json.dumps(view | {"bids": None}, ensure_ascii=False)  # the same for any hand
    inked = [rank.replace("10", "T") + SUITS[sign] for sign, rank in INKED.findall(body)]
    inked += [name for name, words in JOKERS.items() if words in body]
    assert {*CARD.findall(body), *inked} <= set(CARD.findall(" ".join(seen + callable_cards)))


@slow
@every_game
def test_a_whole_deal_by_touch_shows_no_hidden_card(phone, address, game):
    page, traffic, made = new_tab(phone, address), [], []
    page.on("response", lambda response: traffic.append(response))
    sit_down(page, game, "best", seat=1)
    while settled(page) == "mine":
        expect(page.locator("#download")).to_be_disabled()
        made.append(make_hinted_move(page))

    assert page.locator("#result p:not(.standing)").count() and in_sight(page, "#next") == [True]
    record = downloaded(page)
    tables = list(envs.Table.replay(record))
    own = [move for table, move in zip(tables, record["moves"], strict=False) if table.seat == 1]
    assert tables[-1].over and own == made and len(own) > 3
    assert page.inner_text("#own-plate .score").replace("−", "-") == f"{tables[-1].returns[1]:+g}"

    bodies = [each.text() for each in traffic if re.search(r"/sittings/[^/]+\?", each.url)]
    in_play = [body for body in bodies if json.loads(body)["to_move"] is not None]
    assert len(in_play) == len(record["moves"])
    for body in in_play:
        assert_nothing_hidden(body, tables, 1)


@slow
def test_club_comes_first_and_its_draw_needs_no_pass(laptop, address):
    page = new_tab(laptop, address)
    page.select_option("[name=game]", "shengji")
    assert page.input_value("[name=rules]") == "club" and page.inner_text("#rules-line")
    page.evaluate(
        """() => new MutationObserver(() => (window.seen ??= new Set()).add(
            `${hand.children.length} ${Boolean(bids.querySelector(".main"))}`
        )).observe(document.body, { attributeFilter: ["data-turn"] })"""
    )
    sit_down(page, "shengji", rules="club", seat=3)
    assert settled(page) == "mine" and turn(page) >= 100
    seen = [each.split() for each in page.evaluate("[...seen]")]
    assert {int(count) for count, _ in seen} >= set(range(1, 26))
    assert {is_lit for _, is_lit in seen} == {"true", "false"}
    assert page.locator("#log li").count() < 10


@slow
def test_a_lit_bid_is_made_while_the_cards_keep_coming(laptop, address):
    table = played_until(
        envs.Table("shengji", SEED, rules="club"), lambda t: t.action_mask.sum() > 1
    )
    page = staged(laptop, address, table, pace=1400)
    bid = page.locator("#bids .main").first
    move = bid.get_attribute("data-move")
    bid.hover()
    page.mouse.down()
    page.wait_for_selector(f"body:not([data-turn='{turn(page)}'])")
    page.mouse.up()
    page.locator("#log li", has_text=f"seat {table.seat}: bid").wait_for()
    page.click("#pause")
    assert move in envs.load_record(saved_games()[0].path)["moves"]


@slow
@pytest.mark.parametrize(
    "size", [LAPTOP, SMALL_PHONE, SIDEWAYS], ids=["laptop", "small", "sideways"]
)
def test_a_banker_sees_all_33_cards_the_kittys_and_the_count_with_a_hint(browser, address, size):
    table = played_until(envs.Table("shengji", SEED, rules="standard"), lambda t: t.phase == "bury")
    with window(browser, size) as context:
        page = staged(context, address, table)
        assert page.inner_text("#lifted") == "0 / 8 lifted"
        hinted(page)
        assert page.inner_text("#lifted") == "8 / 8 lifted"
        assert in_sight(page, "#hand .card b") == [True] * 33
        assert all(in_sight(page, "#offers button, #hint, .advised"))
        fresh = [each.get_attribute("data-name") for each in page.locator("#hand .fresh").all()]
    assert sorted(fresh) == sorted(table.record()["deal"]["kitty"].split())


@slow
@every_game
def test_the_hand_is_in_sight_on_a_phone_held_sideways(browser, address, game):
    table = played_until(envs.Table(game, SEED), lambda t: len(t.record()["moves"]) == 14)
    with window(browser, SIDEWAYS) as context:
        page = staged(context, address, table)
        hinted(page)
        assert in_sight(page, "#hand .card") == [True] * len(table.view().hand)


@slow
def test_why_a_throw_failed_stays_in_sight(phone, address):
    table = shengji("3S QS QS", "AS", throw_fine=10)
    page = staged(phone, address, table)
    make_move(page, "3S QS QS")
    page.wait_for_selector(f"body:not([data-turn='{len(table.record()['moves'])}'])")
    settled(page)
    assert "throw" in page.inner_text("#notes") and in_sight(page, "#notes") == [True]


@slow
def test_a_failed_request_on_an_agents_turn_is_tried_again(laptop, address):
    page = staged(laptop, address, banzipao("3S"))
    failures = [lambda route: route.fulfill(status=500), lambda route: route.abort()]

    def fail_twice(route):
        is_agents = "move" not in route.request.post_data_json
        failures.pop()(route) if is_agents and failures else route.continue_()

    page.route("**/sittings/*?*", fail_twice)
    make_move(page, "pass")
    page.wait_for_selector("[data-state=mine]:not([data-turn='0'])")
    assert not failures and page.is_hidden("#refusal")


def last_pass():
    """A Banzipao deal that the agents end after the seat to move has passed."""
    for seed in range(100):
        record = played_until(envs.Table("banzipao", seed)).record()
        if record["moves"][-2:-1] == ["pass"]:
            return list(envs.Table.replay(record))[-3], record
    raise AssertionError("no such deal")


@pytest.mark.parametrize("size", [LAPTOP, pytest.param(PHONE, marks=slow)], ids=["laptop", "phone"])
def test_the_result_and_the_last_trick_stay_under_more_clicks_on_pass(browser, address, size):
    table, record = last_pass()
    with window(browser, size) as context:
        page = staged(context, address, table)
        box = page.locator("[data-move=pass]").bounding_box()
        make_move(page, "pass")
        page.wait_for_selector("[data-state=over]")
        for x in (box["x"] + 2, box["x"] + box["width"] - 2):
            for y in (box["y"] + 2, box["y"] + box["height"] - 2):
                page.mouse.click(x, y)
        page.keyboard.press("Enter")
        page.click("#language")
        page.wait_for_selector("#next:text('下一局')")
        assert turn(page) == len(record["moves"]) and page.is_visible("#result")
        winning = page.locator("#last-trick .on-top .card").all()
        assert [each.get_attribute("data-name") for each in winning] == record["moves"][-1].split()


@slow
def test_a_match_ends_with_its_last_trick_and_a_new_match(laptop, address):
    table = before_the_end(envs.Table("shengji", SEED, match=True, max_deals=2))
    page = staged(laptop, address, table)
    make_hinted_move(page)
    assert page.inner_text("#next") == "New match"
    shown = [each.get_attribute("data-name") for each in page.locator("#last-trick .card").all()]
    assert sorted(shown) == sorted(" ".join(downloaded(page)["deals"][-1]["moves"][-4:]).split())


@slow
def test_a_new_game_can_be_cancelled_and_the_old_one_gone_on_with(phone, address):
    page = staged(phone, address, banzipao("3S", moves=["pass"]))
    hand = page.inner_text("#hand")
    page.tap("#new-game")
    page.tap("#cancel")
    assert page.is_hidden("#menu") and page.inner_text("#hand") == hand
    sit_down(page, "gelin")
    page.wait_for_selector(".board")
    page.tap("#new-game")
    page.tap("#menu .go-on")
    page.wait_for_selector("[data-move=solo]")
    assert page.inner_text("#hand") == hand


@slow
def test_a_chinese_page_stays_chinese_and_outlasts_a_restart(browser):
    with window(browser, language="zh") as context:
        with serving() as address:
            page = new_tab(context, address)
            page.wait_for_selector("dialog[open]")
            assert not ENGLISH.search(
                page.inner_text("[name=agent]") + page.inner_text("#agent-line")
            )
            sit_down(page, "gelin")
            settled(page)
            make_hinted_move(page)
            settled(page)
            hinted(page)
            assert not ENGLISH.search(page.inner_text("main"))
            reached, wrong = (
                turn(page),
                page.locator("#hand .idle").first.get_attribute("data-name"),
            )
            make_move(page, f"hide {wrong}")
            refusal = page.wait_for_selector("#refusal").inner_text()
            assert "牌" in refusal and not re.search("[A-Za-z'‘“<]", refusal)
        make_move(page, f"hide {wrong}")
        page.wait_for_selector("#refusal:has-text('没有响应')")
        with serving(port=urlsplit(address).port):
            make_move(page, f"hide {wrong}")
            page.wait_for_selector("#refusal:has-text('暗牌')")
            assert turn(page) == reached
            make_hinted_move(page)
            fresh = new_tab(context, address)
            fresh.click("#menu .go-on")
            assert settled(fresh) == settled(page) and turn(fresh) == turn(page) > reached


@slow
def test_a_game_that_is_gone_is_said_to_be_in_chinese(browser, address):
    with window(browser, language="zh") as context:
        page = new_tab(context, address)
        page.evaluate("sessionStorage.setItem('saved', 'deleted')")
        page.reload()
        assert (
            page.wait_for_selector("#menu .refusal").inner_text() == "保存的牌局里已经没有这一局了"
        )


@slow
def test_a_slow_hint_shows_that_it_is_working_and_does_not_hold_up_a_move(
    laptop, address, monkeypatch
):
    may_answer, hint = threading.Event(), Adviser.hint
    monkeypatch.setattr(Adviser, "hint", lambda *asked: may_answer.wait() and hint(*asked))
    page = staged(laptop, address, banzipao("3S"))
    try:
        page.click("#hint")
        assert page.wait_for_selector("#advice .busy").inner_text() == "Working out a hint…"
        make_move(page, "pass")
        page.wait_for_selector("body:not([data-turn='0'])")
    finally:
        may_answer.set()


@slow
def test_green_pokers_board_can_be_read_on_a_phone(phone, address):
    tables = (played_until(envs.Table("gelin", seed)) for seed in range(100))
    table = next(each for each in tables if "killed" in "".join(each.scene().scoring))
    page = staged(phone, address, table)
    sizes = page.locator(".board text", has_text=re.compile(r"\w")).evaluate_all(
        "texts => texts.map(text => text.getScreenCTM().a * text.getAttribute('font-size'))"
    )
    assert "killed" in page.text_content(".board") and min(sizes) >= 12
    hand = staged(phone, address, envs.Table("gelin", SEED)).locator("#hand")
    signs = [
        set(hand.locator(f"{kind} i").all_inner_texts()) for kind in (".red", ".card:not(.red)")
    ]
    assert signs == [{"♦"}, {"♠"}]


def test_lifted_cards_and_the_focus_outlast_a_new_language_and_a_move(laptop, address):
    page = staged(laptop, address, envs.Table("gelin", SEED))
    card = page.locator("#hand .card:not(.idle)").first
    name = card.get_attribute("data-name")
    card.press("Space")
    page.evaluate("document.getElementById('language').click()")
    page.wait_for_selector("#prompt:has-text('红前锋')")
    assert lifted(page) == [name] == [page.get_attribute(":focus", "data-name")]
    page.locator("#offers button").press("Enter")
    page.wait_for_selector("[data-state=mine]:not([data-turn='0'])")
    assert page.get_attribute(":focus", "data-move") == "hide {cards}" and not lifted(page)


@slow
def test_the_focus_comes_back_after_the_agents_turns(laptop, address):
    table = played_until(envs.Table("banzipao", SEED), lambda t: len(t.record()["moves"]) == 6)
    page = staged(laptop, address, table)
    page.locator("#hand .card").last.click(position=CARD_CORNER)
    page.locator("[data-move=pass]").press("Enter")
    page.wait_for_selector("[data-state=mine]:not([data-turn='6'])")
    assert page.locator("#offers :focus").count() == 1


@slow
def test_reloading_keeps_the_game_and_tabs_are_apart(laptop, address):
    first, second = new_tab(laptop, address), new_tab(laptop, address)
    for page, moves in ((first, 1), (second, 3)):
        sit_down(page, "gelin")
        for _ in range(moves):
            settled(page)
            make_hinted_move(page)
    hand = first.inner_text("#hand")
    with laptop.expect_page() as opened:  # as with a duplicated tab, the storage is copied
        first.evaluate("open(location.href)")
    opened.value.wait_for_selector("dialog[open]")
    first.reload()
    assert (settled(first), first.inner_text("#hand")) == ("mine", hand)
    assert turn(first) == turn(second) - 2


@slow
def test_a_double_click_plays_once(laptop, address):
    table = played_until(envs.Table("gelin", SEED), lambda t: "check" in t.view().legal_moves())
    page = staged(laptop, address, table)
    page.dblclick("[data-move=check]", delay=150)
    page.wait_for_load_state("networkidle")
    page.reload()
    settled(page)
    assert page.locator("#log li", has_text=f"seat {table.seat}: check").count() == 1


@slow
@pytest.mark.parametrize("module", ["kuhn", "kuhn_table"])
def test_a_fourth_game_is_played_against_random_with_or_without_a_scene(laptop, module):
    start = f"import {module}; from paizhuo.app.cli import main; main()"
    command = [sys.executable, "-B", "-c", start, "play", "kuhn", "--seed=1", "--no-browser"]
    with subprocess.Popen(command, cwd=ROOT / "docs", stdout=subprocess.PIPE, text=True) as process:
        try:
            page = new_tab(laptop, re.search(r"http://\S+", process.stdout.readline())[0])
            assert settled(page) == "mine" and "random" in page.inner_text("#felt")
            assert page.locator("#hint").count() == 0
            own = page.inner_text("#hand" if module == "kuhn_table" else "#notes")
            make_move(page, "bet")
            page.wait_for_selector("[data-state=over]")
            mine, theirs = downloaded(page)["deal"]["cards"]
            assert mine in own and theirs not in own
            page.click("#review")
            page.wait_for_selector("#progress:has-text('No clear mistake')")
        finally:
            process.terminate()
