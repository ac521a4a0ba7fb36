"""What happened in a finished deal of Shengji, as data. `docs/data.md` explains each key."""

from collections.abc import Sequence
from typing import Any

from ...core.game import Move
from ...kernels.row import Row
from ...text.cards import SUITS
from ..rules.bidding import is_void
from ..rules.order import NO_TRUMP_SUIT, RANK_NAMES, points
from ..rules.piles import load
from ..rules.scoring import kitty_multiplier
from ..rules.state import BIDDING, LEADING, SEATS, same_team
from .names import write_cards


def facts(moves: Sequence[Move]) -> dict[str, Any]:
    s = moves[-1].after[0]
    void, kitty_won = bool(is_void(s)), not is_void(s) and not same_team(s.winner, s.banker)
    bidding = [move for move in moves if move.before[0].phase == BIDDING]
    plays = moves[len(bidding) + 1 :]
    leads = [move for move in plays if move.before[0].phase == LEADING]
    return {
        "void": void,
        "level": RANK_NAMES[s.level],
        "banker": None if void else int(s.banker),
        "trump": None if void or s.trump == NO_TRUMP_SUIT else SUITS[s.trump],
        "bids": [_bid(move) for move in bidding if move.text != "pass"],
        "buried": None if void else write_cards(s, load(s.kitty)),
        "tricks": [_trick(plays[first : first + SEATS]) for first in range(0, len(plays), SEATS)],
        "failed_throws": [_failed_throw(move) for move in leads if _failed(move)],
        "kitty_points": int(s.points_buried),
        "kitty_multiplier": int(kitty_multiplier(s)) if kitty_won else 0,
        "attacker_points": int(s.attacker_points),
    }


def _bid(move: Move) -> dict[str, Any]:
    s = move.before[0]
    return {"seat": int(s.seat), "cards": move.text.removeprefix("bid "), "turn": int(s.turns)}


def _trick(moves: Sequence[Move]) -> dict[str, Any]:
    """The row forgets a trick's winner and points as the next one begins."""
    first, last, end = moves[0].before[0], moves[-1].before[0], moves[-1].after[0]
    seats = [int(move.before[0].seat) for move in moves]
    plays = [{"seat": seat, "cards": _played(end, first.tricks, seat)} for seat in seats]
    last_play = load(end.plays[first.tricks, seats[-1]])
    return {
        "leader": seats[0],
        "plays": plays,
        "winner": int(end.winner if end.over else end.seat),
        "points": int(last.trick_points + points(last_play, end.level)),
    }


def _played(s: Row, trick: int, seat: int) -> str:
    return write_cards(s, load(s.plays[trick, seat]))


def _failed(move: Move) -> bool:
    return move.after[0].failed_throws > move.before[0].failed_throws


def _failed_throw(move: Move) -> dict[str, Any]:
    s = move.before[0]
    return {
        "trick": int(s.tricks),
        "seat": int(s.seat),
        "tried": move.text,
        "led": _played(move.after[0], s.tricks, s.seat),
        "fine": int(s.rules.throw_fine),
    }
