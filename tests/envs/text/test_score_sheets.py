"""Results explain themselves: each is read back here from its English, as a player would."""

import functools
import re

import pytest
from PIL import ImageFont
from support import cases, every_preset, finished, random_walk
from support.stacking import banzipao, shengji, shengji_deal

from paizhuo import envs
from paizhuo.app.table.frames import Frame
from paizhuo.envs.messages import LANGUAGES, cards_in, translate
from paizhuo.envs.pictures.shapes import REGULAR, Box, Text
from paizhuo.envs.text.prompt import preset_lines, rules_in_a_minute, rules_in_force


@functools.cache
def ended(name):
    return [(envs.Table.from_record(case["record"]), case["returns"]) for case in cases(name)]


def worked(text):
    """The value of a written sum or product, without its labels."""
    return eval(re.sub(r"\(.*?\)", "", text).replace("−", "-").replace("×", "*"))


def numbers(pattern, text):
    found = re.search(pattern, text)
    return found and [int(each) for each in found.groups()]


def green_line(text, ten):
    """Its seat, and its rank: 0 for no Green, 1 for a Green, 2 for a Rus, and within that."""
    seat, terms, total, rank = re.fullmatch(r"seat (.)'s \S+: (.*) = (-?\d+), (.*)", text).groups()
    total = int(total)
    assert worked(terms) == total
    if "count" in terms:
        assert total - ten < ten, "an ace is raised only while the line is no Green"
    assert rank == ("no Green" if total < ten else f"Green {total % ten}" if total % ten else "Rus")
    return int(seat), (0, total) if total < ten else (1, total % ten) if total % ten else (2, 0)


def test_green_pokers_sums_give_the_returns():
    told = ""
    for table, returns in ended("gelin"):
        *entries, in_all = table.scene().scoring
        ten, net = 5 if table.rules["mini"] else 10, [0, 0]
        for entry in entries:
            *lines, verdict = entry.split("\n  ")
            if paid := numbers(r"seat (.) pays (\d)", verdict):
                winner, amount = 1 - paid[0], paid[1]
            else:
                ranks = dict(green_line(line, ten) for line in lines)
                winner, amount = max(ranks, key=ranks.get), 0
                if ranks[0] != ranks[1]:
                    high, low = ranks[winner][0], ranks[1 - winner][0]
                    points = 1 + (low == 0 < high) + (high == 2)
                    stake = 1 + (numbers(r"\((.) raise", verdict) or [0])[0]
                    *product, amount = verdict.split(f": seat {winner} wins ")[1].split(" = ")
                    assert all(worked(each) == points * stake for each in [*product, amount])
            net[winner] += int(amount)
            net[1 - winner] -= int(amount)
            told += entry
        seat, terms, total = re.search(r"seat (.) wins (.*) = (\d+)", in_all).groups()
        assert net == returns and worked(terms) == int(total) == returns[int(seat)]
    for word in ("killed", "boost)", "promoted support", "ace assassin", "an ace counts", "alike"):
        assert word in told


@pytest.mark.parametrize("name", ["shengji", "shengji-club"])
def test_shengjis_sums_give_the_returns(name):
    told = ""
    for table, returns in ended(name):
        scene = table.scene(1)
        text = "\n".join(scene.scoring)
        told += text
        if not any(returns):
            assert text == "all four passed, so nobody scores"
            continue
        ranks = [card.name[0] for card in scene.piles[0].cards]
        buried = 5 * ranks.count("5") + 10 * (ranks.count("T") + ranks.count("K"))
        kitty = re.search("holds (.*) points", text)[1].replace("no", "0")
        assert {worked(each) for each in kitty.split(" = ")} == {buried}
        if dug := numbers(r"(\d+) × (\d+) = (\d+)", text):
            assert dug[0] == buried and dug[0] * dug[1] == dug[2] and f"{dug[2]} (kitty)" in text
        terms, points = re.search(r"attackers (?:have (.*) =|took) (-?\d+) points", text).groups()
        points, band = int(points), 20 * table.rules["decks"]
        assert worked(terms or str(points)) == points
        assert f"attackers have {points} (" in "".join(scene.facts)
        low, high = numbers(r"with (\d+) to (\d+)", text) or (points, 0)
        rise = (numbers(r"rises? (\d+) level", text) or [0])[0]
        held = "holds the bank" in text
        assert low <= points <= high and held == (points < 2 * band)
        assert rise == (3 if points <= 0 else abs(points // band - 2))
        banker = next(place.seat for place in scene.places if "banker" in place.tags)
        assert returns[banker] == (rise if held else -1 - rise)
        assert f"{abs(returns[banker]):+} each" in scene.scoring[-1]
        assert f"seat {(banker + 1 + held) % 4} would bank next" in text or "at A" in text
    assert all(word in told for word in ("rise no level", "does not count", "for a single"))
    assert ("failed throws" in told) == (name == "shengji-club")


def test_banzipaos_sums_give_the_returns():
    told = ""
    for table, returns in ended("banzipao"):
        text, net = "\n".join(table.scene().scoring), [0] * 4
        told += text
        playing = range(4)
        if won := numbers(r"seats (.) and (.) win (.) each", text):
            net = [won[2] if seat in won[:2] else -won[2] for seat in playing]
            sums = re.findall(r"seats (.) and . have (.*) = (\d+)", text)
            assert all(worked(terms) == int(total) for _, terms, total in sums)
            if sums:  # the first is that of the first seat out, which wins a tie
                assert int(max(sums, key=lambda each: int(each[2]))[0]) == won[0]
        elif won := numbers(r"seat (.) is out first, and wins (\d+) from seat (.)", text):
            playing, net[won[0]], net[won[2]] = (won[0], won[2]), won[1], -won[1]
        else:
            verb, amount, share = re.search(r"(wins|loses) (\d+).*: (\d+)", text).groups()
            sign = 1 if verb == "wins" else -1
            net = [-sign * int(share)] * 4
            net[int(text[5])] = sign * int(amount)
        for seat, amount, share in re.findall(r"seat (.) is owed (\d+) \((\d+)", text):
            for each in playing:
                net[each] += int(amount) if each == int(seat) else -int(share)
        assert net == returns
        for seat, terms, total in re.findall(r"seat (.): ([^;]*) = ([+-]\d+)", text):
            assert worked(terms) == int(total) == returns[int(seat)]
    for word in ("双飞", "is last", "反包", "alone against", "at once", "is owed", "a tie"):
        assert word in told


@pytest.mark.parametrize("must_play", [False, True])
def test_a_match_goes_on_as_its_result_said(must_play):
    rules = {"decks": 1, "must_play": must_play, "no_bid": "kitty"}
    table, told = envs.Table("shengji", 0, rules=rules, match=True, max_deals=14), []
    for _ in random_walk(table):
        if table.last_move is not None and (result := table.ended_scene()):
            told += result.scoring
            seat, level = re.search(r"seat (.) .*next, at level (.)", told[-2]).groups()
            if not table.over:
                scene = table.scene()
                assert "banker" in scene.places[int(seat)].tags
                assert scene.facts[0] == f"level {level}"
    assert table.truncated and told[-2].startswith("the match ends here")
    assert table.scene().scoring[-2] == told[-2]
    assert any("must be played" in line for line in told) == must_play


def test_green_pokers_lives_are_counted_once():
    table, lives = envs.Table("gelin", 0, match=True), []
    for _ in random_walk(table):
        if result := table.ended_scene():
            lives.append(numbers(r"seat 0 has (\d+), seat 1 has (\d+)", result.scoring[-1]))
            assert table.scene().places[0].tags[-1] == f"lives {lives[-1][0]}"
    assert sorted(lives[-1]) == [0, 18]


def test_a_failed_throw_stays_in_sight_and_names_only_what_was_tried():
    hands = ("3S 4S 4S 9C 8C", "5S KS 3C 4C", "6S 5C 6C", "7S 7C TC")
    table = shengji(*hands, moves=["3S 4S 4S"], throw_fine=10)
    notes = table.scene(2).notes
    assert notes == [
        "seat 0 tried to throw 3S 4S 4S",
        "the throw failed: another seat held a higher single in spades than 3S, "
        "so only that was led",
        "a fine of 10 goes to the attackers",
    ]
    assert {card for note in notes for card in cards_in(note)} == {"3S", "4S"}
    for move in ["KS", "6S", "7S", "3C", "5C", "7C"]:
        table.play(move)
        assert table.scene(2).notes == notes
    table.play("9C")
    assert not table.scene(2).notes


def test_the_banker_alone_sees_which_cards_came_from_the_kitty():
    kitty = "3C 4C 5D 5D AS KH BJ 2H"
    table = envs.Table("shengji", deal=shengji_deal(["2H 3C", "", "", ""], kitty=kitty))
    for move in ["bid 2H", "pass", "pass", "pass"]:
        table.play(move)
    scene = table.scene(0)
    fresh = [card.name for card in scene.places[0].hand if card.fresh]
    assert sorted(fresh) == sorted(cards_in(scene.notes[0])) == sorted(kitty.split())
    assert scene.offers[0].count == 8 and not table.scene(2).notes


def test_at_the_end_the_last_trick_is_the_last_one():
    table = finished(envs.Table("shengji", 3, rules={"decks": 1, "no_bid": "kitty"}))
    trick = table.scene(0).last_trick
    played = [sorted(card.name for card in place.played) for place in trick]
    assert played == [sorted(move.split()) for move in table.record()["moves"][-4:]]
    (winner,) = (place.seat for place in trick if place.on_top)
    assert f"seat {winner} takes the trick" in table.narrate()

    first, *rest = envs.Table.replay(finished(envs.Table("banzipao", 3)).record())
    last = functools.reduce(Frame.after, rest, Frame.opening(first, 0)).scene.last_trick[-1]
    assert [card.name for card in last.played] == rest[-1].last_move.split()


def test_banzipaos_plates_say_whose_partner_once_the_viewer_knows():
    def plates(viewer):
        return [", ".join(place.tags) for place in table.scene(viewer).places]

    table = banzipao("3S", "5H", "AD", moves=[*["pass"] * 4, "call AD"])
    assert plates(1) == ["dealer", "", "", ""] and "whoever holds AD" in table.scene(1).notes[0]
    assert plates(2)[0] == "dealer, your partner" and "you hold AD" in table.scene(2).notes[0]
    for move in ["3S", "5H", "AD"]:
        table.play(move)
    assert plates(1) == ["dealer", "seat 3's partner", "dealer's partner", "your partner"]
    assert plates(0)[2] == "your partner"


def test_offers_say_what_a_solo_a_counter_a_call_and_a_king_mean():
    def meanings(table):
        return translate(table.view().text("zh").split("\n\n")[-1], "zh")

    assert "包牌：一人打三家" in meanings(banzipao("3S"))
    assert "赢对方 18" in meanings(banzipao("3S", moves=["solo"]))
    assert "庄家的队友" in meanings(banzipao("3S", moves=["pass"] * 4))
    table = next(each for each in random_walk(envs.Table("gelin", 0)) if each.phase != "hide")
    assert re.search("costs 2.*wins 3.*costs 1", table.scene(table.seat).offers[-1].meaning)


@pytest.mark.parametrize(("rules", "count"), [("club", 10), ("house", 11), ("house,decks=1", 5)])
def test_a_scene_lists_the_same_bids_whatever_the_hand(rules, count):
    table, lists = envs.Table("shengji", 0, rules=rules), set()
    while table.phase == "bid":
        scene = table.scene(table.seat)
        lists.add(bids := tuple(bid.move for bid in scene.bids))
        assert {offer.move for offer in scene.offers} <= {*bids, "pass"}
        table.play(scene.offers[0].move)
    assert [len(each) for each in lists] == [count] and not table.scene(0).bids


def test_a_wrong_card_in_the_formation_is_refused_in_plain_words():
    table = envs.Table("gelin", 0)
    with pytest.raises(envs.IllegalMove) as refusal:
        table.play(f"hide {table.view().hand[0]}")
    reason = refusal.value.reason
    assert reason.startswith("red-front needs a black hidden card") and "'" not in reason
    assert translate(reason, "zh") == "红前锋要布黑色的暗牌：红线布黑牌，黑线布红牌"


@every_preset
def test_the_rules_in_force_are_the_sentences_that_tell_presets_apart(game, rules):
    game = envs.get_game(game)
    assert set(preset_lines(game)) == set(game.rulebook.presets)
    options = envs.Table(game.name, 0, rules=rules).rules
    brief, in_force = (each(game, options, False) for each in (rules_in_a_minute, rules_in_force))
    told = envs.Table(game.name, 0, rules=rules).view().text().split("\n\n")[0].splitlines()[1:]
    assert in_force and brief and sorted([*brief, *in_force]) == sorted(told)
    for other in {*game.rulebook.presets} - {rules}:
        assert set(in_force) - set(
            rules_in_force(game, envs.Table(game.name, 0, rules=other).rules, False)
        )


@functools.cache
def length(text, size):
    return ImageFont.truetype(str(REGULAR), size).getlength(text)


def test_a_phones_board_keeps_each_lines_name_boost_and_total_readable():
    texts = set()
    for table, _ in ended("gelin")[::4]:
        board = table.scene().board
        for language in LANGUAGES:
            picture = board.draw(0, narrow=True).in_language(language)
            for shape in picture.shapes:
                if isinstance(shape, Box) and shape.key:
                    slot = shape
                elif isinstance(shape, Text) and not shape.bold:
                    assert picture.width <= 390 and shape.size >= 13
                    assert length(shape.text, shape.size) <= slot.width, shape.text
            texts |= {shape.text for shape in picture.shapes if isinstance(shape, Text)}
    assert {"red-front +3", "红前锋 +3", "killed", "14: Green 4", "♦", "♠"} <= texts


@pytest.mark.parametrize("name", ["banzipao", "gelin", "shengji", "shengji-club"])
def test_results_fit_their_pictures(name):
    for table, _ in ended(name)[:: 5 if name == "gelin" else 1]:
        for picture in map(table.picture().in_language, LANGUAGES):
            for shape in picture.shapes:
                if isinstance(shape, Text) and shape.x == picture.width / 2:
                    assert length(shape.text, shape.size) < picture.width, shape.text
                    assert shape.y < picture.height
