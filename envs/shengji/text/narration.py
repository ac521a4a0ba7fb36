"""A move and what came of it, in words."""

from ...kernels.row import Row
from ...messages import message
from ..rules.bidding import is_turned
from ..rules.dealing import cards_drawn, is_drawing
from ..rules.piles import load
from ..rules.state import BIDDING, BURYING, FOLLOWING, LEADING
from .card_names import named_turned, so_many_cards, write_cards
from .typed_moves import say_move


def narrate(before: Row, move: str, after: Row, viewer: int | None) -> str:
    if before.phase == BIDDING:
        return _narrate_bidding(before, say_move(move), after)
    if before.phase == BURYING and viewer not in (None, before.seat):
        return message("bury {cards}", cards=so_many_cards(before.move_size))
    if before.phase == LEADING and after.failed_throws > before.failed_throws:
        led = write_cards(after, load(after.plays[after.tricks, before.seat]))
        failure = say_move(f"{move} -> {led}")
        if not before.rules.throw_fine:
            return failure
        return message(
            "{move} (a fine of {fine}; attackers have {points})",
            move=failure,
            fine=before.rules.throw_fine,
            points=after.attacker_points,
        )
    if before.phase == FOLLOWING and (after.over or after.phase == LEADING):
        winner = after.winner if after.over else after.seat
        return message(
            "{move} (seat {seat} takes the trick; attackers have {points})",
            move=say_move(move),
            seat=winner,
            points=after.attacker_points,
        )
    return say_move(move)


def _narrate_bidding(before: Row, move: str, after: Row) -> str:
    if is_turned(after):
        return message(
            "{move} (nobody has bid; {card} is turned, and seat {seat} is the banker)",
            move=move,
            card=named_turned(after),
            seat=after.banker,
        )
    if after.bid != before.bid and is_drawing(before):
        card = cards_drawn(before, before.seat, before.turns)
        return message("{move} (at card {card})", move=move, card=card)
    return move
