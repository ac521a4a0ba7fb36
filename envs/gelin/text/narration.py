"""A move and what came of it, in words."""

from ...kernels.bits import members
from ...kernels.row import Row
from ...messages import NEW_LINE, join, message
from . import score_sheet
from .typed_moves import say_move


def narrate(before: Row, move: str, after: Row, viewer: int | None) -> str:
    verb, mover = move.split()[0], before.seat
    is_hidden = verb in ("hide", "stab", "support") and viewer not in (None, mover)
    said = say_move(move.rpartition(" ")[0] + " ??" if is_hidden else move)
    if verb == "king":
        *_, king = score_sheet.kings(after)
        said = message(
            "{move} (draws {card}: {outcome})", move=said, card=king.drawn, outcome=king.outcome
        )
    first = after.first
    duels = [
        score_sheet.duel(after, line)
        for line in members(after.settled[first] & ~before.settled[first])
    ]
    return join(NEW_LINE, [said, *duels])
