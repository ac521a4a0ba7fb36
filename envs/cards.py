"""Playing cards as people type them, for the games that use an ordinary deck."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from .errors import InputError, shown

SUITS = "SHCD"
LONGEST_TEXT = 1000
"""Characters in a move, or in one pile of a deal."""
MOST_CARDS_NAMED = 4
"""In the refusal of a deal."""
_SUIT_NAMES = {
    "S": ("黑桃", "♠", "♤"),
    "H": ("红桃", "红心", "紅桃", "紅心", "♥", "♡"),
    "C": ("梅花", "草花", "♣", "♧"),
    "D": ("方块", "方片", "方塊", "♦", "♢"),
}
_SPELLINGS = {"BJ": "BJ", "RJ": "RJ", "小王": "BJ", "大王": "RJ"} | {
    spelling: rank + suit
    for suit, names in _SUIT_NAMES.items()
    for rank in "23456789TJQKA"
    for typed in (("T", "10") if rank == "T" else (rank,))
    for name in (suit, *names)
    for spelling in (typed + name, name + typed)
}


def words(text: str) -> list[str]:
    """The upper-case words of typed text, whatever its width and its separators."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"it has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}")
    plain = unicodedata.normalize("NFKC", text).replace("\N{VARIATION SELECTOR-16}", "")
    return re.findall(r"[^\s,、]+", plain.upper())


def card_name(word: str) -> str:
    """The canonical name of a typed card: `TH` for `10H`, `♥10` or `红桃10`."""
    if word not in _SPELLINGS:
        raise InputError(f"{shown(word)} is not a card; write rank and suit, such as 3S, TH or AD")
    return _SPELLINGS[word]


def _read_pile(label: str, text: Any) -> list[str]:
    if not isinstance(text, str):
        raise InputError(f'{label} must be text, such as "3S TH AD", not {shown(text)}')
    try:
        return [card_name(word) for word in words(text)]
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def read_piles(piles: Sequence[tuple[str, Any, int]], deck: Iterable[str]) -> list[list[str]]:
    """The cards of each (label, text, size), which together must be exactly the deck."""
    cards = [_read_pile(label, text) for label, text, _ in piles]
    dealt, expected = Counter(card for pile in cards for card in pile), Counter(deck)
    faults = [
        f"{card} is dealt {_times(dealt[card])} but the deck has it {_times(expected[card])}"
        if expected[card]
        else f"{card} is not in the deck"
        for card in dealt - expected
    ]
    if len(faults) > MOST_CARDS_NAMED:
        faults[MOST_CARDS_NAMED:] = ["more cards are wrong"]
    if missing := expected - dealt:
        faults.append(f"missing {' '.join(missing.elements())}")
    faults += [
        f"{label} has {len(pile)} cards, not {size}"
        for (label, _, size), pile in zip(piles, cards, strict=True)
        if len(pile) != size
    ]
    if faults:
        raise InputError(f"bad deal: {'; '.join(faults)}")
    return cards


def hand_piles(hands: Any, seats: int, size: int) -> list[tuple[str, Any, int]]:
    """A deal's `hands` in the form that `read_piles` takes."""
    if not isinstance(hands, list | tuple) or len(hands) != seats:
        raise InputError(f"a deal's 'hands' is a list of {seats} strings")
    return [(f"hand {seat}", text, size) for seat, text in enumerate(hands)]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
