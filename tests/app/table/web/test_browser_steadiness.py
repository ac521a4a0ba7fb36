"""Nothing moves or vanishes under the finger, and what scrolls says so. In headless Chromium."""

import io

import pytest
from PIL import Image, ImageColor
from support.browsing import (
    IN_CHROMIUM,
    LAPTOP,
    SMALL_PHONE,
    appears,
    hinted,
    make_move,
    press,
    settled,
    staged,
    turn,
    window,
)
from support.card_table import SEED, played_until
from support.stacking import banzipao, shengji

from paizhuo import envs
from paizhuo.app.table.saved.games import saved_games
from paizhuo.envs.pictures.shapes import GOLD

pytestmark = [*IN_CHROMIUM, pytest.mark.slow, pytest.mark.usefixtures("data_folder")]
on_each_screen = pytest.mark.parametrize("size", [LAPTOP, SMALL_PHONE], ids=["laptop", "phone"])
PLACES = """(selector) => [...document.querySelectorAll(selector)].map(each => {
    const { x, y, width, height } = each.getBoundingClientRect();
    return [each.dataset.id, x, y, width, height].join(" ");
}).join()"""
WATCH_THE_BIDS = f"""() => {{
    const note = () => bids.hidden || (window.seen ??= []).push([
        ({PLACES})("#bids button, #hint"),
        [...bids.querySelectorAll(":enabled")].map(each => each.dataset.move).join(),
        hand.children.length,
    ]);
    new MutationObserver(note).observe(document.body, {{ attributeFilter: ["data-turn"] }});
}}"""


def first_bid():
    """A draw, at the first card that makes a bid possible."""
    table = envs.Table("shengji", SEED, rules="club")
    return played_until(table, lambda table: table.action_mask.sum() > 1)


def paused(context, address, table):
    context.add_init_script("if (location.host) sessionStorage.paused ??= true")
    return staged(context, address, table)


def moves_made():
    return envs.load_record(saved_games()[0].path)["moves"]


@on_each_screen
def test_each_bid_keeps_its_place_while_the_cards_arrive(browser, address, size):
    with window(browser, size) as context:
        page = paused(context, address, first_bid())
        page.evaluate(WATCH_THE_BIDS)
        press(page.locator("#pause"))
        settled(page)
        places, lit, cards = map(set, zip(*page.evaluate("seen"), strict=True))
    assert len(places) == 1 and len(lit) > 1 and min(cards) < 13 < max(cards)


def test_a_paused_draw_stays_paused_after_a_reload(laptop, address):
    page = staged(laptop, address, first_bid(), pace=1400)
    page.click("#pause")
    page.clock.install()
    page.reload()
    stopped = appears(page, "[data-state=drawing]")["turn"]
    asked = []
    page.on("request", lambda request: asked.append(request.method))
    page.clock.run_for(20_000)
    assert page.inner_text("#pause") == "Draw on" and "POST" not in asked
    page.click("#pause")
    appears(page, f"body:not([data-turn='{stopped}'])")


@pytest.mark.parametrize("position", [first_bid, lambda: banzipao("3S")], ids=["draw", "solo"])
def test_a_hint_to_pass_can_be_pressed(phone, address, position):
    table = position()
    page, before = paused(phone, address, table), table.record()["moves"]
    hinted(page)
    page.tap(".option:has-text('pass')")
    appears(page, f"body:not([data-turn='{len(before)}'])")
    assert moves_made()[: len(before) + 1] == [*before, "pass"]


def test_the_result_of_your_king_stays_until_your_next_move(phone, address):
    table = played_until(envs.Table("gelin", SEED), lambda table: table.phase == "assassinate")
    page, tried = staged(phone, address, table), f"seat {table.seat} tries for the king"
    started = turn(page)
    make_move(page, f"king {table.view().hand[0]}")
    appears(page, f"[data-state=mine]:not([data-turn='{started}'])")
    assert turn(page) > started + 1 and tried in page.inner_text("#notes")
    table, started = envs.Table.from_record(envs.load_record(saved_games()[0].path)), turn(page)
    make_move(page, next(each for each in table.view().legal_moves() if "stab" in each))
    appears(page, f"body:not([data-turn='{started}'])")
    assert tried not in page.text_content("#notes")


@on_each_screen
@pytest.mark.parametrize("game", ["gelin", "shengji"])
def test_a_hint_and_a_refusal_move_nothing_that_is_pressed(browser, address, size, game):
    stabbing = played_until(envs.Table("gelin", SEED), lambda table: table.phase == "assassinate")
    with window(browser, size) as context:
        page = staged(context, address, stabbing if game == "gelin" else shengji("3S"))
        pressed = ".target, #offers button, #tools button"
        before = page.evaluate(PLACES, pressed)
        press(page.locator("#offers button"))
        appears(page, "#refusal")
        assert page.evaluate(PLACES, pressed) == before
        hinted(page)
        assert page.evaluate(PLACES, pressed) == before


def test_an_arrow_shows_where_the_words_go_on(browser, address):
    def arrows():
        image = Image.open(io.BytesIO(page.locator("#words").screenshot())).convert("RGB")
        ends = (image.getpixel((image.width - 8, y)) for y in (7, image.height - 8))
        return [each == ImageColor.getrgb(GOLD) for each in ends]

    with window(browser, SMALL_PHONE) as context:
        page = staged(context, address, played_until(envs.Table("gelin", SEED)), seat=0)
        assert arrows() == [True, False]
        page.evaluate("words.scrollTop = 0")
        assert arrows() == [False, True]
        page = staged(context, address, banzipao("3S"))
        assert arrows() == [False, False]
