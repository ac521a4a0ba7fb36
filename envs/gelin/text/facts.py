"""What happened in a finished deal of Green Poker, as data. `docs/data.md` explains each key."""

from collections.abc import Sequence
from typing import Any

from ...core.game import Move
from ...kernels.bits import has
from ...kernels.row import Row
from ..rules.lines import LINE_NAMES, NO_CARD, is_killed, total_of
from ..rules.scoring import stake_on
from ..rules.state import SEATS, line_of, ten_of
from .card_names import CARD_NAMES, lines_used
from .score_sheet import kings, own_line, winnings


def facts(moves: Sequence[Move]) -> dict[str, Any]:
    s = moves[-1].after[0]
    return {
        "first": int(s.first),
        "kings": [
            {
                "seat": king.attacker,
                "card": king.card.removesuffix("*"),
                "drawn": king.drawn.removesuffix("*"),
                "won": int(king.won),
            }
            for king in kings(s)
        ],
        "duels": [_duel(s, line) for line in lines_used(s)],
    }


def _duel(s: Row, line: int) -> dict[str, Any]:
    return {
        "sides": [_side(s, seat, own_line(s, seat, line)) for seat in range(SEATS)],
        "stake": int(stake_on(s, s.first, line)),
    }


def _side(s: Row, seat: int, line: int) -> dict[str, Any]:
    cards = line_of(s, seat, line)
    return {
        "line": LINE_NAMES[line],
        "hidden": _name(s.hidden[seat, line]),
        "support": _name(s.support[seat, line]),
        "assassin": _name(s.assassin[seat, line]),
        "killed": bool(is_killed(cards)),
        "boost": cards.boost,
        "total": int(total_of(cards, ten_of(s))),
        "raised": bool(has(s.raised[seat], line)),
        "won": winnings(s, seat, line),
    }


def _name(card: int) -> str | None:
    return None if card == NO_CARD else CARD_NAMES[card]
