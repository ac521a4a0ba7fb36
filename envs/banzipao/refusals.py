"""Which rule a refused move breaks. The kernels have already decided that it breaks one."""

from collections.abc import Sequence

from ..kernels.row import Row
from .patterns import (
    KIND,
    KIND_NAMES,
    LENGTH,
    LOW,
    NO_PATTERN,
    POWER,
    RANK_NAMES,
    RANK_SET,
    RANKS,
    SIZE,
    TOP,
    TWO,
    WIDTH,
    beats,
    is_two_bomb,
    of_rank,
    ranks_with,
    tally,
)
from .rules import called_bit, pattern_of
from .state import CALL, CALLING, PLAY, PLAY_CALLED, PLAYING

_EXPECTED = (
    "the holder of a winning hand (天牌) must 'claim'",
    "teams are being chosen: say 'solo' or 'pass'",
    "the seat after the soloist answers 'counter' or 'pass'",
    "all four passed, so the dealer must call a card, as in 'call AH'",
)


def describe(pattern: int) -> str:
    ranks = RANK_NAMES[LOW[pattern] : TOP[pattern] + 1]
    return f"{KIND_NAMES[KIND[pattern]]} {''.join(rank * int(WIDTH[pattern]) for rank in ranks)}"


def expected(s: Row) -> str:
    if s.phase != PLAYING:
        return _EXPECTED[s.phase]
    if s.standing == NO_PATTERN:
        return "the leader must play cards"
    return f"beat the {describe(s.standing)} or 'pass'"


def why_no_pattern(cards: int) -> str:
    ranks = [rank for rank in range(RANKS) if of_rank(cards, rank)]
    if len({of_rank(tally(cards), rank) for rank in ranks}) > 1:
        return "a pattern has equally many cards of each of its ranks"
    if TWO in ranks:
        return "a 2 is never part of a straight, 板子炮 or 滚筒"
    return "several ranks make a pattern only as three or more in a row"


def explain(s: Row, actions: Sequence[int]) -> str:
    (action,) = actions
    if s.phase == CALLING and CALL <= action < PLAY:
        return "the dealer must call a card that it does not hold"
    if s.phase != PLAYING or action < PLAY:
        return expected(s)
    pattern, hand = pattern_of(action), s.hands[s.seat]
    if RANK_SET[pattern] & ~ranks_with(tally(hand), WIDTH[pattern]):
        return f"the hand does not hold the {describe(pattern)}"
    if is_two_bomb(pattern) and not s.rules.two_bombs:
        return "a 2 is played only as a single or a pair, unless the option two_bombs is on"
    if s.standing != NO_PATTERN and not beats(pattern, s.standing):
        return f"the {describe(pattern)} does not beat the {describe(s.standing)}: " + _needed(
            pattern, s.standing
        )
    if action < PLAY_CALLED:
        return f"the hand's only {describe(pattern)} includes the called card"
    if hand & called_bit(s):
        return f"the called card is no part of the {describe(pattern)}"
    return "the hand does not hold the called card"


def _needed(pattern: int, standing: int) -> str:
    if POWER[pattern] < POWER[standing]:
        return "power rises from bomb to 板子炮, 豆 and 滚筒, and a lower one never wins"
    if POWER[standing] == 0 and SIZE[pattern] != SIZE[standing]:
        return "below a bomb, only the same kind with as many cards can"
    return "it must be longer" if LENGTH[pattern] < LENGTH[standing] else "it must be higher"
