"""One deal in Firefox and one in WebKit, in the builds that the system has."""

import contextlib
import itertools
import json
import shutil
import subprocess

import pytest
import websocket
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support.browsing import PATIENCE
from support.webkit import IN_WEBKIT, webkit

from paizhuo.app.table.saved.games import saved_games

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.usefixtures("data_folder"),
]
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


def play_a_deal(click, attribute):
    """Of Banzipao, by the hints. Both functions wait for a match of their selector."""
    click("dialog[open] #sit")
    while attribute("[data-state=mine], [data-state=over]", "data-state") == "mine":
        started = attribute("body", "data-turn")
        click("#hint")
        move = attribute(".advised", "data-id").removeprefix("option ")
        click(f"#offers [data-move='{move if move[0].islower() else '{cards}'}']")
        attribute(f"body:not([data-turn='{started}'])", "data-turn")
    (game,) = saved_games()
    score = attribute("#own-plate .score", "class")
    assert game.details.over and ("lost" in score) == (game.details.returns[0] < 0)
    click("#review")
    assert attribute("[data-state=replay]", "data-turn") == str(
        len(game.finished_record()["moves"])
    )


class Firefox:
    """Through WebDriver BiDi, which it speaks by itself. Debian has no geckodriver."""

    def __init__(self, socket):
        self.socket, self.numbers = socket, itertools.count()
        self.command("session.new", capabilities={})
        self.tab = self.command("browsingContext.getTree")["contexts"][0]["context"]

    def command(self, method, **parameters):
        asked = {"id": next(self.numbers), "method": method, "params": parameters}
        self.socket.send(json.dumps(asked))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address):
        self.command("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def evaluate(self, expression):
        where = {"target": {"context": self.tab}, "awaitPromise": False}
        return self.command("script.evaluate", expression=expression, **where).get("result", {})

    def found(self, selector):
        def element(_):
            result = self.evaluate(f"document.querySelector({json.dumps(selector)})")
            return result if result.get("type") == "node" else None

        # While a page is being left, there is none to ask.
        return WebDriverWait(self, PATIENCE, 0.1, [AssertionError]).until(element)

    def attribute(self, selector, name):
        return self.found(selector)["value"]["attributes"][name]

    def click(self, selector):
        origin = {"type": "element", "element": {"sharedId": self.found(selector)["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.command("input.performActions", context=self.tab, actions=[mouse])
        self.command("input.releaseActions", context=self.tab)


@contextlib.contextmanager
def firefox(profile):
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "ws://" in line).split()[-1]
            socket = websocket.create_connection(f"{address}/session", suppress_origin=True)
            with contextlib.closing(socket):
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.skipif(not FIREFOX, reason="it needs Firefox on the PATH")
def test_a_deal_in_firefox(address, tmp_path):
    with firefox(tmp_path) as page:
        page.open(f"{address}icon.svg")
        page.evaluate("localStorage.pace = 0")
        page.open(address)
        play_a_deal(page.click, page.attribute)


@IN_WEBKIT
def test_a_deal_in_webkit(address):
    with webkit() as driver:

        def found(selector):
            waiting = WebDriverWait(driver, PATIENCE, poll_frequency=0.1)
            return waiting.until(lambda _: driver.find_element(By.CSS_SELECTOR, selector))

        driver.get(f"{address}icon.svg")
        driver.execute_script("localStorage.pace = 0")
        driver.get(address)
        play_a_deal(
            lambda selector: found(selector).click(),
            lambda selector, name: found(selector).get_dom_attribute(name),
        )
