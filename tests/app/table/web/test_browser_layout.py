"""Every card in play is in sight, at each size and in each language, in Chromium and WebKit."""

import itertools
from pathlib import Path

import pytest
from support import every_game
from support.browsing import IN_CHROMIUM, PATIENCE, SMALL_PHONE, serving, window
from support.card_table import SEED, played_until, saved
from support.stacking import banzipao, shengji
from support.webkit import IN_WEBKIT, ZOOM, resize, webkit

from paizhuo import agents, envs
from paizhuo.app.table.review.review import Review
from paizhuo.app.table.web import routes
from paizhuo.envs.messages import translate

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.usefixtures("data_folder"),
]
LEAST_TEXT = {(360, 640): 10, (390, 664): 10, (844, 390): 10, (1024, 768): 13}
"""By the screen's size: the pixels that a card's index needs, and a board's names and totals."""
TALL_PHONE = {(390, 844): 12}
FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")
GO_ON = "(saved) => void Object.assign(sessionStorage, { saved, paused: true })"
TRACTOR = "3S 3S 4S 4S 5S 5S 6S 6S 7S 7S"


def reached(game, phase=None, seed=SEED, **rules):
    return played_until(envs.Table(game, seed, **rules), lambda table: table.phase == phase)


def followed(table, plays):
    goal = len(table.record()["moves"]) + plays
    return played_until(table, lambda table: len(table.record()["moves"]) == goal)


def failed_throw():
    return followed(shengji("3S QS QS", "AS", moves=["3S QS QS"], throw_fine=10), 2)


def after_a_king(phase):
    for seed in itertools.count():
        table = reached("gelin", "assassinate", seed)
        table.play(f"king {table.view().hand[0]}")
        if table.phase == phase:
            return table


def last_duel():
    return list(envs.Table.replay(reached("gelin").record()))[-2]


def draw():
    table = envs.Table("shengji", SEED, rules="club")
    while table.action_mask.sum() == 1 or len(table.view().hand) < 20:
        table.play("pass")
    return table


POSITIONS = {
    "banzipao": {
        "claim": lambda: banzipao("3S 4S 5S 6S 8S 9S TS JS QS KS AS 2S"),
        "solo": lambda: banzipao("3S"),
        "counter": lambda: banzipao("3S", moves=["solo"]),
        "call": lambda: banzipao("3S", moves=["pass"] * 4),
        "long straight": lambda: banzipao(
            "3S 4S 5S 6H 8S 9S TS JH QS KS AS",
            moves=[*["pass"] * 4, "call 2D", "3S 4S 5S 6H 7S 8S 9S TS JH QS KS AS"],
        ),
        "end": lambda: reached("banzipao"),
    },
    "shengji": {
        "draw": draw,
        "last bids": lambda: played_until(
            envs.Table("shengji", SEED, rules="house"), lambda t: t.action_mask.sum() > 1
        ),
        "bury": lambda: reached("shengji", "bury", rules="club"),
        "lead after a trick": lambda: followed(shengji("AS AS", moves=["AS AS"]), 3),
        "failed throw": failed_throw,
        "four long plays": lambda: followed(shengji(TRACTOR, moves=[TRACTOR]), 3),
        "end": lambda: reached("shengji", rules="club"),
    },
    "gelin": {
        "hide": lambda: envs.Table("gelin", SEED),
        "stab": lambda: after_a_king("assassinate"),
        "boost": lambda: after_a_king("boost"),
        "bet": last_duel,
        "end": lambda: reached("gelin"),
    },
}


class Chromium:
    def __init__(self, page):
        self.open, self.resize, self.run = page.goto, page.set_viewport_size, page.evaluate
        page.set_default_timeout(PATIENCE * 1000)


class WebKit:
    def __init__(self, driver):
        self.driver, self.open = driver, driver.get

    def resize(self, size):
        resize(self.driver, size)

    def run(self, function, argument):
        return self.driver.execute_script(f"return (\n{function}\n)(arguments[0])", argument)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("chromium", marks=IN_CHROMIUM[0]),
        pytest.param("webkit", marks=IN_WEBKIT),
    ],
)
def tab(request):
    if request.param == "webkit":
        with webkit(ZOOM) as driver:
            yield WebKit(driver)
    else:
        with window(request.getfixturevalue("browser"), SMALL_PHONE) as context:
            yield Chromium(context.new_page())


@pytest.fixture(scope="module")
def words():
    """A long note and a long refusal, for positions that could have none of their own."""
    with pytest.raises(envs.IllegalMove) as refusal:
        (table := envs.Table("gelin", 0)).play(f"hide {table.view().hand[0]}")
    return {"note": failed_throw().scene().notes[1], "refusal": refusal.value.reason}


def looks(tab, words, sizes, row=None):
    for language, ((width, height), least_text) in itertools.product(["en", "zh"], sizes.items()):
        tab.resize({"width": width, "height": height})
        asked = {name: translate(text, language) for name, text in words.items()}
        asked |= {"language": language, "leastText": least_text, "patience": PATIENCE, "row": row}
        yield f"{language} {width}×{height}", tab.run(FAULTS, asked)


def face_up(scene):
    return sum(bool(card.name) for place in scene.places for card in [*place.hand, *place.played])


@every_game
def test_the_positions_cover_every_phase(game):
    phases = {position().phase for position in POSITIONS[game].values()}
    assert phases >= set(envs.get_game(game).phases)


@pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game, names in POSITIONS.items() for name in names]
)
def test_every_card_in_play_is_in_sight_under_a_hint_a_note_and_a_refusal(
    tab, address, words, game, name
):
    table = POSITIONS[game][name]()
    tab.open(f"{address}icon.svg")
    tab.run(GO_ON, saved(table, 0 if table.over else None))
    tab.open(address)
    cards = face_up(table.ended_scene() or table.scene(table.seat))
    wanted = {"faults": [], "cards": cards, "hasHint": not table.over}
    sizes = TALL_PHONE | LEAST_TEXT if table.over else LEAST_TEXT
    assert not {where: seen for where, seen in looks(tab, words, sizes) if seen != wanted}


@pytest.mark.parametrize(
    ("game", "name", "all_up"),
    [
        ("shengji", "failed throw", False),
        ("shengji", "failed throw", True),
        ("gelin", "bet", False),
    ],
)
def test_a_row_of_a_review_brings_every_card_into_sight(tab, words, game, name, all_up):
    table = POSITIONS[game][name]()
    viewer, usual = None if all_up else table.seat, agents.load("heuristic", game).move(table)
    wanted = {"faults": [], "cards": face_up(table.scene(viewer)), "hasHint": True}
    table.play(next(move for move in table.view().legal_moves() if move != usual))
    record, sizes = table.record(), TALL_PHONE | LEAST_TEXT
    if all_up:  # a hundred cards must shrink
        sizes = dict.fromkeys(sizes, 7)
    with serving(routes.for_replay(Review(record, "heuristic"), viewer)) as address:
        tab.open(address)
        seen = dict(looks(tab, words, sizes, f"move {len(record['moves'])}"))
    assert not {where: each for where, each in seen.items() if each != wanted}
