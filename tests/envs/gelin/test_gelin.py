"""Green Poker beyond the reference deals."""

import re
from collections import Counter

import numpy as np
import pytest
from support import ROOT, fields, finished, python_blocks, random_walk

from paizhuo import envs
from paizhuo.envs.gelin.rules.lines import (
    FACES,
    LINE_NAMES,
    Line,
    duel_points,
    is_killed,
    rank_of,
    total_of,
)
from paizhuo.envs.pictures.shapes import Box

DEAL = {"open": ["R3 R7 R1 B2 B9 B4", "R5 R6 R8 B5 B7 B6"], "first": 0, "draws": [0] * 12}
# This leaves seat 0 with R2 R8 R9 B1 B7 B8, and seat 1 with R2 R7 R9 B1 B2 B8.
FORMATION = [
    f"hide {card}"
    for card in ["B3", "B5", "B6", "R4", "R5", "R6", "B9", "B3", "B4", "R1", "R3", "R4"]
]


def after(*moves, **rules):
    table = envs.Table("gelin", deal=DEAL, rules=rules)
    for move in [*FORMATION, *moves]:
        table.play(move)
    return table


@pytest.mark.parametrize(("assassin", "total"), [("R9", 14 + 11 - 9), ("B9", None)])
def test_the_sources_example_a_support_of_two_saves_a_stabbed_nine(assassin, total):
    nine = Line(corners=14, corner_aces=0, hidden=9, support=0, boost=0, assassin=9)
    assert is_killed(nine) and total_of(nine, 10) == 14
    saved = nine._replace(support=2, assassin=-9 if total else 9)
    assert not is_killed(saved) and total_of(saved, 10) == (total or 14 + 11 + 9)


def test_the_sources_example_at_the_table():
    for answer, line in (
        ("support red-front B2", "9 (hidden) + 2 (support) − 9 (assassin, other colour) = 16"),
        ("king B2", "9 (hidden) − 9 (killed by an assassin of the same value) = 14"),
    ):
        table = finished(after("stab red-front R9", answer))
        assert re.search(rf"red-front: \d \+ \d \(corners\) \+ {re.escape(line)}", table.render())


def test_the_sources_ranks_nineteen_is_green_nine_and_a_green_rus_is_above_it():
    def rank(total):
        return rank_of(Line(total - 2, 0, 2, 0, 0, 0), 10)

    assert rank(9) < rank(11) < rank(18) < rank(19) == rank(29) < rank(10) == rank(20)
    paid = [
        duel_points(rank(a), rank(b), 10)
        for a, b in [(9, 8), (11, 9), (20, 9), (19, 18), (10, 19), (10, 20)]
    ]
    assert paid == [1, 2, 3, 1, 2, 0]


@pytest.mark.parametrize(("draw", "card", "value"), [(0, "R2", 12), (2, "R9", 19)])
def test_the_sources_promotions(draw, card, value):
    table = envs.Table("gelin", deal=DEAL | {"draws": [draw] * 12})
    for move in [*FORMATION, "king R8", f"stab black-front {card}"]:
        table.play(move)
    seen = fields(table, 1)
    assert (seen["assassin"][1, 3], seen["net"]) == (value, 2)


def test_the_other_two_outcomes_of_a_king():
    boosted = after("king B7", "boost red-left")
    assert (fields(boosted, 0)["boost"][1, 1], fields(boosted, 0)["net"], boosted.seat) == (
        5,
        -1,
        1,
    )
    table = envs.Table("gelin", deal=DEAL | {"draws": [1] * 12})
    for move in [*FORMATION, "king B7"]:
        table.play(move)
    assert (fields(table, 0)["net"], table.phase) == (3, "assassinate")


def test_the_observation_recalls_the_order_of_play():
    one = after("stab red-left R2", "stab red-left R2", "stab red-right R8", "stab red-right R7")
    other = after("stab red-right R8", "stab red-left R2", "stab red-left R2", "stab red-right R7")
    for seat in range(2):
        assert not np.array_equal(one.observe(seat), other.observe(seat))


def test_a_seat_is_shown_each_lines_corners_and_only_its_own_face_down_cards():
    rows = after("stab red-front R9").render(0).splitlines()
    cards = [" ".join(re.findall(r"[RB]\d|\?\?", row)) for row in rows if "[" in row]
    own = ["R7 R1 B3", "R3 R7 B5", "R3 R1 B6", "B9 B4 R4", "B2 B9 R5", "B2 B4 R6"]
    theirs = ["R6 R8 ?? R9", "R5 R6 ??", "R5 R8 ??", "B7 B6 ??", "B5 B7 ??", "B5 B6 ??"]
    assert cards == own + theirs


def test_each_line_is_drawn_opposite_the_one_that_it_fights():
    board = after().scene(0).board.draw(0)
    boxes = {shape.key: shape for shape in board.shapes if isinstance(shape, Box)}
    for name, facing in zip(LINE_NAMES, FACES, strict=True):
        near, far = boxes[f"0:{name}"], boxes[f"1:{LINE_NAMES[facing]}"]
        assert near.x == far.x and far.y < board.height / 2 < near.y


def test_the_page_shows_what_its_worked_deal_prints(capsys):
    exec(python_blocks("docs/gelin.md")[0], {})
    assert capsys.readouterr().out in (ROOT / "docs" / "gelin.md").read_text("utf-8")


def test_a_promoted_card_is_never_resampled_onto_an_earlier_place():
    table = after("stab red-left R2", "stab red-left B1", "king R8", "support red-left B2")
    assert "R2*" in table.render(0)
    places = Counter()
    for seed in range(300):
        world = table.resample(0, seed)
        theirs, truth = fields(world, 1), fields(world, 0)
        assert theirs["hand"][1] == 1  # it cannot be the black support either
        assert theirs["hand"].sum() == truth["cards_left"][1]
        places[int(theirs["assassin"][1, 1])] += 1
    assert min(places) < 0 < max(places) and -12 not in places and -2 not in places


def test_resampled_worlds_conserve_each_seats_cards_in_their_colours():
    for seed in range(25):
        for step, table in enumerate(random_walk(envs.Table("gelin", seed), seed)):
            s = table.resample(step % 2, step)._rows[0]
            for seat in range(2):
                placed = [*s.open[seat], *s.hidden[seat], *s.support[seat], *s.assassin[1 - seat]]
                held = [
                    card for card in range(18) if (s.hands[seat] | s.discarded[seat]) >> card & 1
                ]
                assert sorted(card for card in placed + held if card >= 0) == list(range(18))
                for line, (hidden, support) in enumerate(
                    zip(s.hidden[seat], s.support[seat], strict=True)
                ):
                    assert all(card < 0 or card // 9 == (line < 3) for card in (hidden, support))
                    assert hidden < 0 or not s.promoted[seat] >> hidden & 1


def test_resampling_redraws_the_blind_draws():
    outcomes = set()
    for seed in range(60):
        world = after().resample(1, seed)
        world.step(np.flatnonzero(world.action_mask)[-1])  # a king
        outcomes.add(world.narrate().partition("draws ")[2][:2])
    assert outcomes == {"R2", "R7", "R9", "B1", "B2", "B8"}


@pytest.mark.parametrize("seed", range(8))
def test_a_match_moves_lives_until_one_seat_has_none(seed):
    match = finished(envs.Table("gelin", seed, rules="mini", match=True), seed)
    record, lives = match.record(), 9
    for number, played in enumerate(record["deals"]):
        assert 0 < lives < 18
        assert played["deal"]["first"] == (record["deals"][0]["deal"]["first"] + number) % 2
        deal = envs.Table.from_record(
            {"format": 1, "game": "gelin", "rules": record["rules"], **played}
        )
        lives = min(max(lives + deal.returns[0], 0), 18)
    assert match.returns == {18: [1, -1], 0: [-1, 1]}[lives]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"open": ["R3 R3 R1 B2 B9 B4", DEAL["open"][1]]}, "R3 twice"),
        ({"open": ["R3 R7 B2 B9 B4", DEAL["open"][1]]}, "needs 3 red corners"),
        ({"open": ["R3 R7 R0 B2 B9 B4", DEAL["open"][1]]}, "'R0' is not a card"),
        ({"draws": [60] * 12}, "from 0 to 59"),
        ({"first": 2}, "from 0 to 1"),
    ],
)
def test_a_bad_deal_is_named(change, message):
    with pytest.raises(envs.InputError, match=message):
        envs.Table("gelin", deal=DEAL | change)
