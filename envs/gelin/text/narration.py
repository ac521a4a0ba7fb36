"""The table as English text, and its moves as messages."""

from ...kernels.bits import count, has, members
from ...kernels.row import Row
from ...messages import NEW_LINE, join, message
from ..rules.lines import LINE_NAMES, NO_CARD
from ..rules.showdown import line_at_stake
from ..rules.state import BETTING, BOOSTING, LIVES, PHASES, SEATS
from . import score_sheet
from .names import CARD_NAMES, lines_used
from .words import say_move

WIDTH = 38
"""Of one triangle."""


def render(s: Row, viewer: int | None) -> str:
    """The viewer sits at the bottom, so the other side is drawn turned half round."""
    near = viewer or 0
    title = ["Green Poker", "over" if s.over else f"seat {s.seat} to {PHASES[s.phase]}"]
    if s.phase == BOOSTING:
        title[-1] += f" by {s.to_boost}"
    elif s.phase == BETTING and not s.over:
        title[-1] += f" on its {LINE_NAMES[line_at_stake(s, s.seat)]}"
    lines = [
        " · ".join(title),
        _seat(s, 1 - near, viewer),
        *_side_by_side(*(_triangle(s, 1 - near, colour, viewer, True) for colour in (1, 0))),
        "  " + "·" * (2 * WIDTH - 4),
        *_side_by_side(*(_triangle(s, near, colour, viewer, False) for colour in (0, 1))),
        _seat(s, near, viewer),
        "  [hidden+support^boost !assassin]   * promoted",
    ]
    lines += [f"  {score_sheet.duel(s, line)}" for line in members(s.settled[s.first])]
    if s.over:
        lines.append("  returns " + " ".join(f"{value:+}" for value in s.returns))
    return "\n".join(lines)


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


def _card(s: Row, owner: int, card: int, face_up: bool = True) -> str:
    return score_sheet.card_in_words(card, s.promoted[owner]) if face_up else "??"


def _seat(s: Row, seat: int, viewer: int | None) -> str:
    def cards(bits: int) -> str:
        return " ".join(_card(s, seat, card) for card in members(bits)) or "-"

    hand = s.hands[seat]
    notes = [f"hand {cards(hand)}" if viewer in (None, seat) else f"{count(hand)} in hand"]
    if viewer not in (None, seat) and (promoted := s.promoted[seat] & ~s.shown[seat]):
        notes.append(f"promoted {cards(promoted)}")
    if s.discarded[seat]:
        notes.append(f"discarded {cards(s.discarded[seat])}")
    notes.append(f"net {s.net[seat]:+}")
    if s.episode.max_deals:
        notes.append(f"lives {LIVES + s.episode.lives_won[seat]}")
    marker = ">" if seat == s.seat and not s.over else " "
    return f"{marker} seat {seat}{' (first)' if seat == s.first else ''}: {', '.join(notes)}"


def _pile(s: Row, seat: int, line: int, viewer: int | None) -> str:
    settled = has(s.settled[seat], line)
    own, theirs = (settled or viewer in (None, owner) for owner in (seat, 1 - seat))
    hidden, support, assassin = s.hidden[seat, line], s.support[seat, line], s.assassin[seat, line]
    parts = ["[", "  " if hidden == NO_CARD else _card(s, seat, hidden, own)]
    parts += [] if support == NO_CARD else ["+", _card(s, seat, support, own)]
    parts += [f"^{s.boost[seat, line]}"] if s.boost[seat, line] else []
    parts += [] if assassin == NO_CARD else [" !", _card(s, 1 - seat, assassin, theirs)]
    raised = [" ", message("raise")] if has(s.raised[seat], line) and not settled else []
    return join("", [*parts, "]", *raised])


def _triangle(s: Row, seat: int, colour: int, viewer: int | None, turned: bool) -> list[str]:
    apex, *ends = (CARD_NAMES[card] for card in s.open[seat, 3 * colour : 3 * colour + 3])
    front, *wings = (_pile(s, seat, line, viewer) for line in range(3 * colour, 3 * colour + 3))
    if turned:
        ends, wings = ends[::-1], wings[::-1]
    rows = [ends[0] + front.center(WIDTH - 12, "─") + ends[1]]
    if len(lines_used(s)) > SEATS:
        sides = "╱╲" if turned else "╲╱"
        gap = (WIDTH - 4) // 2
        rows += [f"{sides[0]}{'':20}{sides[1]}", f"{wings[0]:^{gap}}  {wings[1]:^{gap}}"]
        rows += [f"{sides[0]}{'':6}{sides[1]}", apex]
    return [row.center(WIDTH) for row in (rows[::-1] if turned else rows)]


def _side_by_side(left: list[str], right: list[str]) -> list[str]:
    return [(a + b).rstrip() for a, b in zip(left, right, strict=True)]
