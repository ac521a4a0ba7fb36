"""The table as English text, and its moves as messages."""

from ...kernels.bits import count, has
from ...kernels.row import Row
from ...messages import SEMICOLON, join, message
from ..rules.deductions import possible_partners
from ..rules.patterns import KIND, KIND_NAMES, NO_PATTERN
from ..rules.scoring import QUAD_BONUS, with_dealer
from ..rules.state import MODES, NO_CARD, ONE_V_ONE, PHASES, SEATS, TWO_V_TWO, UNDECIDED
from .notation import CARD_NAMES, write_cards
from .score_sheet import team_of
from .words import say_move

_PARTNER = message("dealer's partner")


def render(s: Row, viewer: int | None) -> str:
    title = ["Banzipao"]
    if s.mode != UNDECIDED:
        title.append(MODES[s.mode])
    if s.called != NO_CARD:
        title.append(f"called {CARD_NAMES[s.called]}")
    title.append("over" if s.over else f"seat {s.seat} to decide: {PHASES[s.phase]}")
    lines = [" · ".join(title)]
    for seat in range(SEATS):
        hand = s.hands[seat]
        cards = write_cards(hand) if viewer in (None, seat) else f"{count(hand)} hidden"
        marker = ">" if seat == s.seat and not s.over else " "
        notes = ", ".join(
            [*_roles(s, seat, viewer), *["passed"] * has_passed(s, seat), *_gains(s, seat)]
        )
        lines.append(f"{marker} seat {seat}  {cards if hand else '-':<38}  {notes}".rstrip())
    if s.over:
        lines.append("  returns " + " ".join(f"{value:+}" for value in s.returns))
    elif s.standing != NO_PATTERN:
        lines.append(
            f"  to beat: {write_cards(s.standing_cards)} ({KIND_NAMES[KIND[s.standing]]}) "
            f"by seat {s.owner}; {s.trick_size} in the trick"
        )
    return "\n".join(lines)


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


def has_passed(s: Row, seat: int) -> bool:
    return bool(has(s.declined if s.mode == UNDECIDED else s.passed, seat))


def tags(s: Row, seat: int, viewer: int | None) -> list[str]:
    roles = _roles(s, seat, viewer)
    if _knows_teams(s, viewer):
        (mate,) = {*team_of(s, seat)} - {seat}
        if mate == viewer:
            roles = [*(role for role in roles if role != _PARTNER), message("your partner")]
        elif not with_dealer(s, seat):
            roles.append(message("seat {seat}'s partner", seat=mate))
    return [*roles, *_gains(s, seat)]


def _knows_teams(s: Row, viewer: int | None) -> bool:
    return s.mode == TWO_V_TWO and (viewer is None or count(possible_partners(s, viewer)) == 1)


def _roles(s: Row, seat: int, viewer: int | None) -> list[str]:
    roles = {
        message("dealer"): seat == s.dealer,
        _PARTNER: seat == s.partner and _knows_teams(s, viewer),
        message("soloist"): seat == s.soloist,
        message("countered"): s.mode == ONE_V_ONE and seat == (s.soloist + 1) % SEATS,
        message("watching"): not has(s.in_play, seat),
    }
    return [role for role, applies in roles.items() if applies]


def _gains(s: Row, seat: int) -> list[str]:
    gains = {
        message("out #{place}", place=s.place[seat]): s.place[seat],
        message("captured {count}", count=s.captured[seat]): s.captured[seat],
        message("bonus {amount:+}", amount=s.bonus[seat]): s.bonus[seat],
    }
    return [gain for gain, amount in gains.items() if amount]
