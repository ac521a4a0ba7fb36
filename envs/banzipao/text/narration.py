"""A move and what came of it, in words."""

from ...kernels.bits import has
from ...kernels.row import Row
from ...messages import SEMICOLON, join, message
from ..rules.scoring import QUAD_BONUS
from ..rules.state import NO_CARD
from .typed_moves import say_move


def narrate(before: Row, move: str, after: Row, viewer: int | None) -> str:
    news = []
    if before.called != NO_CARD and has(
        before.hands[before.seat] & ~after.hands[before.seat], before.called
    ):
        news.append(message("the called card"))
    if after.seats_out > before.seats_out:
        news.append(message("out"))
    for seat, gain in enumerate(after.captured - before.captured):
        if gain:
            news.append(message("seat {seat} captures {count}", seat=seat, count=gain))
    for seat, gain in enumerate(after.bonus - before.bonus):
        if gain > 0:
            kind = "豆" if gain == QUAD_BONUS else "滚筒"
            news.append(
                message(
                    "a {kind} earns seat {seat} a bonus of {amount}",
                    kind=kind,
                    seat=seat,
                    amount=gain,
                )
            )
    said = say_move(move)
    return message("{move} ({news})", move=said, news=join(SEMICOLON, news)) if news else said
