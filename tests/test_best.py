"""`best` and `search` at any table, and the frozen releases of them."""

import json

import pytest
from support import ROOT

from paizhuo import agents, envs

PINS = (ROOT / "tests" / "fixtures" / "best-0.3.jsonl").read_text().splitlines()


def pin_case(line):
    pin = json.loads(line)
    marks = [pytest.mark.slow] * pin["agent"].startswith("search=")
    return pytest.param(pin, id="{agent} {game} {rules} {number}".format(**pin), marks=marks)


@pytest.mark.filterwarnings("ignore:.*was trained under")
@pytest.mark.parametrize("pin", [pin_case(line) for line in PINS])
def test_the_best_of_0_3_makes_the_moves_that_it_made_in_that_release(pin):
    game, rules, number = pin["game"], pin["rules"], pin["number"]
    table = envs.Table(game, 0, rules=rules, stream="tuning", number=number)
    agent = agents.load(pin["agent"], game, rules, seed=number)
    while not table.over:
        table.play(agent.move(table))
    assert ", ".join(table.record()["moves"]) == pin["moves"]
