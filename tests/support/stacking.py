"""Deals in which some cards are chosen and the rest are filled in."""

import random
from collections import Counter

from paizhuo import envs
from paizhuo.envs.banzipao.text.card_names import CARD_NAMES
from paizhuo.envs.shengji.rules.state import hand_of
from paizhuo.envs.shengji.text.card_names import DECK, rising_names


def filled(piles, sizes, deck, seed=0):
    piles = [pile.split() for pile in piles]
    spare = list((Counter(deck) - Counter(card for pile in piles for card in pile)).elements())
    random.Random(seed).shuffle(spare)
    for pile, size in zip(piles, sizes, strict=True):
        pile += [spare.pop() for _ in range(size - len(pile))]
    return [" ".join(pile) for pile in piles]


def banzipao(*hands, moves=(), **rules):
    """Seat 0 deals."""
    hands = [f"7S {hands[0]}", *hands[1:], "", "", ""][:4]
    table = envs.Table("banzipao", deal={"hands": filled(hands, [13] * 4, CARD_NAMES)}, rules=rules)
    for move in moves:
        table.play(move)
    return table


def shengji_deal(hands, level="2", kitty="", seed=0, banker=0):
    *hands, kitty = filled([*hands, kitty], [25] * 4 + [8], DECK * 2, seed)
    return {"hands": hands, "kitty": kitty, "level": level, "dealer": 0, "banker": banker}


def shengji(*hands, bid="2H", level="2", moves=(), seed=0, **rules):
    """Seat 0 has bid, buried the kitty as it came, and is to lead."""
    owned = " ".join((Counter(bid.split()) - Counter(hands[0].split())).elements())
    deal = shengji_deal([f"{owned} {hands[0]}", *hands[1:], "", "", ""][:4], level, seed=seed)
    table = envs.Table("shengji", deal=deal, rules={"preset": "standard", **rules})
    for move in [f"bid {bid}", "pass", "pass", "pass", f"bury {deal['kitty']}", *moves]:
        table.play(move)
    return table


def hands_of(table):
    """At a Shengji table, the names of each seat's cards."""
    s = table._rows[0]
    return [rising_names(s, hand_of(s, seat)) for seat in range(4)]
