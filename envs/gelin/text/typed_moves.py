"""Green Poker's moves in words: as people type them, and as the table says them."""

from ...errors import IllegalMove
from ...messages import CardNames, join, message
from ...text.cards import read_verb
from ..rules.lines import LINE_NAMES
from .card_names import CARD_NAMES, LINE_WORDS, read_names

VERBS = {
    "hide": ("布", "布阵", "布下", "暗牌", "放置", "放置暗牌", "盖"),
    "stab": ("assassinate", "刺", "刺杀"),
    "support": ("援", "援护"),
    "king": ("try for the king", "刺王"),
    "boost": ("加点", "加入"),
    "decline": ("放弃", "不加点"),
    "check": ("不加", "不加注", "不下注", "过牌"),
    "raise": ("加注", "下注"),
}
VERB_WORDS = {
    "hide": message("hide"),
    "stab": message("stab"),
    "support": message("support"),
    "king": message("king"),
    "boost": message("boost"),
    "decline": message("decline"),
    "check": message("check"),
    "raise": message("raise"),
}
NAMES_LINE, NAMES_CARD = ("stab", "support", "boost"), ("hide", "stab", "support", "king")


def read_words(text: str) -> tuple[str | None, str | None, str | None]:
    """A typed move's verb, line and card, with no hand. Names are made canonical, not checked."""
    verb, rest = read_verb(text, VERBS)
    if verb is None:
        return None, None, None
    names = read_names(rest)
    if verb in NAMES_CARD and sum(name in CARD_NAMES for name in names) > 1:
        raise IllegalMove(message("a move uses only one card"))
    if len(names) != (verb in NAMES_LINE) + (verb in NAMES_CARD):
        raise IllegalMove(message("that move is written '{form}'", form=form_of(verb)))
    if names[1:] and (names[0] in CARD_NAMES or names[1] in LINE_NAMES):
        names.reverse()
    return verb, names[0] if verb in NAMES_LINE else None, names[-1] if verb in NAMES_CARD else None


def form_of(verb: str) -> str:
    gaps = [message("LINE")] * (verb in NAMES_LINE) + [message("CARD")] * (verb in NAMES_CARD)
    return join(" ", [VERB_WORDS[verb], *gaps])


def say_move(move: str) -> str:
    """A move in notation, whole or as the opponent saw it."""
    verb, *names = move.split()
    return join(" ", [VERB_WORDS[verb], *map(_say_name, names)])


def _say_name(name: str) -> str:
    if name in LINE_NAMES:
        return LINE_WORDS[LINE_NAMES.index(name)]
    return CardNames([name]) if name in CARD_NAMES else name
