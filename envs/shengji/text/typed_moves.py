"""Shengji's moves in words: as people type them, and as the table says them."""

import functools

from ...errors import IllegalMove
from ...messages import CardNames, message
from ...text.cards import JOKERS, PASS_WORDS, PLAY_WORDS, read_names, read_verb

NO_TRUMPS = "no trumps"
VERBS = {
    "pass": (*PASS_WORDS, "不叫", "不亮", "不反", "不叫主", "不亮主", "不反主"),
    "bid": ("show", "reinforce", "亮", "亮主", "叫", "叫主", "反", "反主", "加固"),
    NO_TRUMPS: ("no trump suit", "bid no trumps", "无主", "無主", "叫无主", "亮无主", "反无主"),
    "bury": ("扣", "扣底", "扣牌", "扣底牌", "扣下", "埋", "埋底"),
    "play": (
        *PLAY_WORDS,
        *("follow", "follow with", "throw", "跟", "跟牌", "请跟", "甩", "甩牌"),
        *("毙", "毙掉", "杀", "垫", "垫牌", "吊主", "调主"),
    ),
}


@functools.lru_cache(maxsize=4096)  # a data set repeats its moves
def read_words(text: str) -> tuple[str, list[str]]:
    """A typed move's verb (pass, bid, bury or play) and the names of its cards, with no hand.

    `NO_TRUMPS`, with no cards, is a bid of jokers that does not say which.
    """
    verb, rest = read_verb(text, VERBS)
    names = read_names(rest)
    if verb == "pass" and names:
        raise IllegalMove(message("a pass names no cards"))
    if verb == NO_TRUMPS and not set(names) <= set(JOKERS):
        raise IllegalMove(message("only jokers make a bid with no trump suit"))
    return "bid" if verb == NO_TRUMPS and names else verb or "play", names


def say_move(move: str) -> str:
    """A move in notation, whole or as another seat saw it."""
    tried, failed, led = move.partition(" -> ")
    if failed:
        return message(
            "{tried} (the throw fails; {led} is led)",
            tried=CardNames(tried.split()),
            led=CardNames(led.split()),
        )
    verb, *names = move.split()
    if verb == "pass":
        return message("pass")
    if verb == "bid":
        return message("bid {cards}", cards=CardNames(names))
    if verb == "bury":
        return message("bury {cards}", cards="?" if names == ["?"] else CardNames(names))
    return CardNames(move.split())
