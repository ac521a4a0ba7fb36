"""The table as text."""

from ..kernels.bits import count, has
from ..kernels.row import Row
from .encoding import possible_partners
from .notation import CARD_NAMES, write_cards
from .patterns import KIND, KIND_NAMES, NO_PATTERN
from .state import MODES, NO_CARD, PHASES, SEATS, TWO_V_TWO, UNDECIDED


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
        notes = ", ".join(notes_on(s, seat, viewer))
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
        news.append("the called card")
    if after.seats_out > before.seats_out:
        news.append("out")
    for seat, gain in enumerate(after.captured - before.captured):
        if gain:
            news.append(f"seat {seat} captures {gain}")
    return f"{move} ({'; '.join(news)})" if news else move


def notes_on(s: Row, seat: int, viewer: int | None) -> list[str]:
    is_partner = s.mode == TWO_V_TWO and seat == s.partner
    notes = {
        "dealer": seat == s.dealer,
        "partner": is_partner and (viewer is None or count(possible_partners(s, viewer)) == 1),
        "soloist": seat == s.soloist,
        "watching": not has(s.in_play, seat),
        "passed": has(s.declined if s.mode == UNDECIDED else s.passed, seat),
        f"out #{s.place[seat]}": s.place[seat],
        f"captured {s.captured[seat]}": s.captured[seat],
        f"bonus {s.bonus[seat]:+}": s.bonus[seat],
    }
    return [note for note, applies in notes.items() if applies]
