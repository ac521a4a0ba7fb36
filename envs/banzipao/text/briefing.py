"""Banzipao's rules in brief, for a reader who has to move."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...messages import CardNames, message
from ..rules.scoring import COUNTER_STAKE, SOLO_STAKE

PRESETS = {"house": message("The game as it is played in Zunyi.")}
SOLO = message(
    "Solo (包牌): play alone against three, to win {stake} by going out first, "
    "or else lose {stake}.",
    stake=SOLO_STAKE,
)
COUNTER = message(
    "Counter (反包): the next seat takes the soloist on alone, and the first out wins {stake} "
    "from the other.",
    stake=COUNTER_STAKE,
)
CALL = message(
    "Call (叫牌): the dealer names a card that it lacks. Its holder is the dealer's partner, "
    "in secret until that card is played."
)


def options_in_words(rules: Mapping[str, Any]) -> dict[str, str]:
    return {
        "two_bombs": message("2s may make a bomb or a 豆, but are never part of a run.")
        if rules["two_bombs"]
        else message("A 2 is played only as a single or a pair.")
    }


def rules_in_brief(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    yield message(
        "Four seats play in turn, with 13 cards each and no jokers. "
        "Ranks rise {ranks}. The holder of {card} is the dealer (庄家).",
        ranks=CardNames("3456789TJQKA2"),
        card=CardNames(["7S"]),
    )
    yield message(
        "A hand with four cards each of three consecutive ranks (滚龙) claims 36 at once, "
        "and one with 13 different ranks (十三烂) claims 18."
    )
    yield message(
        "From the dealer, each seat may go solo, and the next may then counter. "
        "If all pass, the dealer calls."
    )
    yield from (SOLO, COUNTER, CALL)
    yield message(
        "The plain patterns are a single, a pair, and a straight of three or more ranks. Each "
        "beats only a lower one of its kind and length. Above them, in rising power: a bomb (three "
        "of a rank), 板子炮 (three or more consecutive pairs), 豆 (four of a rank) and 滚筒 (three "
        "or more consecutive bombs). Within one of those kinds, the longer wins, then the higher."
    )
    yield options_in_words(rules)["two_bombs"]
    yield message(
        "The seat that countered, or else the soloist, or else the dealer, leads first. Each seat "
        "beats the standing play or passes, and may play later in the trick. When all the others "
        "have passed, its owner captures the trick's cards and leads; if it is out, the next seat "
        "leads. A 豆 that wins its trick earns 3 from the others, and a 滚筒 9."
    )
    yield message(
        "After a call, partners who are the first two out (双飞) win 2 each. Otherwise the last "
        "seat's captures go to the first seat out, and the team with more captured cards wins "
        "1 each; on a tie, that of the first seat out."
    )


def how_to_write() -> Iterator[str]:
    yield message(
        "A card is its rank (T is 10) and its suit: S spades, H hearts, C clubs, D diamonds. "
        "The table marks the called card with *, and the standing play with ★."
    )
    yield message(
        "Answer with one move: 'claim', 'solo', 'counter', 'pass', 'call AH', or the cards played, "
        "as in '3S 4H 5D'. Ranks alone, '345', will do unless the called card could be among them."
    )
