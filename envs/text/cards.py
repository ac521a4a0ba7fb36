"""Moves and playing cards as people type them. Nothing here needs a hand or a table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError, shown
from ..messages import CardNames, Message, cards_in, message

SUITS = "SHCD"
JOKERS = ("BJ", "RJ")
LONGEST_TEXT = 1000
"""Characters in a move, or in one pile of a deal."""
MOST_CARDS_NAMED = 4
"""In the refusal of a deal."""
PASS_WORDS = ("过", "過", "过牌", "不要", "不出", "要不起")
PLAY_WORDS = ("lead", "出", "出牌", "请出牌", "打")

_SUIT_WORDS = {
    "S": ("黑桃", "♠", "♤", "SPADE", "SPADES"),
    "H": ("红桃", "红心", "紅桃", "紅心", "♥", "♡", "❤", "HEART", "HEARTS"),
    "C": ("梅花", "草花", "♣", "♧", "CLUB", "CLUBS"),
    "D": ("方块", "方片", "方塊", "♦", "♢", "DIAMOND", "DIAMONDS"),
}
_JOKER_WORDS = {"BJ": ("小王", "小鬼", "SMALL JOKER"), "RJ": ("大王", "大鬼", "BIG JOKER")}
_COUNT_WORDS = {
    "1": ("一张",),
    "2": ("两张", "两个", "一对", "对"),
    "3": ("三张", "三个"),
    "4": ("四张", "四个"),
}


class _Token(NamedTuple):
    kind: str
    value: str


_TOKENS = (
    {rank: _Token("rank", rank) for rank in "23456789TJQKA"}
    | {"10": _Token("rank", "T"), "大小王": _Token("joker", " ".join(JOKERS))}
    | {word: _Token("suit", suit) for suit in SUITS for word in (suit, *_SUIT_WORDS[suit])}
    | {word: _Token("joker", name) for name in JOKERS for word in (name, *_JOKER_WORDS[name])}
    | {word: _Token("count", count) for count in _COUNT_WORDS for word in _COUNT_WORDS[count]}
)
_CANONICAL = {rank + suit for rank in "23456789TJQKA" for suit in SUITS} | {*JOKERS}
_TOKEN = "|".join(sorted(_TOKENS, key=len, reverse=True))
_WORD = re.compile(f"(?:{_TOKEN}|\\S)+")
_PUNCTUATION = re.compile(r"""[\s,、;:。!*|/+\-'"‘’“”「」]+""")
"""With the marks that the table prints between cards, and round the moves that it quotes."""


def _narrow(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            message(
                "it has {length:,} characters, and the limit is {limit:,}",
                length=len(text),
                limit=LONGEST_TEXT,
            )
        )
    return re.sub("[\ufe0e\ufe0f]", "", unicodedata.normalize("NFKC", text)).upper()


def words(text: str) -> list[str]:
    """The upper-case words of typed text, whatever its width and its separators."""
    return re.findall(r"[^\s,、]+", _narrow(text))


def bare(text: str) -> str:
    """A typed move in upper case, with one space in place of any punctuation."""
    return _PUNCTUATION.sub(" ", _narrow(text)).strip()


def read_verb(text: str, verbs: Mapping[str, Sequence[str]]) -> tuple[str | None, str]:
    """Which verb the text begins with, by its name or one of its other words, and the rest."""
    typed = bare(text)
    found = [
        (len(word), verb)
        for verb, others in verbs.items()
        for word in (verb, *others)
        if typed.startswith(word.upper())
    ]
    length, verb = max(found, default=(0, None))
    return verb, typed[length:].strip()


def read_names(text: str, ranks_alone: bool = False) -> list[str]:
    """The canonical names of typed cards, such as `10h`, `红桃 A`, `A♥A♥` or `♥AAKK`.

    With `ranks_alone`, a card that has no suit is named by its rank.
    """
    if len(text) <= LONGEST_TEXT and _CANONICAL.issuperset(names := text.split()):  # as in a record
        return names
    groups: list[list[tuple[_Token, str]]] = []
    is_open = False
    for word in _WORD.findall(bare(text)):
        spelled = re.findall(_TOKEN, word)
        if "".join(spelled) != word:
            raise _not_a_card(word)
        tokens = [_TOKENS[each] for each in spelled]
        kinds = [token.kind for token in tokens if token.kind in ("rank", "suit")]
        is_whole = len(set(kinds)) == 2
        # A word with ranks and suits is read by itself, but a leading suit reaches the next words.
        if not is_open or (is_whole and groups[-1][-1][0].kind != "count"):
            groups.append([])
        groups[-1] += [(token, word) for token in tokens]
        is_open = not is_whole or kinds[0] == "suit"
    return [name for group in groups for name in _read_group(group, ranks_alone)]


def _read_group(group: Sequence[tuple[_Token, str]], ranks_alone: bool) -> list[str]:
    """Suits all come before their ranks, or all after them."""
    kinds = [token.kind for token, _ in group if token.kind in ("rank", "suit")]
    suits_lead = kinds[:1] == ["suit"]
    names: list[str] = []
    suit, times = "", 1
    waiting: dict[str, str] = {}  # the words of a count and a suit that have had no card yet
    for (kind, value), word in group:
        if kind in waiting or (kind == "suit" and not suits_lead and len(names[-1]) > 1):
            raise _not_a_card(word)
        if kind == "count":
            times, waiting[kind] = int(value), word
        elif kind == "suit" and suits_lead:
            suit, waiting[kind] = value, word
        elif kind == "suit":
            names = [name + value if len(name) == 1 else name for name in names]
        elif kind == "joker":
            names, times = names + value.split() * times, 1
            waiting.pop("count", None)
        else:
            names, times, waiting = names + [value + suit] * times, 1, {}
    no_suit = [] if ranks_alone else [name for name in names if len(name) == 1]
    if faults := [*waiting.values(), *no_suit]:
        raise _not_a_card(faults[0])
    return names


def _not_a_card(word: str) -> InputError:
    return InputError(
        message(
            "{word} is not a card; write rank and suit, such as {examples} or {example}",
            word=shown(word),
            examples=CardNames(["3S", "TH"], ", "),
            example=CardNames(["AD"]),
        )
    )


JOKER_NOTE = message(
    "here BJ is the small joker and RJ the big one, "
    "though other programs write the big joker as BJ or HJ"
)
_JOKER = re.compile("[BRHS]J|JOKER|(?<!刺)王")


def with_joker_note(reason: str, typed: str = "") -> str:
    """A refusal, with a warning if it or the typed move may be about a joker."""
    is_typed = _JOKER.search(_narrow(typed[:LONGEST_TEXT]))
    if JOKER_NOTE in reason or not (is_typed or {*cards_in(reason)} & {*JOKERS}):
        return reason
    return with_note(reason, JOKER_NOTE)


def with_note(reason: str, note: str) -> str:
    """A refusal, and a note that only those need who type their moves and their options."""
    return message("{reason} ({note})", reason=reason, note=note)


def without_notes(reason: str) -> str:
    """For a page, where cards are clicked."""
    while isinstance(reason, Message) and reason.arguments.keys() == {"reason", "note"}:
        reason = reason.arguments["reason"]
    return reason


def read_pile(label: str, text: Any) -> list[str]:
    if not isinstance(text, str):
        raise InputError(f'{label} must be text, such as "3S TH AD", not {shown(text)}')
    try:
        return read_names(text)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def read_piles(piles: Sequence[tuple[str, Any, int]], deck: Iterable[str]) -> list[list[str]]:
    """The cards of each (label, text, size), which together must be exactly the deck."""
    cards = [read_pile(label, text) for label, text, _ in piles]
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
        wrong = " ".join([*(dealt - expected), *missing])
        raise InputError(with_joker_note(f"bad deal: {'; '.join(faults)}", wrong))
    return cards


def hand_piles(hands: Any, seats: int, size: int) -> list[tuple[str, Any, int]]:
    """A deal's `hands` in the form that `read_piles` takes."""
    if not isinstance(hands, list | tuple) or len(hands) != seats:
        raise InputError(f"a deal's 'hands' is a list of {seats} strings")
    return [(f"hand {seat}", text, size) for seat, text in enumerate(hands)]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
