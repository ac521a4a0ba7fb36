"""The shipped weights: their strength, their files, and their frozen releases."""

import hashlib
import itertools
import json
import warnings

import pytest
from support import ROOT, every_game, every_preset

from paizhuo import agents, arena, envs
from paizhuo.agents import shipped
from paizhuo.agents.core.names import frozen
from paizhuo.agents.search import agent as search

PIN_FILES = [ROOT / "tests" / "fixtures" / f"{release}.jsonl" for release in shipped.RELEASES]
PINS = [line for file in PIN_FILES for line in file.read_text().splitlines()]
GELIN, MINI_BETTING = envs.get_game("gelin"), "mini,betting=true"
BEYOND_THE_PRESETS = {"shengji": "decks=1", "banzipao": "two_bombs=true"}


def pin_case(line):
    pin = json.loads(line)
    searches, is_first = pin["agent"].startswith("search"), pin["number"] == 0
    marks = [pytest.mark.slow] * (searches and not (is_first and "@8" in pin["agent"]))
    return pytest.param(pin, id="{agent} {game} {rules} {number}".format(**pin), marks=marks)


@pytest.mark.filterwarnings("ignore:.*was trained under")
@pytest.mark.parametrize("pin", [pin_case(line) for line in PINS])
def test_a_frozen_best_makes_the_moves_that_it_made_in_its_release(pin):
    game, rules, number = pin["game"], pin["rules"], pin["number"]
    table = envs.Table(game, 0, rules=rules, stream="tuning", number=number)
    agent = agents.load(pin["agent"], game, rules, seed=number)
    while not table.over:
        table.play(agent.move(table))
    assert ", ".join(table.record()["moves"]) == pin["moves"]


def test_a_search_whose_pinned_moves_change_gets_another_version_and_fingerprint(monkeypatch):
    pins = "".join(line for line in PINS if '"search' in line)
    assert {"b9cf2879": 1, "6d7e30b7": 2}[
        hashlib.sha256(pins.encode()).hexdigest()[:8]
    ] == search.VERSION
    agent = agents.load("search", "gelin")
    before = agent.fingerprint()
    monkeypatch.setattr(search, "VERSION", search.VERSION + 1)
    assert agent.fingerprint() != before


def mixes_but_the_presets(game):
    book = envs.get_game(game).rulebook
    options, presets = book.options, [book.resolve(each) for each in book.presets]
    choices = itertools.product(*(option.choices for option in options.values()))
    mixes = (dict(zip(options, values, strict=True)) for values in choices)
    return [(game, mix) for mix in mixes if book.resolve(mix) not in presets]


def against_the_heuristic(game, rules):
    return arena.compare(game, "best", "heuristic", 600, 1, rules, stream="tuning", both_ways=False)


@pytest.mark.filterwarnings("ignore:.*was trained under")
@pytest.mark.parametrize(
    ("game", "rules"), mixes_but_the_presets("gelin") + mixes_but_the_presets("banzipao"), ids=str
)
def test_best_beats_the_heuristic_under_every_other_mix_of_options(game, rules):
    assert against_the_heuristic(game, rules).low > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        *(f"{preset},decks=1" for preset in ("house", "standard", "club")),
        "house,throws=true,throw_fine=10",
        "club,must_trump=true,kitty_factor=doubling",
    ],
)
def test_shengjis_best_beats_the_heuristic_beyond_the_presets_with_or_without_a_history(rules):
    with warnings.catch_warnings(action="error"):
        for agent in ("best", agents.load("best", "shengji").act):
            assert (
                arena.compare("shengji", agent, "heuristic", 400, 1, rules, stream="tuning").low > 0
            )


@every_game
def test_best_beats_the_heuristic_on_observations_and_masks_alone(game):
    bare = agents.load("best", game, seed=0).act
    assert arena.compare(game, bare, "heuristic", 300, 1, stream="tuning", both_ways=False).low > 0


@every_preset
def test_best_beats_the_heuristic_under_every_preset(game, rules):
    with warnings.catch_warnings(action="error"):
        assert against_the_heuristic(game, rules).low > 0.1


def test_one_network_plays_every_rulebook_and_the_earlier_release_keeps_its_own():
    game = envs.get_game("shengji")
    rules = ("house", "standard", "club,level=5", "club,decks=1", "house,throws=true")
    assert {shipped.weights_of("best", game, each).stem for each in rules} == {"shengji"}
    assert shipped.weights_of("best-0.3", game, "house,decks=1").stem == "shengji-house"


def test_the_solved_table_is_also_known_in_a_match():
    assert arena.compare("gelin", "best", "random", 20, 0, "mini", match=True).mean > 0.7


def test_mini_with_betting_has_its_own_search():
    with warnings.catch_warnings(action="error"):
        assert agents.load("search", "gelin", MINI_BETTING).under(MINI_BETTING).needs_views


def test_every_shipped_file_is_small_has_a_card_is_used_and_is_stored_once():
    files = sorted(shipped.FOLDER.rglob("*.safetensors"))
    assert sum(file.stat().st_size for file in files) < 25e6
    assert len({file.read_bytes() for file in files}) == len(files)
    for file in files:
        game = envs.get_game(file.stem.partition("-")[0])
        if file.parent.name == "search":
            aids = agents.load("best", game.name).under(None).aids
            assert aids.beliefs if "beliefs" in file.name else aids.playout_agent
        else:
            rules = shipped.rules_of(game, file) or BEYOND_THE_PRESETS[game.name]
            assert shipped.weights_of(file.parent.name, game, rules) == file
        assert file.stat().st_size < 5e6
        assert "core-hours" in file.with_suffix(".md").read_text().lower()


def test_new_weights_change_best_and_no_earlier_release(tmp_path, monkeypatch):
    game = envs.get_game("shengji")
    for name in (
        "best-0.3/shengji-house",
        "best-0.3/shengji-standard",
        "best-0.4/shengji-house",
        "best-0.4/shengji-club",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.safetensors").touch()
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)

    def chosen(name):
        files = [shipped.weights_of(name, game, rules) for rules in ("house", "standard", "club")]
        return [f"{file.parent.name[-3:]} {file.stem.removeprefix('shengji-')}" for file in files]

    assert chosen("best-0.3") == ["0.3 house", "0.3 standard", "0.3 standard"]
    assert chosen("best") == chosen("best-0.4") == ["0.4 house", "0.3 standard", "0.4 club"]
    assert frozen("best", "shengji", "standard") == "best-0.3"
    assert frozen("search@16", "shengji", ["standard", "club"]) == "search@16=best-0.4"
    assert frozen("runs/best", "shengji", "club") == "runs/best"
    (tmp_path / "best-0.4/shengji.safetensors").touch()
    assert chosen("best") == ["0.4 house", "0.4 shengji", "0.4 club"]
    assert chosen("best-0.3") == ["0.3 house", "0.3 standard", "0.3 standard"]
