"""Banzipao's moves in words: as people type them, and as the table says them."""

import functools
from collections import Counter

from ...errors import IllegalMove
from ...messages import CardNames, Message, layout, message
from ...text.cards import JOKERS, PASS_WORDS, PLAY_WORDS, read_names, read_verb
from ..rules.patterns import KIND, KIND_NAMES, LOW, PATTERNS, RANK_NAMES, TOP, WIDTH

VERBS = {
    "pass": (*PASS_WORDS, "不包", "不包牌", "不反", "不反包"),
    "claim": (
        "claim the winning hand",
        "天牌",
        "亮天牌",
        "亮出天牌",
        "请亮出天牌",
        "滚龙",
        "十三烂",
    ),
    "solo": ("go solo", "包", "包牌", "独打"),
    "counter": ("counter the solo", "反", "反包", "反打"),
    "call": ("叫", "叫牌"),
    "play": (*PLAY_WORDS, "压", "压过"),
}
_SAID = {
    "pass": message("pass"),
    "claim": message("claim"),
    "solo": message("solo"),
    "counter": message("counter"),
}
KIND_WORDS = (
    message("single"),
    message("pair"),
    message("straight"),
    message("bomb"),
    *KIND_NAMES[4:],
)
_KINDS = dict.fromkeys(KIND_NAMES, ()) | {
    "single": ("单张",),
    "pair": ("对子",),
    "straight": ("顺子",),
    "bomb": ("炸弹",),
    "板子炮": ("连对",),
}


def _ranks(pattern: int) -> list[str]:
    return [
        rank for rank in RANK_NAMES[LOW[pattern] : TOP[pattern] + 1] for _ in range(WIDTH[pattern])
    ]


_PATTERN_OF = {"".join(_ranks(pattern)): pattern for pattern in range(PATTERNS)}


@functools.lru_cache(maxsize=4096)  # a data set repeats its moves
def read_words(text: str) -> tuple[str, list[str]]:
    """A typed move's verb and the names of its cards, with no hand. Some may be ranks alone.

    The verb is pass, claim, solo, counter, call or play.
    """
    verb, rest = read_verb(text, VERBS)
    kind, rest = read_verb(rest, _KINDS) if verb in (None, "play") else (None, rest)
    names = read_names(rest, ranks_alone=True)
    if verb in _SAID and names:
        raise IllegalMove(message("'{verb}' names no cards", verb=_SAID[verb]))
    if verb == "call" and len(names) != 1:
        raise IllegalMove(
            message("a call names one card, as in 'call {card}'", card=CardNames(["AH"]))
        )
    if set(names) & set(JOKERS):
        raise IllegalMove(message("Banzipao is played without jokers"))
    for name, times in Counter(names).items():
        if times > 1 and len(name) > 1:
            twice = message("{card} is named twice, and the deck has one", card=CardNames([name]))
            raise IllegalMove(twice)
    if kind and names and KIND_NAMES[KIND[pattern := pattern_named(names)]] != kind:
        said = KIND_WORDS[KIND_NAMES.index(kind)]
        raise IllegalMove(
            message("that is no {kind}, but the {pattern}", kind=said, pattern=describe(pattern))
        )
    return verb or "play", names


def pattern_named(names: list[str]) -> int:
    """The pattern that cards or ranks make."""
    ranks = "".join(sorted((name[0] for name in names), key=RANK_NAMES.index))
    if ranks in _PATTERN_OF:
        return _PATTERN_OF[ranks]
    widths = set(Counter(ranks).values())
    if max(widths) > 4:
        raise IllegalMove(message("the deck has four cards of each rank"))
    if len(widths) > 1:
        raise IllegalMove(message("a pattern has equally many cards of each of its ranks"))
    if "2" in ranks:
        raise IllegalMove(message("a 2 is never part of a straight, 板子炮 or 滚筒"))
    raise IllegalMove(message("several ranks make a pattern only as three or more in a row"))


def describe(pattern: int) -> Message:
    return layout(
        "{kind} {ranks}", kind=KIND_WORDS[KIND[pattern]], ranks=CardNames(_ranks(pattern), "")
    )


def say_move(move: str) -> str:
    """A move in notation."""
    verb, *names = move.split()
    if verb == "call":
        return message("call {card}", card=CardNames(names))
    return _SAID.get(move) or CardNames(move.split())
