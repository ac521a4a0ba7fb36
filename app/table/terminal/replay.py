"""A record in a terminal: stepped through, or printed whole."""

import contextlib

from ....envs.messages import join, message, translate
from ....envs.text.scene_text import write_scene
from ..review.review import Moment, Review
from .lines import read_line, say, write_move


def step_through(review: Review, viewer: int | None, language: str) -> None:
    """Show a move at a time, as the person types. A deal is marked only once it is reached."""
    unread = (moment for deal in range(len(review)) for moment in review.moments(deal, viewer))
    moments, at, last = [], 0, sum(len(moves) + 1 for moves in review.moves) - 1

    def moment(index: int) -> Moment:
        while len(moments) <= index:
            moments.append(next(unread))
        return moments[index]

    say(message("Enter steps on, b steps back, m finds the next mark, q quits"), language)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while at <= last:
            print()
            say(write_scene(moment(at).frame.scene), language)
            say(join("  ", [f"{at} / {last}", write_move(review, moment(at))]), language)
            if (typed := read_line().lower()) == "m":
                at = next((each for each in range(at + 1, last + 1) if moment(each).instead), at)
            else:
                at = max(at - 1, 0) if typed == "b" else at + 1


def transcript(review: Review, viewer: int | None, language: str, deal: int = 0) -> str:
    """Each move as `viewer` saw it, with the table as each phase first begins and at the end."""
    moments, lines, phases = review.moments(deal, viewer), [], set()
    for moment in moments:
        table, frame, _ = moment
        if frame.moves:
            lines.append(write_move(review, moment))
        if frame.over or table.phase not in phases or moment is moments[-1]:
            lines += ["", table.render_ended_deal(viewer) or table.render(viewer), ""]
        phases.add(table.phase)
    return "\n".join(translate(line, language) for line in lines).replace("\n\n\n", "\n\n").strip()
