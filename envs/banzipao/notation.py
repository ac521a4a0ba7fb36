"""Banzipao's deals and moves as text."""

from collections.abc import Iterable
from typing import Any

from ..cards import SUITS, card_name, hand_piles, read_piles, words
from ..errors import IllegalMove, check_keys
from ..kernels.bits import members
from ..kernels.row import Row
from .patterns import HAND_SIZE, PATTERNS, RANK_NAMES, RANK_SET, WIDTH, tally
from .refusals import expected, why_no_pattern
from .rules import called_bit, cards_for
from .state import CALL, CLAIM, COUNTER, PASS, PLAY, PLAY_CALLED, PLAYING, SEATS, SOLO

CARD_NAMES = [rank + suit for rank in RANK_NAMES for suit in SUITS]
WORDS = {"pass": PASS, "claim": CLAIM, "solo": SOLO, "counter": COUNTER}
_PATTERN_BY_TALLY = {int(RANK_SET[each] * WIDTH[each]): each for each in range(PATTERNS)}


def write_cards(cards: int) -> str:
    return " ".join(CARD_NAMES[card] for card in members(cards))


def _read_cards(names: Iterable[str]) -> int:
    cards = 0
    for name in names:
        if name not in CARD_NAMES:
            raise IllegalMove("Banzipao is played without jokers")
        if cards >> CARD_NAMES.index(name) & 1:
            raise IllegalMove(f"{name} is named twice, and the deck has one")
        cards |= 1 << CARD_NAMES.index(name)
    return cards


def read_deal(s: Row, deal: Any) -> None:
    check_keys("deal", deal, ("hands",))
    hands = read_piles(hand_piles(deal["hands"], SEATS, HAND_SIZE), CARD_NAMES)
    s.hands[:] = [_read_cards(hand) for hand in hands]


def write_deal(s: Row) -> dict[str, Any]:
    return {"hands": [write_cards(hand) for hand in s.hands]}


def read_move(s: Row, text: str) -> list[int]:
    """An action leaves suits open, so a play's exact cards are also noted in the row."""
    typed = words(text)
    if len(typed) == 1 and typed[0].lower() in WORDS:
        return [WORDS[typed[0].lower()]]
    if typed[:1] == ["CALL"]:
        if len(typed) != 2:
            raise IllegalMove("a call names one card, as in 'call AH'")
        return [CALL + members(_read_cards([card_name(typed[1])]))[0]]
    if s.phase != PLAYING or not typed:
        raise IllegalMove(expected(s))
    cards = _read_cards(card_name(word) for word in typed)
    if absent := cards & ~int(s.hands[s.seat]):
        raise IllegalMove(f"the hand does not hold {write_cards(absent)}")
    if tally(cards) not in _PATTERN_BY_TALLY:
        raise IllegalMove(why_no_pattern(cards))
    s.named = cards
    return [(PLAY_CALLED if cards & called_bit(s) else PLAY) + _PATTERN_BY_TALLY[tally(cards)]]


def write_move(s: Row, action: int) -> str:
    if action >= PLAY:
        return write_cards(cards_for(s, action))
    if action >= CALL:
        return f"call {CARD_NAMES[action - CALL]}"
    return next(word for word, number in WORDS.items() if number == action)
