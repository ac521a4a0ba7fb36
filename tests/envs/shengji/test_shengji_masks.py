"""The moves that Shengji's masks reach are exactly those that brute force finds, once each."""

import random
from collections import Counter

import pytest
from support import legal_moves
from support.shengji_oracle import RANKS, Oracle, sub_multisets
from support.stacking import filled, hands_of, shengji

from paizhuo import envs
from paizhuo.envs.shengji.text.card_names import DECK


def reached(table):
    return sorted(tuple(sorted(move.removeprefix("bury ").split())) for move in legal_moves(table))


def stacked(seed, **rules):
    """Seat 0 holds a suit's lead and seat 1 some of the rest, both rich in pairs."""
    chance = random.Random(seed)
    level, bid = chance.choice(RANKS), chance.choice("SHCD-")
    oracle = Oracle(level, None if bid == "-" else bid)
    bid = "RJ RJ" if bid == "-" else level + bid
    suit = chance.choice(["trumps", "trumps", oracle.suit(chance.choice(DECK))])
    kinds = [card for card in oracle.of_suit(DECK, suit) if card not in bid]
    kinds.sort(key=oracle.step)
    kinds = kinds[-chance.choice([10, 13, 18]) :]
    # Stretches of neighbours go to one seat, so that tractors are common.
    piles, owner = ([], [], [], []), 0
    for card in kinds:
        owner = owner if chance.random() < 0.55 else chance.choice([0, 1, 1, 1 - owner % 2, 2])
        first, second = owner, owner if chance.random() < 0.8 else chance.choice([0, 1, 3])
        for seat in (first, second):
            piles[seat if len(piles[seat]) < (10, 13, 20, 20)[seat] else 3].append(card)
    table = shengji(*map(" ".join, piles), bid=bid, level=level, seed=seed, **rules)
    return table, oracle, piles[0]


def test_follows_to_stacked_throws():
    covered = Counter()
    for seed in range(260):
        table, oracle, throw = stacked(seed, must_trump=seed % 2 == 0)
        hands = hands_of(table)
        # Shed the parts that would fail, so that leads of several tractors stand.
        while throw and (led := oracle.led_after(throw, hands[1:])) != tuple(sorted(throw)):
            trial = table.copy()
            trial.play(" ".join(throw))
            assert Counter(hands_of(trial)[0]) == Counter(hands[0]) - Counter(led)
            covered["failed throws"] += 1
            throw = list((Counter(throw) - Counter(led)).elements())
        followers = oracle.of_suit(hands[1], oracle.suit(throw[0])) if throw else []
        if not throw or len(throw) - len(followers) > 2 or len(followers) > 13:
            continue
        table.play(" ".join(throw))
        assert reached(table) == sorted(oracle.follows(hands[1], throw, seed % 2 == 0))
        tractors = sum(len(run) > 1 for run in oracle.split(throw))
        level_pairs = sum(oracle.step(card) == 12 for card in oracle.pairs(followers))
        covered["tractors"] += tractors > 0
        covered["equal level pairs"] += level_pairs > 1 and tractors > 0
        covered["short"] += len(followers) < len(throw)
    assert min(covered.values()) >= 5, covered


@pytest.mark.parametrize(
    ("lead", "kinds"),
    [
        ("AS AS KS KS JS JS TS TS", "3S 4S 5S 6S 7S 8S 9S"),
        ("AS AS KS KS QS QS TS TS 9S 9S", "3S 4S 5S 6S 7S 8S"),
        ("RJ RJ BJ BJ 2H 2H", "9H JH QH KH AH 2S 2C 2D"),
        ("RJ RJ BJ BJ 2H 2H 2S 2S", "TH JH QH KH AH 2C 2D"),
        ("RJ RJ BJ BJ 8H 8H 7H 7H 6H 6H", "3H 4H TH QH AH 2S 2C 2D"),
        ("RJ RJ BJ BJ 2H 2H 8H 8H 7H 7H 6H 6H 5H 5H", "3H 4H TH KH AH 2S 2C 2D"),
    ],
)
def test_follows_to_several_tractors_and_with_equal_level_pairs(lead, kinds):
    oracle, lead, compared = Oracle("2", "H"), lead.split(), 0
    for seed in range(14):
        pairs = random.Random(seed).sample(kinds.split(), len(lead) // 2 + 1 - seed % 3 // 2 * 2)
        # The suit's other cards are kept from seat 1, and from pairing up anywhere else.
        taken = Counter(lead + pairs * 2) + Counter(["2H"] * ("2H" not in lead))
        spare = sorted((Counter(oracle.of_suit(DECK, oracle.suit(lead[0])) * 2) - taken).elements())
        others = " ".join(spare[::2]), " ".join(spare[1::2])
        table = shengji(" ".join(lead), " ".join(pairs * 2), *others, seed=seed)
        hands = hands_of(table)
        if oracle.led_after(lead, hands[1:]) == tuple(sorted(lead)):
            table.play(" ".join(lead))
            assert reached(table) == sorted(oracle.follows(hands[1], lead, False))
            compared += 1
    assert compared >= 5


@pytest.mark.parametrize("throws", [False, True])
def test_leads(throws):
    compared = 0
    for seed in range(24):
        table, oracle, _ = stacked(seed, throws=throws)
        expected = oracle.leads(hands_of(table)[0], throws)
        if len(expected) < 2500:
            assert reached(table) == sorted(expected)
            compared += 1
    assert compared >= 8


def test_a_mask_does_not_tell_whether_a_throw_would_fail():
    stands = shengji("AS KS KS", "", "AS", "", seed=1)
    fails = shengji("QS KS KS", "", "AS", "", seed=1)
    assert "KS KS AS" in legal_moves(stands)
    assert "QS KS KS" in legal_moves(fails)


@pytest.mark.parametrize("plain", [0, 3, 5, 6, 7])
def test_burials_without_bury_points(plain):
    plain_cards = ["3S", "4S", "6S", "7C", "8C", "9D", "JD"][:plain]
    points = ["5S", "TS", "KC", "5D", "5H", "TD", "KD", "KS", "TC", "5C", "TH", "KH"]
    trumps = ["2H", "RJ", "BJ", "3H", "4H", "6H"][: max(6 - plain, 1) + 1]
    cards = (trumps + plain_cards + points)[:18]
    *hands, kitty = filled(
        [" ".join(cards[:12]), "", "", "", " ".join(cards[12:])], [12] * 4 + [6], DECK
    )
    deal = {"hands": hands, "kitty": kitty, "level": "2", "dealer": 0, "banker": None}
    table = envs.Table("shengji", deal=deal, rules={"decks": 1})
    for move in ["bid 2H", "pass", "pass", "pass"]:
        table.play(move)
    if plain == 0:  # every one of 18,564 burials is legal; a sample of them will do
        for burial in random.Random(0).sample(sorted(sub_multisets(cards, 6)), 200):
            table.copy().play("bury " + " ".join(burial))
        return
    expected = [
        burial
        for burial in sub_multisets(cards, 6)
        if not set(burial) & set(points) or set(plain_cards) <= set(burial)
    ]
    assert reached(table) == sorted(expected)
