"""Shengji's rules for following and throwing, by brute force from their definitions.

It works on card names and shares nothing with the kernels.
"""

from collections import Counter
from itertools import combinations, product

RANKS = "23456789TJQKA"


def sub_multisets(cards, size):
    return set(combinations(sorted(cards), size))


class Oracle:
    def __init__(self, level, trump):
        self.level, self.trump = level, trump

    def suit(self, card):
        is_trump = card[1] in ("J", self.trump) or card[0] == self.level
        return "trumps" if is_trump else card[1]

    def step(self, card):
        if card[1] == "J":
            return (14 if self.trump else 13) + (card == "RJ")
        if card[0] == self.level:
            return 12 + (card[1] == self.trump)
        return RANKS.replace(self.level, "").index(card[0])

    def of_suit(self, cards, suit):
        return [card for card in cards if self.suit(card) == suit]

    def pairs(self, cards):
        paired = [card for card, copies in Counter(cards).items() if copies == 2]
        return sorted(paired, key=lambda card: (self.step(card), "SHCDJ".index(card[1])))

    def runs(self, pairs):
        """Every run among the pairs of one suit."""
        return [
            run
            for length in range(1, len(pairs) + 1)
            for run in combinations(pairs, length)
            if all(self.step(card) == self.step(run[0]) + place for place, card in enumerate(run))
        ]

    def split(self, lead):
        """The runs of a lead: the longest first, the higher on a tie."""
        parts, pairs = [], self.pairs(lead)
        while pairs:
            parts.append(max(self.runs(pairs), key=lambda run: (len(run), self.step(run[-1]))))
            pairs = [card for card in pairs if card not in parts[-1]]
        return parts

    def shapes(self, pairs):
        """The lengths of every set of disjoint runs."""
        if not pairs:
            return {()}
        found = set(self.shapes(pairs[1:]))
        for run in self.runs(pairs):
            if run[0] == pairs[0]:
                rest = self.shapes([card for card in pairs if card not in run])
                found |= {tuple(sorted((len(run), *each), reverse=True)) for each in rest}
        return found

    def best_fit(self, cards, slots):
        def packs(shape):
            return any(
                all(
                    sum(length for length, to in zip(shape, places, strict=True) if to == slot)
                    <= room
                    for slot, room in enumerate(slots)
                )
                for places in product(range(len(slots)), repeat=len(shape))
            )

        shapes = sorted(self.shapes(self.pairs(cards)), reverse=True)
        return next(shape for shape in shapes if sum(shape) <= sum(slots) and packs(shape))

    def follows(self, hand, lead, must_trump):
        suit, size = self.suit(lead[0]), len(lead)
        followers = self.of_suit(hand, suit)
        if len(followers) >= size:
            slots = [len(run) for run in self.split(lead)]
            owed = self.best_fit(followers, slots)
            return {
                play
                for play in sub_multisets(followers, size)
                if self.best_fit(play, slots) == owed
            }
        rest = [card for card in hand if self.suit(card) != suit]
        fills = sub_multisets(rest, size - len(followers))
        if must_trump:
            most = max(len(self.of_suit(fill, "trumps")) for fill in fills)
            fills = {fill for fill in fills if len(self.of_suit(fill, "trumps")) == most}
        return {tuple(sorted([*followers, *fill])) for fill in fills}

    def leads(self, hand, throws):
        found = set()
        for suit in {self.suit(card) for card in hand}:
            cards = self.of_suit(hand, suit)
            if throws:
                found |= {
                    lead for size in range(1, len(cards) + 1) for lead in sub_multisets(cards, size)
                }
            found |= {(card,) for card in cards}
            found |= {tuple(sorted(run * 2)) for run in self.runs(self.pairs(cards))}
        return found

    def led_after(self, throw, other_hands):
        """What is on the table once a lead has stood or failed."""
        others = [self.of_suit(hand, self.suit(throw[0])) for hand in other_hands]
        singles = [card for card in throw if throw.count(card) == 1]
        beaten = [
            (card,)
            for card in singles
            if any(self.step(other) > self.step(card) for hand in others for other in hand)
        ]
        beaten += [
            run * 2
            for run in self.split(throw)
            for hand in others
            for other in self.runs(self.pairs(hand))
            if len(other) == len(run) and self.step(other[-1]) > self.step(run[-1])
        ]
        order = lambda part: (len(part), self.step(part[-1]), "SHCDJ".index(part[-1][1]))  # noqa: E731
        return tuple(sorted(min(beaten, key=order, default=throw)))
