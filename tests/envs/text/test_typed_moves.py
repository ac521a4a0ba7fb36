"""Moves as players type them."""

import contextlib
import re

import pytest
from support import every_game, every_variant, finished
from support.stacking import banzipao, shengji, shengji_deal

from paizhuo import envs
from paizhuo.envs.gelin.text.typed_moves import read_words
from paizhuo.envs.messages import LANGUAGES, translate
from paizhuo.envs.text.cards import read_names
from paizhuo.envs.text.scene_text import write_choices

CALLED = ["过", "不要", "不包", "Pass", "叫 红桃 A"]
NOTE = "other programs write the big joker as BJ or HJ"


def made(table, typed):
    table = table.copy()
    table.play(typed)
    return table.last_move


def refusal(table, typed):
    before = table.record()
    with pytest.raises(envs.IllegalMove) as error:
        table.play(typed)
    assert table.record() == before and error.value.reason in str(error.value)
    return error.value.reason


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("红桃 A", "AH"),
        ("A♥A♥", "AH AH"),
        ("♥AAKK", "AH AH KH KH"),
        ("♥️AA ♠10 10", "AH AH TS TS"),
        ("AAKK♥", "AH AH KH KH"),
        ("A ♥ K ♠", "AH KS"),
        ("红桃 A 黑桃 K，方块10", "AH KS TD"),
        ("h3 4s ５ｄ", "3H 4S 5D"),
        ("3s4h10d", "3S 4H TD"),
        ("HJ", "JH"),
        ("3S* | BJRJ", "3S BJ RJ"),
        ("两张红桃2 一对小王", "2H 2H BJ BJ"),
        ("大小王 big joker", "BJ RJ RJ"),
        ("♣77-88", "7C 7C 8C 8C"),
    ],
)
def test_cards_are_read_however_they_are_written(typed, names):
    assert read_names(typed) == names.split()


@pytest.mark.parametrize(
    "typed", ["A", "♥", "♥A♠", "3S 4", "♥ ♠ A", "A♥♠", "1S", "3X", "♥大王", "一对", "3S?"]
)
def test_no_part_of_the_cards_is_ignored(typed):
    with pytest.raises(envs.InputError, match="is not a card"):
        read_names(typed)


def filled(form, said):
    """A printed form, with the line and the cards of a move picked out of its brackets."""

    def pick(gap):
        choices = {each.rstrip("*"): each for each in gap[1].split()}
        return " ".join(choices[word] for word in said.split() if word in choices)

    return re.sub("<(.*?)>", pick, form)


@every_variant
def test_what_the_terminal_prints_as_choices_can_be_typed_back(game, rules):
    verbs = set()
    for seed in range(2):
        record = finished(envs.Table(game, seed, rules=rules), seed).record()
        for table, move in zip(envs.Table.replay(record), record["moves"], strict=False):
            scene = table.scene(table.seat)
            for language in LANGUAGES:
                said = translate(table.game.say_move(move), language)
                assert made(table, said) == move
                forms = re.split("[:：] ?", translate(write_choices(scene), language))[-1]
                typed_back = set()
                for form in forms.split(" | "):
                    verbs.add(form.split()[0])
                    if "<" not in form:
                        typed_back.add(made(table, form))
                    else:
                        with contextlib.suppress(envs.IllegalMove):  # it is another verb's form
                            typed_back.add(made(table, filled(form, said)))
                assert move in typed_back
    assert len(verbs) >= 4


def test_shengjis_words():
    deal = shengji_deal(["2H 2H BJ BJ RJ RJ AH AH KH KH", "", "", ""])
    table = envs.Table("shengji", deal=deal, rules="standard")
    for typed, move in {
        "过": "pass",
        "不要": "pass",
        "亮主 红桃 2": "bid 2H",
        "反主♥22": "bid 2H 2H",
        "叫主：两张红桃2": "bid 2H 2H",
        "无主 一对大王": "bid RJ RJ",
    }.items():
        assert made(table, typed) == move
    assert "say which jokers: BJ BJ, or RJ RJ" in refusal(table, "无主")
    assert "only jokers" in refusal(table, "无主 2H") and "no cards" in refusal(table, "过 2H")
    assert "bidding is on" in refusal(table, "亮主")
    for move in ["亮 2H", "过", "过", "过"]:
        table.play(move)
    assert made(table, f"扣底 {deal['kitty']}").startswith("bury ")
    table.play(f"扣底牌 {deal['kitty']}")
    assert made(table, "♥AAKK") == made(table, "甩牌 A♥A♥ K♥K♥") == "KH KH AH AH"


def test_no_trumps_alone_is_the_only_bid_of_jokers():
    deal = shengji_deal(["RJ RJ", "BJ BJ", "", ""])
    assert made(envs.Table("shengji", deal=deal), "无主") == "bid RJ RJ"


@pytest.mark.parametrize(
    ("hand", "typed", "is_noted"),
    [
        ("RJ RJ", "BJ", True),
        ("RJ RJ", "HJ", True),
        ("RJ RJ JH 3S", "hj 3s", True),
        ("RJ RJ 3S", "大王 3S", True),
        ("RJ RJ 3S 3H", "3S 3H", False),
    ],
)
def test_a_refusal_that_involves_a_joker_says_how_others_write_it(hand, typed, is_noted):
    table = shengji(hand, "BJ BJ" if "JH" in hand else "BJ BJ JH JH")
    assert (NOTE in refusal(table, typed)) == is_noted


def test_the_note_on_jokers_comes_with_a_duty_to_play_one_and_with_a_bad_deal():
    table = shengji("3H", "BJ 3S", moves=["3H"])
    assert refusal(table, "3S").count(NOTE) == 1
    assert NOTE in refusal(banzipao("", "", "AH", moves=CALLED), "BJ")
    deal = shengji_deal(["RJ", "", "", ""])
    deal["hands"][0] = deal["hands"][0].replace("RJ", "HJ")
    with pytest.raises(envs.InputError, match=NOTE):
        envs.Table("shengji", deal=deal)


def test_an_impossible_position_gets_the_note_on_jokers():
    record = shengji("RJ RJ JH JH 3H", moves=["3H"]).view(0).record()
    for typed, is_noted in {"RJ": True, "HJ": True, "JH": False}.items():
        with pytest.raises(envs.IllegalMove, match="move 7") as error:
            envs.View.from_record(record | {"moves": [*record["moves"], typed]})
        assert str(error.value).count(NOTE) == is_noted


def test_banzipaos_words():
    table = banzipao("")
    assert {made(table, typed) for typed in ("包牌", "独打", "go solo")} == {"solo"}
    table.play("包")
    assert made(table, "反包") == "counter" and made(table, "不要") == "pass"
    assert "no cards" in refusal(table, "反包 3S")


def test_a_call_by_rank_alone_needs_only_one_suit_to_be_missing():
    table = banzipao("AS AC AD KS KH", "AH KC KD", moves=CALLED[:4])
    assert made(table, "叫 A") == "call AH"
    assert refusal(table, "叫牌 K") == "say which suit: call KC, or call KD"


def test_ranks_alone_are_the_play_that_the_action_makes():
    table = banzipao("3S 3H 4S 4H 4C 5S 5D TC JC QD", "", "AH 2S 2H 2C 2D", moves=CALLED)
    for typed, ranks in {
        "334455": "334455",
        "板子炮 33 44 55": "334455",
        "10JQ": "TJQ",
        "顺子 10-J-Q": "TJQ",
        "对4": "44",
        "bomb 444": "444",
    }.items():
        (action,) = table.actions_of(typed)
        assert made(table, typed) == table.copy().step(action)
        assert made(table, typed)[::3] == ranks
    assert {"4C", "3H"} <= set(made(table, "3H 4C 5").split())
    assert refusal(table, "22") == "the hand does not hold the pair 22"
    assert refusal(table, "对子 444") == "that is no pair, but the bomb 444"
    assert "four cards" in refusal(table, "44444") and "equally many" in refusal(table, "334")


def test_ranks_alone_are_refused_with_the_choice_where_the_called_card_may_go_or_stay():
    table = banzipao("3S 3H 3C AC AD", "AH AS", moves=[*CALLED, "3S"])
    assert (
        refusal(table, "A") == "the suits matter here: AH plays the called card AH, and AS keeps it"
    )
    assert made(table, "A♠") == "AS" and made(table, "♥A") == "AH"
    table = banzipao("3S 3H 3C AD", "AH AS AC", moves=[*CALLED, "33"])
    assert "the suits matter" in refusal(table, "AA") and "suits matter" in refusal(table, "AS A")
    assert "AH" in made(table, "A AH") and made(table, "AAA") == "AS AH AC"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("布阵黑7", ("hide", None, "B7")),
        ("刺杀红左翼 红3", ("stab", "red-left", "R3")),
        ("刺杀 黑A 黑前锋", ("stab", "black-front", "B1")),
        ("援护红前线B2*", ("support", "red-front", "B2")),
        ("STAB Red Right, black 4", ("stab", "red-right", "B4")),
        ("刺王 红牌9", ("king", None, "R9")),
        ("加点 黑右翼", ("boost", "black-right", None)),
        ("不加", ("check", None, None)),
        ("下注", ("raise", None, None)),
    ],
)
def test_green_pokers_words(typed, words):
    assert read_words(typed) == words


def test_a_misspelled_line_gets_the_nearest():
    assert "did you mean 'red-left'" in refusal(envs.Table("gelin", 0), "stab red-lef R1")


@every_game
def test_a_record_may_be_in_the_tables_chinese(game):
    record = finished(envs.Table(game, 1)).record()
    moves = [translate(envs.get_game(game).say_move(move), "zh") for move in record["moves"]]
    assert moves != record["moves"]
    assert envs.Table.from_record(record | {"moves": moves}).record() == record
