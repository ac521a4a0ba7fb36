"""Shared by the tests: every game under every kind of rules, and ways to play them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from paizhuo import envs

ROOT = Path(__file__).parents[2]
TINY = [
    "games=32",
    "steps=4",
    "network.width=16",
    "network.option_width=8",
    "ppo.critic_width=16",
    "evaluation.deals=4",
    "evaluation.exploitability=false",
]
SETTINGS = [f"--set={each}" for each in TINY]

_PRESETS = [(name, preset) for name, game in envs.GAMES.items() for preset in game.rulebook.presets]
_OTHER_RULES = [
    ("banzipao", {"two_bombs": True}),
    ("shengji", {"decks": 1, "throws": True}),
    ("shengji", {"decks": 1, "live_bids": True, "no_bid": "kitty"}),
    ("gelin", {"preset": "mini", "betting": True}),
    ("gelin", {"betting": False}),
]
every_game = pytest.mark.parametrize("game", list(envs.GAMES))
every_preset = pytest.mark.parametrize(("game", "rules"), _PRESETS)
every_variant = pytest.mark.parametrize(("game", "rules"), _PRESETS + _OTHER_RULES, ids=str)
MATCH_GAMES = [name for name, game in envs.GAMES.items() if game.max_deals]
deals_and_matches = pytest.mark.parametrize(
    ("game", "settings"),
    [(name, {}) for name in envs.GAMES]
    + [(name, {"match": True, "max_deals": 3}) for name in MATCH_GAMES],
    ids=str,
)


def random_action(mask, random):
    return int(random.choice(np.flatnonzero(mask)))


def random_walk(table, seed=0):
    """Yield the table before each random action, and once more at the end."""
    random = np.random.default_rng(seed)
    while not table.over:
        yield table
        table.step(random_action(table.action_mask, random))
    yield table


def finished(table, seed=0):
    *_, table = random_walk(table, seed)
    return table


def fields(table, seat):
    return table.game.observation.split(table.observe(seat))


def legal_moves(table):
    """Every whole move that the masks reach, once for each way of reaching it."""
    moves = []
    assert table.action_mask.any(), "a dead end"
    for action in np.flatnonzero(table.action_mask):
        branch = table.copy()
        move = branch.step(action)
        moves += legal_moves(branch) if move is None else [move]
    return moves


def cases(game):
    lines = (ROOT / "tests" / "cases" / f"{game}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def python_blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def python(*arguments, **settings):
    """Run Python in a new process, and return what it prints."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **settings
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def contents(view):
    arrays = (view.observation, view.action_mask, view.history, view.rule_inputs)
    return view.seat, view.rules, view.hand, view.moves, *(each.tolist() for each in arrays)


def comes_back(view):
    record = json.loads(json.dumps(view.record()))
    again = envs.View.from_record(record)
    assert contents(again) == contents(view)
    assert again.record() == record
    return again
