"""What happened in a finished deal of Banzipao, as data. `docs/data.md` explains each key."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...core.game import Move
from ...kernels.row import NOBODY
from ..rules.state import MODES, NO_CARD, PLAYING, SEATS, UNDECIDED
from .card_names import CARD_NAMES


def facts(moves: Sequence[Move]) -> dict[str, Any]:
    s = moves[-1].after[0]
    plays = [move for move in moves if move.before[0].phase == PLAYING]
    bids = moves[: len(moves) - len(plays)]
    return {
        "mode": "claim" if s.mode == UNDECIDED else MODES[s.mode],
        "dealer": int(s.dealer),
        "bids": [_said(move) for move in bids if move.text != "pass"],
        "soloist": None if s.soloist == NOBODY else int(s.soloist),
        "called": None if s.called == NO_CARD else CARD_NAMES[s.called],
        "partner": None if s.partner == NOBODY else int(s.partner),
        "tricks": list(_tricks(plays)),
        "out": sorted((seat for seat in range(SEATS) if s.place[seat]), key=lambda k: s.place[k]),
        "captured": s.captured.tolist(),
        "bonuses": s.bonus.tolist(),
    }


def _said(move: Move) -> dict[str, Any]:
    return {"seat": int(move.before[0].seat), "move": move.text}


def _tricks(moves: Sequence[Move]) -> Iterator[dict[str, Any]]:
    plays = []
    for move in moves:
        before, after = move.before[0], move.after[0]
        if move.text != "pass":
            plays.append({"seat": int(before.seat), "cards": move.text})
        if captured := int((after.captured - before.captured).sum()):
            winner = plays[-1]["seat"]
            yield {
                "leader": plays[0]["seat"],
                "plays": plays,
                "winner": winner,
                "captured": captured,
                "bonus": int(after.bonus[winner] - before.bonus[winner]),
            }
            plays = []
