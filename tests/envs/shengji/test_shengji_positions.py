"""A Shengji position typed by hand, and stories that cannot have happened."""

import itertools
import json
import random
import re

import numpy as np
import pytest
from support import ROOT, cases, comes_back
from support.stacking import shengji

from paizhuo import agents, envs

OWN = "3S 4S 6S 9S 9S KS 2H 5H 7H 8H QH AH 3C 4C 7C 8C JC 3D 6D 7D TD QD KD AD RJ"
OPENING = ["pass", "bid 2S", "pass", "pass", "pass", "bury ?"]
"""Seat 1 is the banker, spades are trumps, and seat 0 plays last."""


def position(moves, rules="standard", hand=OWN, **deal):
    deal = {"hands": [hand, None, None, None], "level": "2", "dealer": 0} | deal
    return {"game": "shengji", "rules": rules, "seat": 0, "deal": deal, "moves": moves}


def played(view):
    return [move for move in view.moves if move[1] != "pass" and not move[1].startswith("draw")]


@pytest.mark.parametrize(
    "bidding",
    [
        ["1: bid 2S"],
        ["seat 1：亮主 黑桃2", "过"],
        ["pass", "bid 2S", "pass", "pass", "pass"],
        ["pass"] * 9 + ["bid 2S"] + ["pass"] * 6,
    ],
)
def test_the_draws_order_and_passes_may_be_left_out(bidding):
    view = envs.View.from_record(position([*bidding, "bury ?", "AC", "5C", "6C"], "club"))
    assert played(view) == [(1, "bid 2S"), (1, "bury ?"), (1, "AC"), (2, "5C"), (3, "6C")]
    assert view.to_move == 0 and sorted(view.hand) == sorted(OWN.split())
    comes_back(view)


@pytest.mark.parametrize("bidding", [[], ["1: bid 2S"], ["0: bid 2H", "3: bid 2C 2C"]])
def test_a_position_in_the_draw_is_at_the_own_turn_for_the_last_card_given(bidding):
    view = envs.View.from_record(position(bidding, "club", "3S 4S 9S 9S KS 5H 2H"))
    assert view.to_move == 0 and len(view.hand) == 7 and len(played(view)) == len(bidding)
    assert view.game.observation.split(view.observation)["cards_left"].tolist() == [7, 6, 6, 6]


def test_a_sorted_hand_is_put_in_an_order_in_which_it_could_make_its_bids():
    view = envs.View.from_record(position(["bid 2H", *["pass"] * 99], "club"))
    assert view.moves[:2] == [(0, "draw 2H"), (0, "bid 2H")]


def test_a_turned_card_is_given_with_the_deal():
    view = envs.View.from_record(position(["bury ?"], "club", banker=3, turned="5D"))
    assert view.to_move == 3 and "diamonds are trumps" in view.scene().facts
    assert view.record()["deal"]["kitty"] is None and view.record()["deal"]["turned"] == "5D"


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (position(["pass", "bid 2H 2H"]), "move 2: .* no further 2H is left"),
        (position(["pass", "bid 2S", "bid 2S 2S"]), "move 3: .* seat 1 has shown 2S"),
        (position(["pass", "bid 2S", "bid 2C"]), "move 3: .* stronger than the standing 2S"),
        (position(["pass", "bid 2S 2S"], "club", "3S"), "move 2: .* it has only 1 card"),
        (position(["bid 2S"]), "move 1: .* short of 2S"),
        (position([*OPENING[:3], "bury ?"]), "move 4: .* bidding is on"),
        (position([*OPENING[:5], "bury 3H 4H"]), "move 6: .* write 'bury \\?'"),
        (position([*OPENING, "9S"]), "move 7: .* no further 9S is left"),
        (position([*OPENING, "AC", "3: 5C"]), "move 8: seat 2 is to move, not seat 3"),
        (position([*OPENING, "AC", "5C 5C"]), "move 8: .* with 1 card, not 2"),
        (position([*OPENING, "AC", "5C", "6C", "3D"]), "move 10: .* must be followed"),
        (
            position([*OPENING, "AC", "4D", "6C", "3C", "KC", "5C"]),
            "move 12: .* seat 2's 4D in trick 1 showed that it had no 5C",
        ),
        (
            position([*OPENING, "AC AC", "5C 6C", "9C 9C", "3C 4C", "KC KC", "TC TC"]),
            "move 12: .* in trick 1 showed that it had no TC",
        ),
        (
            position(
                [
                    *OPENING,
                    "3H 3H 4H 4H",
                    "6H 6H TH TH",
                    "4D 5D 8D 9D",
                    "5H 7H 8H QH",
                    "9H 9H",
                    "JH JH",
                ]
            ),
            "move 12: .* seat 2 would have had hearts that fit 3H 3H 4H 4H better",
        ),
        (position([*OPENING, "5C 6C"]), "move 7: .* while seat 0 has 7C 8C JC"),
        (position([*OPENING, "AC AC KC -> KC"]), "move 7: .* nobody could have beaten KC"),
        (position([*OPENING, "5C 6C -> 6C"]), "move 7: .* failed on another part than 6C"),
        (position([*OPENING, "5C 6C -> 7C"]), "move 7: .* one of its parts: 5C, 6C"),
        (position([*OPENING, "5C -> 5C"]), "move 7: 5C is not a throw"),
        (position([*OPENING, "5C 6C"], "house"), "move 7: .* without the option throws"),
        (
            position([*OPENING, "AC", "4D", "5D", "3C", "TH", "8D", "9D"]),
            "move 13: .* would not fit into the hands",
        ),
        (position(["pass"] * 5), "move 5: the deal is over"),
        (position(["pass"] * 4, "standard,no_bid=kitty", banker=1), "move 4: .* needs 'turned'"),
        (position(["bid 2H", "pass", "pass", "pass"]), "move 4: .* needs its 'kitty'"),
        (position(OPENING, kitty="3H 3H 4H 4H 6H 6H TH TH"), "has not taken the kitty"),
        (position(OPENING, turned="3H"), "only with the option no_bid=kitty"),
        (position(OPENING, "club", turned="3H"), "only if nobody bids"),
        (position([], "club", turned="9S"), "more of 9S than the deck"),
        (position(OPENING, hand="3S 4S"), "has 2 cards: give all 25"),
        (position(OPENING, "club", hand="3S 4S"), "has 2 cards: give all 25"),
        (position([]) | {"match": {"deals": 0, "levels": [2, 5], "banker": None}}, "begins at"),
        (position([]) | {"match": {"deals": 3, "levels": [2, 5], "banker": 1}}, "at level 5"),
    ],
)
def test_an_impossible_story_is_refused_at_its_first_impossible_move(record, reason):
    with pytest.raises(envs.InputError, match=reason):
        envs.View.from_record(record)


def test_the_tractor_that_failed_a_throw_is_found():
    table = shengji("3S 3S 4S 4S 5S 5S AS", "", "9S 9S TS TS JS JS AS")
    table.play("3S 3S 4S 4S 5S 5S AS")
    assert comes_back(table.view(1)).moves[-1] == (0, "3S 3S 4S 4S 5S 5S AS -> 3S 3S 4S 4S 5S 5S")


def test_the_position_typed_in_the_docs():
    page = (ROOT / "docs" / "shengji.md").read_text("utf-8")
    (text,) = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    view = envs.View.from_record(json.loads(text))
    assert view.to_move == view.seat and agents.load("heuristic", "shengji").move(view)


def cut(record, chance):
    """Mostly after the bidding."""
    moves = record["moves"]
    first = sum(move.startswith(("pass", "bid")) for move in moves) * (chance.random() < 0.85)
    table = envs.Table.from_record(record | {"moves": moves[: chance.randint(first, len(moves))]})
    return table.view(chance.randrange(4))


def test_positions_of_the_reference_deals_for_club_come_back():
    chance = random.Random(0)
    for case in cases("shengji-club"):
        comes_back(cut(case["record"], chance))


def records(name, rules, count):
    batch = envs.Batch("shengji", count, 1, rules)
    agent, step = agents.load(name, "shengji", rules, seed=0), batch.reset()
    tables = [batch.table(row) for row in range(count)]
    while rows := [row for row, table in enumerate(tables) if not table.over]:
        actions = agent.act(step.observation, step.action_mask)
        for row in rows:
            tables[row].advance(actions[row])
        step = batch.step(actions)
    return [table.record() for table in tables]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*trained under")
@pytest.mark.parametrize("name", ["random", "best"])
@pytest.mark.parametrize("rules", ["house", "standard", "club", "house,throws=true,no_bid=kitty"])
def test_thousands_of_positions_come_back(name, rules):
    chance = random.Random(1)
    for record in records(name, rules, 250):
        comes_back(cut(record, chance))


@pytest.mark.slow
def test_a_story_with_one_move_changed_is_refused_no_sooner_or_else_comes_true():
    chance, refused = random.Random(2), 0
    for record in records("random", "standard", 150):
        story = cut(record, chance).record()
        moves = story["moves"]
        alike = [
            (first, second)
            for first, second in itertools.combinations(range(len(moves)), 2)
            if len(moves[first]) == len(moves[second]) and moves[first][0] not in "pb"
        ]
        if not alike:
            continue
        first, second = chance.choice(alike)
        moves[first], moves[second] = moves[second], moves[first]
        try:
            view = envs.View.from_record(story)
        except envs.IllegalMove as error:
            number = int(re.match(r"move (\d+): ", str(error))[1])
            assert number > first and "trials" not in str(error)
            envs.View.from_record(story | {"moves": moves[: number - 1]})
            refused += 1
        else:
            assert np.array_equal([move for _, move in view.moves], moves)
    assert refused > 50
