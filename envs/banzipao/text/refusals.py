"""Which rule a refused move breaks. The kernels have already decided that it breaks one."""

from collections.abc import Sequence

from ...kernels.row import Row
from ...messages import CardNames, message
from ...text.cards import with_note
from ..rules.moves import called_bit, pattern_of
from ..rules.patterns import (
    LENGTH,
    NO_PATTERN,
    POWER,
    RANK_SET,
    SIZE,
    WIDTH,
    beats,
    is_two_bomb,
    ranks_with,
    tally,
)
from ..rules.state import CALL, CALLING, PLAY, PLAY_CALLED, PLAYING
from .typed_moves import describe

_EXPECTED = (
    message("the holder of a winning hand (天牌) must 'claim'"),
    message("teams are being chosen: say 'solo' or 'pass'"),
    message("the seat after the soloist answers 'counter' or 'pass'"),
    message(
        "all four passed, so the dealer must call a card, as in 'call {card}'",
        card=CardNames(["AH"]),
    ),
)


def expected(s: Row) -> str:
    if s.phase != PLAYING:
        return _EXPECTED[s.phase]
    if s.standing == NO_PATTERN:
        return message("the leader must play cards")
    return message("beat the {pattern} or 'pass'", pattern=describe(s.standing))


def explain(s: Row, actions: Sequence[int]) -> str:
    (action,) = actions
    if s.phase == CALLING and CALL <= action < PLAY:
        return message("the dealer must call a card that it does not hold")
    if s.phase != PLAYING or action < PLAY:
        return expected(s)
    pattern, hand = pattern_of(action), s.hands[s.seat]
    if RANK_SET[pattern] & ~ranks_with(tally(hand), WIDTH[pattern]):
        return message("the hand does not hold the {pattern}", pattern=describe(pattern))
    if is_two_bomb(pattern) and not s.rules.two_bombs:
        return with_note(
            message("in these rules a 2 is played only as a single or a pair"),
            message("unless the option two_bombs is on"),
        )
    if s.standing != NO_PATTERN and not beats(pattern, s.standing):
        return message(
            "the {pattern} does not beat the {standing}: {why}",
            pattern=describe(pattern),
            standing=describe(s.standing),
            why=_needed(pattern, s.standing),
        )
    if action < PLAY_CALLED:
        return message(
            "the hand's only {pattern} includes the called card", pattern=describe(pattern)
        )
    if hand & called_bit(s):
        return message("the called card is no part of the {pattern}", pattern=describe(pattern))
    return message("the hand does not hold the called card")


def _needed(pattern: int, standing: int) -> str:
    if POWER[pattern] < POWER[standing]:
        return message("power rises from bomb to 板子炮, 豆 and 滚筒, and a lower one never wins")
    if POWER[standing] == 0 and SIZE[pattern] != SIZE[standing]:
        return message("below a bomb, only the same kind with as many cards can")
    return (
        message("it must be longer")
        if LENGTH[pattern] < LENGTH[standing]
        else message("it must be higher")
    )
