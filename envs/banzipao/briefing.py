"""Banzipao's rules in brief, for a reader who has to move."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..messages import message


def rules_in_brief(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    yield message(
        "Four seats play in turn, with 13 cards each and no jokers. "
        "Ranks rise 3 4 5 6 7 8 9 T J Q K A 2. The holder of 7S is the dealer."
    )
    yield message(
        "A hand with four cards each of three consecutive ranks (滚龙) claims 36 at once, "
        "and one with 13 different ranks (十三烂) claims 18."
    )
    yield message(
        "From the dealer, each seat may go solo against the other three. The next seat may then "
        "counter, and those two play alone. If all pass, the dealer calls a card that it lacks, "
        "whose holder is its partner, in secret until that card is played."
    )
    yield message(
        "The plain patterns are a single, a pair, and a straight of three or more ranks. Each "
        "beats only a lower one of its kind and length. Above them, in rising power: a bomb (three "
        "of a rank), 板子炮 (three or more consecutive pairs), 豆 (four of a rank) and 滚筒 (three "
        "or more consecutive bombs). Within one of those kinds, the longer wins, then the higher."
    )
    if rules["two_bombs"]:
        yield message("2s may make a bomb or a 豆, but are never part of a run.")
    else:
        yield message("A 2 is played only as a single or a pair.")
    yield message(
        "The seat that countered, or else the soloist, or else the dealer, leads first. Each seat "
        "beats the standing play or passes, and may play later in the trick. When all the others "
        "have passed, its owner captures the trick's cards and leads; if it is out, the next seat "
        "leads. A 豆 that wins its trick earns 3 from the others, and a 滚筒 9."
    )
    yield message(
        "A soloist wins 9 by going out first, and otherwise loses 9. After a counter, the first "
        "out wins 18 from the other. Partners who are the first two out win 2 each. Otherwise the "
        "last seat's captures go to the first seat out, and the team with more captured cards wins "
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
