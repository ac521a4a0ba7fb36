"""A record in a terminal: stepped through, or printed whole."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from ....envs.messages import join, message, translate
from ....envs.text.scene_text import indented, write_scene
from ..review.review import Moment, Review
from ..review.sentences import write_lesson
from .lines import read_line, say, write_move


def step_through(review: Review, viewer: int | None, language: str) -> None:
    """Show a move at a time, as the person types. A deal is marked only once it is reached."""
    unread = (step for deal in range(len(review)) for step in _steps(review.moments(deal, viewer)))
    steps: list[Sequence[Moment]] = []
    at, last = 0, sum(len(moves) + 1 for moves in review.moves) - 1

    def exists(index: int) -> bool:
        steps.extend(itertools.islice(unread, max(index + 1 - len(steps), 0)))
        return index < len(steps)

    say(message("Enter steps on, b steps back, m finds the next mark, q quits"), language)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while exists(at):
            print()
            say(write_scene(steps[at][-1].frame.scene), language)
            number = sum(map(len, steps[: at + 1])) - 1
            say(join("  ", [f"{number} / {last}", _write_step(review, steps[at])]), language)
            if (moment := steps[at][-1]).instead:
                lesson = review.lesson(moment.deal, moment.frame.moves)
                say(indented(write_lesson(lesson, viewer, review.adviser.name)), language)
            if (typed := read_line().lower()) == "m":
                later = itertools.takewhile(exists, itertools.count(at + 1))
                at = next((each for each in later if steps[each][-1].instead), at)
            else:
                at = max(at - 1, 0) if typed == "b" else at + 1


def transcript(review: Review, viewer: int | None, language: str, deal: int = 0) -> str:
    """Each move as `viewer` saw it, with the table as each phase first begins and at the end."""
    moments, lines, phases = review.moments(deal, viewer), [], set()
    for step in _steps(moments):
        moment = step[-1]
        table, frame = moment.table, moment.frame
        if frame.moves:
            lines.append(_write_step(review, step))
        if frame.over or table.phase not in phases or moment is moments[-1]:
            lines += ["", table.render_ended_deal(viewer) or table.render(viewer), ""]
        phases.add(table.phase)
    return "\n".join(translate(line, language) for line in lines).replace("\n\n\n", "\n\n").strip()


def _steps(moments: Sequence[Moment]) -> Iterator[Sequence[Moment]]:
    """A moment at a time; but the passes of a draw, which the log leaves out, come together."""
    passes: list[Moment] = []
    for before, moment in zip([None, *moments], moments, strict=False):
        if before and len(before.frame.log) == len(moment.frame.log) and not moment.instead:
            passes.append(moment)
            continue
        yield from filter(None, [passes, [moment]])
        passes = []
    if passes:
        yield passes


def _write_step(review: Review, step: Sequence[Moment]) -> str:
    if len(step) == 1:
        return write_move(review, step[0])
    return message("{count} passes while the cards are drawn", count=len(step))
