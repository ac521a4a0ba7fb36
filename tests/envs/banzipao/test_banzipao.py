"""Banzipao's rules, with every worked example of the text that they come from."""

from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from support import fields, legal_moves, random_walk
from support.stacking import banzipao

from paizhuo import agents, envs
from paizhuo.envs.banzipao.rules import patterns

RANKS = "3456789TJQKA2"
SOLO, ALL_PASS = ["solo", "pass"], ["pass"] * 4


def in_suits(ranks, suits):
    """`in_suits("5566", "SH")` is 5S 5H 6S 6H."""
    return " ".join(rank + suits[ranks[:place].count(rank)] for place, rank in enumerate(ranks))


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        *pairwise(RANKS),
        ("QQ", "KK"),
        ("456", "567"),
        ("2", "333"),
        ("22", "333"),
        ("89TJQKA", "333"),
        ("888", "999"),
        ("AAA", "334455"),
        ("334455", "445566"),
        ("QQKKAA", "33445566"),
        ("99TTJJQQ", "3333"),
        ("3333", "4444"),
        ("AAAA", "333444555"),
        ("333444555", "888999TTT"),
        ("QQQKKKAAA", "888999TTTJJJ"),
    ],
)
def test_which_play_beats_which(lower, higher):
    low, high = in_suits(lower, "HCDS"), in_suits(higher, "DSHC" if "7" not in higher else "DCH")
    banzipao(low, high, moves=[*SOLO, low, high])
    table = banzipao(high, low, moves=[*SOLO, high])
    with pytest.raises(envs.IllegalMove, match="does not beat"):
        table.play(low)


@pytest.mark.parametrize(("led", "answer"), [("3", "44"), ("33", "456"), ("345", "89TJ")])
def test_below_a_bomb_only_the_same_kind_beats(led, answer):
    led, answer = in_suits(led, "SH"), in_suits(answer, "CD")
    with pytest.raises(envs.IllegalMove, match="only the same kind"):
        banzipao(led, answer, moves=[*SOLO, led, answer])


def test_two_bombs_in_a_row_are_no_pattern_but_three_are():
    cards = in_suits("666777888", "HCD")
    assert fields(banzipao(cards, moves=[*SOLO, cards]), 0)["standing_kind"][patterns.BOMB_RUN]
    cards = in_suits("555666", "HCD")
    with pytest.raises(envs.IllegalMove, match="three or more in a row"):
        banzipao(cards, moves=[*SOLO, cards])


@pytest.mark.parametrize("ranks", ["KA2", "KKAA22", "KKKAAA222", "222", "2222"])
def test_a_two_is_only_a_single_or_a_pair(ranks):
    cards = in_suits(ranks, "SHCD")
    with pytest.raises(envs.IllegalMove, match="a 2 is"):
        banzipao(cards, moves=[*SOLO, cards])
    table = banzipao(cards, moves=SOLO, two_bombs=True)
    if set(ranks) == {"2"}:
        table.play(cards)
    else:
        assert cards not in legal_moves(table)


def test_there_are_158_patterns_without_two_bombs():
    assert sum(not patterns.is_two_bomb(each) for each in range(patterns.PATTERNS)) == 158


def test_the_bomb_captures_six_cards_and_the_lead():
    moves = [*SOLO, "6S", "9S", "pass", "2S", "QS QH QC", "pass", "pass", "pass"]
    table = banzipao("6S QS QH QC", "9S", "", "2S", moves=moves)
    assert table.seat == 0
    assert fields(table, 0)["captured"].tolist() == [6, 0, 0, 0]
    assert "pass" not in legal_moves(table)


@pytest.mark.parametrize(("ranks", "bonus"), [("4444", 3), ("333444555", 9)])
def test_bonuses(ranks, bonus):
    cards = in_suits(ranks, "SHCD")
    table = banzipao(cards, moves=[*SOLO, cards, "pass", "pass", "pass"])
    assert fields(table, 0)["bonus"].tolist() == [bonus, *[-bonus // 3] * 3]


@pytest.mark.parametrize(
    ("hand", "returns"),
    [(in_suits("333344445555", "SHCD"), 36), (in_suits("345689TJQKA2", "H"), 18)],
)
def test_winning_hands(hand, returns):
    table = banzipao(hand)
    assert legal_moves(table) == ["claim"]
    table.play("claim")
    assert table.returns == [returns, *[-returns / 3] * 3]


# Each of these hands goes out in two plays, the second a 板子炮.
FIRST, SECOND = "3S 3H 4S 4H 5S 5H 6S 6H 7S 7H 8S 8H", "9S 9H TS TH JS JH QS QH KS KH AS AH"
RUNNERS = (FIRST.replace("7S ", "") + " 2S", SECOND + " 2H")


@pytest.mark.parametrize(
    ("moves", "returns"),
    [
        ([*SOLO, "2S", "pass", "pass", "pass", FIRST], [9, -3, -3, -3]),
        ([*SOLO, FIRST, SECOND, "pass", "pass", "pass", "2H"], [-9, 3, 3, 3]),
        (["solo", "counter", "2H", "pass", SECOND], [-18, 18, 0, 0]),
        (["solo", "counter", "9S", "2S", "pass", FIRST], [18, -18, 0, 0]),
        (
            [*ALL_PASS, "call AH", "2S", *["pass"] * 3, FIRST, SECOND, "pass", "pass", "2H"],
            [2, 2, -2, -2],
        ),
    ],
)
def test_results(moves, returns):
    table = banzipao(*RUNNERS, moves=moves)
    assert (table.over, table.returns) == (True, returns)


def test_the_last_seats_captures_go_to_the_first_out():
    heuristic, decided_by_them = agents.load("heuristic", "banzipao"), 0
    for seed in range(60):
        table = envs.Table("banzipao", seed)
        while not table.over:
            table.play("pass" if table.phase == "solo" else heuristic.move(table))
        seen = fields(table, 0)
        if seen["place"].sum() < 3:
            continue
        first, last = seen["place"][:, 0].argmax(), seen["cards_left"].argmax()
        team = seen["ally"] == seen["ally"][first]
        captured = seen["captured"].astype(int)
        before = captured[team].sum() >= captured[~team].sum()
        captured[first], captured[last] = captured[first] + captured[last], 0
        wins = captured[team].sum() >= captured[~team].sum()
        assert np.array_equal(table.returns - seen["bonus"], np.where(team == wins, 1, -1))
        decided_by_them += wins != before
    assert decided_by_them


def test_the_partner_chooses_when_to_be_known():
    table = banzipao("3S", "", "AH AS", moves=[*ALL_PASS, "call 红桃A", "3S", "pass"])
    assert fields(table, 2)["ally"].tolist() == [1, 0, 1, 0]
    singles = {move for move in legal_moves(table) if move[0] == "A" and len(move) == 2}
    assert "AH" in singles and len(singles) == 2
    for card, known in (("AS", False), ("AH", True)):
        branch = table.copy()
        branch.play(card)
        assert fields(branch, 0)["ally"].tolist() == [1, 0, known, 0]
        assert ("dealer's partner" in branch.scene(1).places[2].tags) == known
        assert ("your partner" in branch.render(1)) == known


def is_pattern(ranks, two_bombs):
    counts = Counter(ranks)
    (width, *other_widths), places = set(counts.values()), sorted(map(RANKS.index, counts))
    if other_widths or len(places) == 1:
        return not other_widths and (width < 3 or "2" not in counts or two_bombs)
    in_a_row = places[-1] - places[0] == len(places) - 1
    return in_a_row and len(places) >= 3 and width < 4 and "2" not in counts


@pytest.mark.parametrize("two_bombs", [False, True])
def test_a_leaders_mask_is_every_pattern_in_its_hand(two_bombs):
    for seed in range(12):
        table = envs.Table("banzipao", seed, rules={"two_bombs": two_bombs})
        ranks = [card[0] for card in table.record()["deal"]["hands"][table.seat].split()]
        table.play("solo"), table.play("pass")
        subsets = {each for size in range(1, 14) for each in combinations(ranks, size)}
        reached = [tuple(card[0] for card in move.split()) for move in legal_moves(table)]
        assert sorted(reached) == sorted(each for each in subsets if is_pattern(each, two_bombs))


def test_cards_are_conserved_also_in_resampled_worlds():
    for seed in range(15):
        for step, table in enumerate(random_walk(envs.Table("banzipao", seed), seed)):
            for world in (table, table.resample(step % 4, step)):
                seen = [fields(world, seat) for seat in range(4)]
                in_hands = sum(each["hand"] for each in seen)
                assert (in_hands + seen[0]["played"].sum(axis=0) == 4).all()
                assert np.array_equal(seen[0]["unseen"], in_hands - seen[0]["hand"])
                assert seen[0]["captured"].sum() + seen[0]["trick_size"] == 52 - in_hands.sum()


def test_resampling_keeps_the_dealers_card_and_moves_the_partner():
    table = banzipao("3S", "", "AH", moves=[*ALL_PASS, "call AH"])
    partners = Counter()
    for seed in range(200):
        places = table.resample(1, seed).scene().places
        hands = [{card.name for card in place.hand} for place in places]
        assert "7S" in hands[0]
        (holder,) = (seat for seat, hand in enumerate(hands) if "AH" in hand)
        assert "dealer's partner" in places[holder].tags
        partners[holder] += 1
    assert set(partners) == {2, 3} and partners.total() == 200 and min(partners.values()) > 70


@pytest.mark.parametrize("typed", ["TH", "10h", "♥10", "♥️10", "红桃10", "１０Ｈ", " h10, "])
def test_cards_as_people_type_them(typed):
    assert banzipao("TH", moves=[*SOLO, typed]).record()["moves"][-1] == "TH"
