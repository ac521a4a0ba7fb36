"""A position from one seat's knowledge comes back as the view that it was cut from."""

import itertools
import json
import re

import numpy as np
import pytest
from support import (
    MATCH_GAMES,
    ROOT,
    cases,
    comes_back,
    contents,
    every_game,
    every_preset,
    every_variant,
    finished,
    random_walk,
)
from typer.testing import CliRunner

from paizhuo import agents, envs
from paizhuo.agents.search.candidates import likely_moves
from paizhuo.app.cli import app


@every_variant
def test_positions_of_random_deals_come_back(game, rules):
    for seed in range(2):
        for step, table in enumerate(random_walk(envs.Table(game, seed, rules=rules), seed)):
            if step % 11 == seed:
                comes_back(table.view(step % table.game.seats))
                comes_back(table.view())


@every_game
def test_positions_of_the_reference_deals_come_back(game):
    random = np.random.default_rng(0)
    for case in cases(game)[:32]:
        tables = list(envs.Table.replay(case["record"]))
        for table in (tables[0], tables[random.integers(len(tables) - 1)]):
            comes_back(table.view(int(random.integers(table.game.seats))))


@pytest.mark.parametrize("game", MATCH_GAMES)
def test_a_position_keeps_the_standing_of_its_match(game):
    standings = set()
    for step, table in enumerate(random_walk(envs.Table(game, 3, match=True, max_deals=4))):
        if step % 37 == 0 and not table.over:
            standings.add(comes_back(table.view()).record()["match"]["deals"])
    assert len(standings) > 1


@every_variant
def test_a_table_that_agrees_with_a_view_has_a_record_that_replays_to_it(game, rules):
    tables = [table.copy() for table in random_walk(envs.Table(game, 5, rules=rules))]
    for table in tables[len(tables) // 3 :: len(tables) // 3]:
        view = envs.Table.from_record(table.record()).view(1)
        world = view.table(seed=7)
        assert contents(envs.Table.from_record(world.record()).view(1)) == contents(view)
        ended = finished(world)
        assert envs.Table.from_record(ended.record()).returns == ended.returns


@every_game
def test_a_position_and_a_whole_record_are_not_mistaken_for_each_other(game):
    table = envs.Table(game, 0)
    with pytest.raises(envs.InputError, match="needs 'seat'"):
        envs.View.from_record(table.record())
    with pytest.raises(envs.InputError, match="one seat's position"):
        envs.Table.from_record(table.view().record())


OWN = "3S 3H 4S 5S 6S 8S 8H 9C TC JC QD KD 2D"
OPENING = ["pass"] * 4 + ["call AH"]


def banzipao(moves, **deal):
    deal = {"hands": [OWN, None, None, None], "dealer": 1} | deal
    return {"game": "banzipao", "seat": 0, "deal": deal, "moves": moves}


GELIN = {"open": ["R1 R2 B1 B2", "R1 R2 B1 B2"], "first": 0}
HIDDEN = ["hide B3", "hide R3", "hide ?", "hide ?"]


def gelin(moves):
    return {"game": "gelin", "rules": "mini", "seat": 0, "deal": GELIN, "moves": moves}


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (banzipao([*OPENING, "3S"]), "move 6: seat 0 holds 3S"),
        (banzipao([*OPENING, "4H", "7S"]), "move 7: seat 1 holds 7S"),
        (banzipao([*OPENING, "AH"]), "move 6: the dealer called AH"),
        (banzipao([*OPENING, "4H", "4H"]), "move 7: 4H has already been played"),
        (banzipao([*OPENING, "9H", "4H"]), "move 7: seat 2 cannot play '4H'"),
        (banzipao(["pass"] * 4 + ["call 7S"]), "move 5: the dealer holds 7S"),
        (
            banzipao(
                [*OPENING, "3C 4C 5C 6C 7C 8C 9D TD JD QS KS AS", "pass", "pass", "pass", "2S"]
            ),
            r"move 6: a seat would have had|move 10: seat 1 would have had more than 13",
        ),
        (banzipao([], dealer=0), "that is not seat 0"),
        (banzipao([], hands=[OWN, "7S", None, None]), "has not seen hand 1"),
        (banzipao([], hands=["3S 3S", None, None, None]), "more of 3S"),
        (gelin(["hide ?"]), "move 1: .* written with its card"),
        (gelin([*HIDDEN[:2], "hide B3"]), "move 3: .* face down"),
        (gelin([*HIDDEN, "king R4"]), "move 5: a king is written with the card that it drew"),
        (gelin([*HIDDEN, "king R4 -> B1"]), "move 5: seat 1 does not hold B1"),
        (gelin([*HIDDEN, "king R4 -> R3", "king R4 -> B4"]), "move 6: seat 1's cards cannot"),
        (gelin([*HIDDEN, "stab red-front R4 -> hide red-front B3"]), "move 5: .* still face down"),
    ],
)
def test_an_impossible_story_is_refused_at_its_first_impossible_move(record, reason):
    with pytest.raises(envs.InputError, match=reason):
        envs.View.from_record(record)


def typed_in_the_docs(page):
    return re.findall(r"```json\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def advise(path, *options):
    return CliRunner().invoke(app, ["advise", str(path), *options], catch_exceptions=False).stdout


@pytest.mark.parametrize("agent", ["best", "search"])
def test_advice_for_the_position_typed_in_the_docs(tmp_path, agent):
    (text,) = typed_in_the_docs("views.md")
    (path := tmp_path / "我的牌.json").write_text(text, encoding="utf-16")
    moves = json.loads(advise(path, "--json", "--agent", agent))["moves"]
    chances = [each["probability"] for each in moves]
    assert chances == sorted(chances, reverse=True) and 0.9 < sum(chances) < 1.000001
    assert {each["move"] for each in moves} <= set(
        envs.View.from_record(json.loads(text)).legal_moves()
    )
    assert all(each["low"] < each["value"] < each["high"] for each in moves)
    line = "{move}: {value:+z.2f} ({low:+z.2f} to {high:+z.2f})".format(**moves[0])
    assert re.search(rf"{re.escape(line)}.*policy {chances[0]:.0%}", advise(path, "--agent", agent))


def test_advice_in_shengji_gives_levels_the_attackers_chance_and_where_the_cards_lie(tmp_path):
    (text,) = typed_in_the_docs("shengji.md")
    (path := tmp_path / "position.json").write_text(text)
    told = json.loads(advise(path, "--json", "--agent=heuristic"))
    assert {"game", "rules", "seat", "agent", "moves"} < set(told) and told["unit"] == "levels"
    advised = next(each for each in told["moves"] if each["move"] == told["advised"])
    assert 0 < advised["goal"] == advised["win"] < 1  # seat 0 attacks
    assert told["beliefs"]["KH"]["seat 1"] == 2  # its failed throw showed them
    assert f"{advised['goal']:.0%} that the attackers reach 80" in told["text"]
    assert re.search(r"trumps \(28 out\): seat \d has", told["text"])
    chinese = advise(path, "--language=zh", "--agent=heuristic")
    assert "平均每局得几级" in chinese and not re.search("[a-z]", chinese.replace("club", ""))
    with pytest.raises(envs.InputError, match="unknown language"):
        advise(path, "--language=fr")


def test_there_is_no_advice_for_a_seat_that_is_not_to_move(tmp_path):
    envs.save_record(banzipao(OPENING), path := tmp_path / "position.json")
    with pytest.raises(envs.InputError, match="seat 1 is to move, not seat 0"):
        advise(path)
    with pytest.raises(envs.InputError, match="现在轮到1号位"):
        advise(path, "--language=zh")


def test_other_seats_plays_may_be_ranks_alone_unless_the_called_card_may_be_among_them():
    view = envs.View.from_record(banzipao([*OPENING, "77", "不要", "99", "过", "过", "过", "9S"]))
    assert [move for _, move in view.moves[5:8]] == ["7S 7H", "pass", "9H 9D"]
    with pytest.raises(envs.InputError, match="move 7: give the suits, since AH is the called"):
        envs.View.from_record(banzipao([*OPENING, "4", "A"]))


@pytest.mark.slow
@every_preset
def test_positions_of_the_best_agents_deals_come_back_with_the_same_advice(game, rules):
    best, random = agents.load("best", game, rules, seed=0), np.random.default_rng(0)
    players, checked = [best, agents.load("random", game, seed=0)], 0
    for seed in itertools.count():
        table = envs.Table(game, seed, rules=rules)
        while not table.over:
            if random.random() < 0.25:
                again = comes_back(table.view())
                assert likely_moves(best, again, 4) == likely_moves(best, table.view(), 4)
                checked += 1
            table.play(players[seed % 2].move(table))
        if checked > 120:
            return
