"""Runs the table's server, stages games on it, and plays on its page as a person would."""

import contextlib
import shutil
import socket
import threading
import time

import pytest
from playwright.sync_api import sync_playwright

from paizhuo import envs
from paizhuo.app.common import loopback
from paizhuo.app.table.play.lobby import Lobby
from paizhuo.app.table.saved.games import games_folder
from paizhuo.app.table.web import routes, server
from support.card_table import SEED, saved

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAPTOP, PHONE = {"width": 1366, "height": 700}, {"width": 390, "height": 780}
SMALL_PHONE, SIDEWAYS = {"width": 360, "height": 640}, {"width": 844, "height": 390}
PATIENCE = 180
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
IN_CHROMIUM = [
    pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium on the PATH"),
    pytest.mark.xdist_group("browser"),
]
CARD_CORNER = {"x": 8, "y": 12}
APPEARS = """([selector, seconds]) => new Promise((resolve, reject) => {
    const look = () => {
        const found = document.querySelector(selector);
        if (!found?.checkVisibility()) return;
        watcher.disconnect();
        resolve({ ...found.dataset });
    };
    const watcher = new MutationObserver(look);
    watcher.observe(document, { attributes: true, childList: true, subtree: true });
    AbortSignal.timeout(seconds * 1000).onabort = () => reject(new Error(`no ${selector}`));
    look();
})"""
SHORT_PAUSES = """const later = setTimeout;
window.setTimeout = (task, delay) => later(task, delay < 1000 ? delay : delay / 10);"""


@contextlib.contextmanager
def running(router=None, port=0):
    """A server in this process, which has its kernels loaded already; and its page's address."""
    started = loopback.new_server(server.application(router or routes.for_play(Lobby(seed=SEED))))
    with socket.create_server((loopback.LOOPBACK, port)) as listener:
        thread = threading.Thread(target=started.run, args=([listener],))
        thread.start()
        try:
            yield started, f"http://{loopback.LOOPBACK}:{listener.getsockname()[1]}/"
        finally:
            started.should_exit = True
            thread.join()


@contextlib.contextmanager
def serving(router=None, port=0):
    """The address of a server of the test's own."""
    with running(router, port) as (_, address):
        yield address


@contextlib.contextmanager
def window(browser, size=LAPTOP, language="en"):
    """No script may fail in it, and it may ask nothing of another machine."""
    is_phone, faults = size != LAPTOP, []
    context = browser.new_context(
        viewport=size,
        locale=language,
        has_touch=is_phone,
        is_mobile=is_phone,
        reduced_motion="reduce",
    )
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
    with context:
        yield context
    assert not faults, faults


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--disable-gpu"])


@pytest.fixture(scope="module")
def shared_server():
    with running() as started:
        yield started


@pytest.fixture
def address(shared_server, data_folder):
    """Of the module's server, which must not save a late move among the next test's games."""
    started, address = shared_server
    yield address
    while started.server_state.tasks:
        time.sleep(0.01)


@pytest.fixture
def laptop(browser, address):
    with window(browser) as context:
        yield context


@pytest.fixture
def phone(browser, address):
    with window(browser, PHONE) as context:
        yield context


def appears(page, selector):
    """The `data-` attributes of a match, as soon as it is visible. Playwright's own wait polls."""
    return page.evaluate(APPEARS, [selector, PATIENCE])


def new_tab(context, address, pace=0, name=None):
    """With a `name`, the tab has that saved game. With no `pace`, its pauses are short too."""
    page = context.new_page()
    page.add_init_script(f"localStorage.pace = {pace};" + SHORT_PAUSES * (not pace))
    if name is not None:  # only at the first load, since a test may go on to another game
        keep = f"sessionStorage.setItem('saved', '{name}'); sessionStorage.staged = 'yes'"
        page.add_init_script(f"if (!sessionStorage.staged) {{ {keep} }}")
    page.set_default_timeout(PATIENCE * 1000)  # the kernels may have to be compiled
    page.goto(address)
    appears(page, "body[data-mode]")
    return page


def staged(context, address, table, seat=None, agent="heuristic", pace=0):
    """A tab whose game has reached this position."""
    page = new_tab(context, address, pace, saved(table, seat, agent))
    appears(page, "body[data-turn]")
    return page


def sit_down(page, game, agent="heuristic", rules="house", seat=0, match=False):
    if appears(page, "dialog[open], body[data-turn]").get("turn"):
        press(page.locator("#new-game"))
    for name, value in {"game": game, "rules": rules, "agent": agent, "seat": seat}.items():
        page.select_option(f"[name={name}]", str(value))
    page.locator("[name=match]").set_checked(match)
    press(page.locator("#sit"))


def settled(page):
    """Waits for the agents, and for any draw. Gives "mine" or "over"."""
    return appears(page, "[data-state=mine], [data-state=over]")["state"]


def turn(page):
    return int(page.get_attribute("body", "data-turn"))


def lifted(page):
    cards = page.locator("#hand [aria-pressed=true]")
    return cards.evaluate_all("cards => cards.map(card => card.dataset.name)")


def press(locator, **where):
    """By touch on a phone."""
    (locator.click if locator.page.viewport_size == LAPTOP else locator.tap)(**where)


def hinted(page):
    """Asks for a hint, and gives the answer once it is shown."""
    with page.expect_response("**/hint?*") as hint:
        press(page.locator("#hint"))
    appears(page, "#advice .option")
    return hint.value.json()


def make_hinted_move(page):
    started, move = turn(page), hinted(page)["moves"][0]["move"]
    make_move(page, move)
    appears(page, f"body:not([data-turn='{started}'])")
    return move


def make_move(page, move):
    if (button := page.locator(f"button[data-move='{move}']")).count():
        return press(button)
    verb, *words = move.split()
    names = [word for word in move.split() if word.isupper()]
    if sorted(lifted(page)) != sorted(names):
        for _ in lifted(page):
            press(page.locator("#hand [aria-pressed=true]").first, position=CARD_CORNER)
        for name in names:
            card = page.locator(f"#hand [data-name='{name}'][aria-pressed=false]").first
            press(card, position=CARD_CORNER)
    if verb in ("stab", "support", "boost"):
        return press(page.locator(f".target[data-move^='{verb}'][data-key$=':{words[0]}']"))
    return press(page.locator("#offers [data-move$='{cards}']"))


def downloaded(page, button="#download"):
    """The record that the button gives, which must be named after its saved game."""
    with page.expect_download() as download:
        press(page.locator(button).first)
    assert (games_folder() / download.value.suggested_filename).exists()
    return envs.load_record(download.value.path())


def in_sight(page, selector):
    """For each match: it is all on the screen, and nothing covers or clips its top left corner."""
    return page.locator(selector).evaluate_all(
        """elements => elements.map(element => {
            const { left, right, top, bottom } = element.getBoundingClientRect();
            const fits = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
            return fits && element.contains(document.elementFromPoint(left + 6, top + 6));
        })"""
    )
