"""Playing, and stepping through a record, in a terminal."""

import contextlib
from collections.abc import Iterator

from ...envs import InputError
from ..terminal import save_new_record
from .language import Say, in_english
from .review import Moment, Review
from .sitting import Sitting
from .writing import write_advice, write_choices, write_scene

QUIT = ("q", "quit", "exit", "退出")


def play(sitting: Sitting, say: Say) -> None:
    print(say("type a move, or hint, save or quit"))
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            if sitting.is_my_turn or sitting.frame.over:
                _ask(sitting, say)
            else:
                sitting.go_on()
            if sitting.frame.log:
                print(say(sitting.frame.log[-1]))


def _ask(sitting: Sitting, say: Say) -> None:
    """Until the game has moved on."""
    scene, turn = sitting.frame.scene, sitting.turn
    print(f"\n{write_scene(scene, say)}")
    if sitting.frame.over:
        print(say(sitting.standing))
        print(say("press Enter for the next deal, or type save or quit"))
    else:
        print(write_choices(scene, say))
    while sitting.turn == turn:
        try:
            _obey(sitting, _typed(), say)
        except InputError as error:
            print(say(str(error)))


def _obey(sitting: Sitting, typed: str, say: Say) -> None:
    if typed.lower() in ("hint", "提示"):
        print(f"{sitting.adviser.name}: {write_advice(sitting.hint())}")
    elif typed.lower() in ("save", "保存"):
        record = sitting.record()
        print(say("saved as"), save_new_record(record, record["game"]))
    elif sitting.frame.over and not typed:
        sitting.go_on()
    else:
        sitting.play(typed.replace("*", ""))  # as a marked card was printed


def _typed() -> str:
    if (typed := input("> ").strip()).lower() in QUIT:
        raise EOFError
    return typed


def step_through(review: Review, viewer: int | None, say: Say) -> None:
    moments, at = list(_moments(review, viewer)), 0
    print(say("Enter steps on, b steps back, m finds the next mark, q quits"))
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while at < len(moments):
            print(f"\n{write_scene(moments[at].frame.scene, say)}")
            print(
                f"{at} / {len(moments) - 1}  {_move(review, moments[at], say) or say('the deal')}"
            )
            marks = (later for later in range(at + 1, len(moments)) if moments[later].instead)
            at = {"b": max(at - 1, 0), "m": next(marks, at)}.get(_typed().lower(), at + 1)


def transcript(review: Review, viewer: int | None, say: Say) -> str:
    """Each move as `viewer` saw it, with the table as each phase first begins and at the end."""
    moments, lines, phases = list(_moments(review, viewer)), [], set()
    for moment in moments:
        table, frame, _ = moment
        if frame.log:
            lines.append(_move(review, moment, say))
        else:
            phases.clear()
        if frame.over or table.phase not in phases or moment is moments[-1]:
            english = table.render_ended_deal(viewer) or table.render(viewer)
            lines += ["", english if say is in_english else write_scene(frame.scene, say), ""]
        phases.add(table.phase)
    return "\n".join(lines).replace("\n\n\n", "\n\n").strip()


def _moments(review: Review, viewer: int | None) -> Iterator[Moment]:
    for deal in range(len(review.deals)):
        yield from review.moments(deal, viewer)


def _move(review: Review, moment: Moment, say: Say) -> str:
    made = say(moment.frame.log[-1]) if moment.frame.log else ""
    mark = f"\n  ≠ {review.agent.name} {say('would have played')} {write_advice(moment.instead)}"
    return made + mark * bool(moment.instead)
