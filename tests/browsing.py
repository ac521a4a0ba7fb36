"""Runs the table's server, and plays on its page as a person would."""

import contextlib
import re
import subprocess
import sys

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAPTOP, PHONE = {"width": 1366, "height": 700}, {"width": 390, "height": 780}


@contextlib.contextmanager
def served(*arguments):
    """The address of a `paizhuo` command's page."""
    command = [sys.executable, "-m", "paizhuo.app", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def new_tab(context, address):
    page = context.new_page()
    page.set_default_timeout(180_000)  # the kernels may have to be compiled
    page.add_init_script("localStorage.pace = 0")
    page.goto(address)
    return page


def sit_down(page, game, agent="heuristic", rules="house", seat=0, match=False):
    if not page.wait_for_selector("body[data-mode]").query_selector("dialog[open]"):
        page.click("#new-game")
    for name, value in {"game": game, "rules": rules, "agent": agent, "seat": seat}.items():
        page.select_option(f"[name={name}]", str(value))
    page.locator("[name=match]").set_checked(match)
    page.evaluate("delete document.body.dataset.state")
    page.click("#sit")
    return settled(page)


def settled(page):
    """Waits for the agents. Gives "mine" or "over"."""
    return page.wait_for_selector("[data-state=mine], [data-state=over]").get_attribute(
        "data-state"
    )


def turn(page):
    return int(page.get_attribute("body", "data-turn"))


def click_hinted_move(page, before_playing=lambda: None):
    """Asks for a hint, and makes that move by clicking. Gives the move."""
    started = turn(page)
    with page.expect_response("**/hint?*") as hint:
        page.click("#hint")
    page.wait_for_selector("#advice .option")
    move = hint.value.json()["moves"][0]["move"]
    before_playing()
    click_move(page, move)
    page.wait_for_selector(f"body:not([data-turn='{started}'])")
    return move


def click_move(page, move):
    for lifted in page.query_selector_all("#own [aria-pressed=true]"):
        lifted.click(position={"x": 8, "y": 12})
    if button := page.query_selector(f"#offers [data-move='{move}']"):
        return button.click()
    verb, *words = move.split()
    for name in [word for word in move.split() if word.isupper()]:
        card = page.locator(f"#own [data-name='{name}']:not([aria-pressed=true])").first
        if card.count():
            card.click(position={"x": 8, "y": 12})
    if verb in ("stab", "support", "boost"):
        page.click(f".target[data-move^='{verb}'][data-key$=':{words[0]}']")
    else:
        page.click("#offers [data-move$='{cards}']")
