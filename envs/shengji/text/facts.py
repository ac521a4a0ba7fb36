"""What happened in a finished deal of Shengji, as data. `docs/data.md` explains each key."""

from collections.abc import Sequence
from typing import Any

from ...core.game import Move
from ...kernels.row import Row
from ...text.cards import SUITS
from ..rules.bidding import is_void
from ..rules.order import NO_TRUMP_SUIT, RANK_NAMES
from ..rules.piles import load
from ..rules.scoring import kitty_multiplier
from ..rules.state import BIDDING, same_team
from .card_names import write_cards
from .score_sheet import plays_to, points_of, throw_failed, winner_of


def facts(moves: Sequence[Move]) -> dict[str, Any]:
    s = moves[-1].after[0]
    void, kitty_won = bool(is_void(s)), not is_void(s) and not same_team(s.winner, s.banker)
    bidding = [move for move in moves if move.before[0].phase == BIDDING]
    tricks = range(0 if void else s.tricks + 1)
    return {
        "void": void,
        "level": RANK_NAMES[s.level],
        "banker": None if void else int(s.banker),
        "trump": None if void or s.trump == NO_TRUMP_SUIT else SUITS[s.trump],
        "bids": [_bid(move) for move in bidding if move.text != "pass"],
        "buried": None if void else write_cards(s, load(s.kitty)),
        "tricks": [_trick(s, trick) for trick in tricks],
        "failed_throws": [_failed_throw(s, trick) for trick in tricks if throw_failed(s, trick)],
        "kitty_points": int(s.points_buried),
        "kitty_multiplier": int(kitty_multiplier(s)) if kitty_won else 0,
        "attacker_points": int(s.attacker_points),
    }


def _bid(move: Move) -> dict[str, Any]:
    s = move.before[0]
    return {"seat": int(s.seat), "cards": move.text.removeprefix("bid "), "turn": int(s.turns)}


def _trick(s: Row, trick: int) -> dict[str, Any]:
    plays = [{"seat": seat, "cards": write_cards(s, cards)} for seat, cards in plays_to(s, trick)]
    return {
        "leader": int(s.leaders[trick]),
        "plays": plays,
        "winner": winner_of(s, trick),
        "points": points_of(s, trick),
    }


def _failed_throw(s: Row, trick: int) -> dict[str, Any]:
    leader, led = plays_to(s, trick)[0]
    return {
        "trick": trick,
        "seat": leader,
        "tried": write_cards(s, load(s.tried[trick])),
        "led": write_cards(s, led),
        "fine": int(s.rules.throw_fine),
    }
