"""One deal in Firefox and one in WebKit, in the builds that the system has."""

import contextlib
import os
import shutil
import subprocess

import pytest
from browsing import LAPTOP, PATIENCE, new_tab
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from paizhuo.app.table.saved import saved_games

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.usefixtures("data_folder"),
]
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
WEBKIT, XVFB = shutil.which("WebKitWebDriver"), shutil.which("Xvfb")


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


@pytest.mark.skipif(not FIREFOX, reason="it needs Firefox on the PATH")
def test_a_deal_in_firefox(address, playwright):
    """Through WebDriver BiDi, which needs neither a patched build nor a driver."""
    with playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX) as browser:
        page = new_tab(browser.new_context(viewport=LAPTOP), address)
        play_a_deal(page.click, page.get_attribute)


@contextlib.contextmanager
def virtual_screen():
    """WebKitGTK has no headless mode."""
    command = [XVFB, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


@pytest.mark.skipif(not (WEBKIT and XVFB), reason="it needs WebKitWebDriver and Xvfb on the PATH")
def test_a_deal_in_webkit(address):
    with virtual_screen() as display:
        settings = {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(WEBKIT, env=os.environ | settings)
        with webdriver.WebKitGTK(service=service) as driver:

            def found(selector):
                waiting = WebDriverWait(driver, PATIENCE, poll_frequency=0.1)
                return waiting.until(lambda _: driver.find_element(By.CSS_SELECTOR, selector))

            driver.get(address)
            driver.execute_script("localStorage.pace = 0")
            driver.refresh()
            play_a_deal(
                lambda selector: found(selector).click(),
                lambda selector, name: found(selector).get_dom_attribute(name),
            )
