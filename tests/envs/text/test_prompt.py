"""`view.text`: all that a reader needs in order to move."""

import itertools
import re

import pytest
from support import ROOT, every_variant, finished, python
from support.stacking import banzipao, shengji, shengji_deal

from paizhuo import envs
from paizhuo.envs.messages import LANGUAGES, translate


def section(text, number):
    return text.split("\n\n")[number].splitlines()[1:]


@every_variant
def test_the_text_tells_the_moves_as_they_were_narrated_and_nothing_unseen(game, rules):
    tables = list(envs.Table.replay(finished(envs.Table(game, 4, rules=rules), 4).record()))
    for count in {0, len(tables) // 3, 2 * len(tables) // 3, len(tables) - 2, len(tables) - 1}:
        table = tables[count]
        for seat in (table.seat, (table.seat + 1) % table.game.seats):
            view = table.view(seat)
            told = [f"seat {mover}: {move}" for mover, move in view.narrated_moves()]
            assert told == [each.narrate(seat) for each in tables[1 : count + 1]]
            english, chinese = view.text(), view.text("zh")
            assert all(move in english for _, move in view.narrated_moves())
            assert " ".join(view.hand) in english and f"You are seat {seat}." in english
            assert ("It is your turn" in english) == (view.to_move == seat)
            assert not re.search("[a-z]", chinese)
            assert english == table.resample(seat, 1).view(seat).text()


@every_variant
def test_a_reader_can_play_by_typing_back_a_move_that_the_text_lists(game, rules):
    for language in LANGUAGES:
        table = envs.Table(game, 5, rules=rules)
        for _ in range(16):
            asked = [each for each in section(table.view().text(language), 3) if each[:2] == "  "]
            listed = re.split("[:：] ?", asked[-1])[1].split(" | ")
            if len(listed) > 1:
                legal = {
                    table.copy().play(move) or tuple(table.actions_of(move)) for move in listed
                }
                assert len(legal) == len(list(table.view().legal_moves()))
            table.play(listed[-1])
            if table.over:
                break


@pytest.mark.parametrize("game", list(envs.GAMES))
def test_every_option_changes_the_rules_that_are_told(game):
    book = envs.get_game(game).rulebook
    for name, option in book.options.items():
        if not option.pins_deal:
            base = {"preset": list(book.presets)[-1]}
            match = bool(envs.get_game(game).max_deals)
            tables = (
                envs.Table(game, 0, rules=base | {name: each}, match=match)
                for each in option.choices
            )
            for table, other in itertools.combinations(tables, 2):
                for language in LANGUAGES:
                    assert section(table.view().text(language), 0) != section(
                        other.view().text(language), 0
                    )


def test_the_text_says_what_came_of_moves_and_hides_a_burial():
    table = shengji("AS 3S 4S", "5S KS", moves=["3S 4S"], preset="standard", throw_fine=10)
    moves = section(table.view().text(), 1)
    assert moves[-2] == "seat 0: bury 8 cards"
    assert (
        moves[-1] == "seat 0: 3S 4S (the throw fails; 3S is led) (a fine of 10; attackers have 10)"
    )
    table = banzipao("3S", "5H", "AD", moves=[*["pass"] * 4, "call AD", "3S", "5H", *["pass"] * 3])
    assert section(table.view(2).text("zh"), 1)[-1] == "0号位：过（1号位得牌 2 张）"


def test_the_passes_of_a_draw_are_counted():
    table = envs.Table("shengji", deal=shengji_deal(["", "", "3S 4S 2H", ""]), rules="club")
    for move in [*["pass"] * 10, "bid 2H", "pass"]:
        table.play(move)
    assert section(table.view().text(), 1) == [
        "10 turns in a row, from seat 0 round to seat 1: pass",
        "seat 2: bid 2H (at card 3)",
        "seat 3: pass",
    ]


@pytest.mark.parametrize("game", ["shengji", "gelin"])
def test_a_later_deal_of_a_match_is_told_with_its_standing(game):
    table = envs.Table(game, 1, match=True, rules={"shengji": "club", "gelin": "house"}[game])
    while not table.ended_scene():
        table.play(next(table.view().legal_moves()))
    table.play(next(table.view().legal_moves()))
    text = table.view().text()
    assert section(text, 1) == [table.narrate(table.seat)] and "In this match" in text
    assert translate(table.scene().places[0].tags[-1], "zh") in table.view().text("zh")


def test_an_unknown_language_is_refused():
    with pytest.raises(envs.InputError, match="unknown language 'fr'"):
        envs.Table("gelin", 0).view().text("fr")


@pytest.mark.slow
def test_a_game_that_gives_plain_strings_is_told_plainly():
    script = """
import kuhn
from paizhuo import envs
table = envs.Table("kuhn", deal={"cards": ["K", "J"]})
table.play("bet")
print(table.view().text(), table.view().text("zh"))
"""
    text = python("-c", script, cwd=ROOT / "docs")
    assert text.count("cards ? J") == text.count("pass | bet") == text.count("ante=1") == 2
    assert "seat 0: bet" in text and "0号位：bet" in text
