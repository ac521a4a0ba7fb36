"""Cards' names and their slots, which depend on the level and the trump suit."""

import functools
from collections import Counter
from collections.abc import Iterable

from ...errors import IllegalMove
from ...kernels.bits import members
from ...kernels.row import Row
from ...messages import CardNames, Message, message, plural
from ...text.cards import SUITS as SUIT_LETTERS
from ..rules.order import CARD_IN, NO_TRUMP_SUIT, RANK_NAMES, SLOT_OF_CARD, SUIT_LENGTH, TRUMPS
from ..rules.piles import EMPTY, BitPile, one, plus

DECK = [rank + suit for suit in SUIT_LETTERS for rank in RANK_NAMES] + ["BJ", "RJ"]
SUIT_WORDS = {
    "S": message("spades"),
    "H": message("hearts"),
    "C": message("clubs"),
    "D": message("diamonds"),
}
TRUMP_WORDS = [
    *(message("{suit} are trumps", suit=suit) for suit in SUIT_WORDS.values()),
    message("no trump suit"),
]


@functools.cache
def _slots(level: int, trump: int) -> dict[str, int]:
    return dict(zip(DECK, SLOT_OF_CARD[level, trump].tolist(), strict=True))


@functools.cache
def names_by_slot(level: int, trump: int) -> list[str]:
    return [DECK[card] for card in CARD_IN[level, trump]]


def slots_in(pile: BitPile) -> list[int]:
    return sorted(members(pile.once) + members(pile.twice))


def read_cards(s: Row, names: Iterable[str]) -> BitPile:
    return _pile_named(int(s.level), int(s.trump), tuple(names))


@functools.lru_cache(maxsize=4096)
def _pile_named(level: int, trump: int, names: tuple[str, ...]) -> BitPile:
    slots, pile = _slots(level, trump), EMPTY
    for name, times in Counter(names).items():
        if times > 2:
            raise IllegalMove(
                message("{card} is named {times} times", card=CardNames([name]), times=times)
            )
        for _ in range(times):
            pile = plus(pile, one(slots[name]))
    return pile


def rising_names(s: Row, pile: BitPile) -> list[str]:
    names = names_by_slot(int(s.level), int(s.trump))
    return [names[slot] for slot in slots_in(pile)]


def slots_as_dealt(s: Row, names: Iterable[str]) -> list[int]:
    slots = _slots(int(s.level), NO_TRUMP_SUIT)
    return [slots[name] for name in names]


def names_as_dealt(s: Row, slots: Iterable[int]) -> list[str]:
    names = names_by_slot(int(s.level), NO_TRUMP_SUIT)
    return [names[slot] for slot in slots]


def named_turned(s: Row) -> CardNames:
    return CardNames(names_as_dealt(s, s.dealt_kitty[:1]))


def named(s: Row, pile: BitPile) -> CardNames:
    """For a message. In the canonical order: by suit, then by rank, jokers last."""
    return _named(int(s.level), int(s.trump), pile)


@functools.lru_cache(maxsize=2**13)
def _named(level: int, trump: int, pile: BitPile) -> CardNames:
    """Most moves are a single card or a pair, so they recur."""
    names = names_by_slot(level, trump)
    return CardNames(sorted((names[slot] for slot in slots_in(pile)), key=DECK.index))


def write_cards(s: Row, pile: BitPile) -> str:
    return str(named(s, pile))


def suit_word(s: Row, suit: int) -> Message:
    if suit == TRUMPS:
        return message("trumps")
    return SUIT_WORDS[rising_names(s, one(suit * SUIT_LENGTH))[0][1]]


def so_many_cards(count: int) -> Message:
    return plural("{count} card", "{count} cards", count)
