"""Playing, and stepping through a record, in a terminal."""

import contextlib
from collections.abc import Iterator

from ...envs import InputError
from ...envs.messages import join, layout, message, translate
from ...envs.scene_text import labelled, write_choices, write_scene
from ..terminal import save_new_record
from .advice import write_advice
from .review import Moment, Review
from .sitting import Sitting

QUIT = ("q", "quit", "exit", "退出")


def play(sitting: Sitting, language: str) -> None:
    _say(message("type a move, or hint, save or quit"), language)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            if sitting.is_my_turn or sitting.frame.over:
                _ask(sitting, language)
            else:
                sitting.go_on()
            if sitting.frame.log and not sitting.frame.uneventful:
                _say(sitting.frame.log[-1], language)


def _say(text: str, language: str) -> None:
    print(translate(text, language))


def _ask(sitting: Sitting, language: str) -> None:
    """Until the game has moved on."""
    scene, turn = sitting.frame.scene, sitting.turn
    print()
    _say(write_scene(scene), language)
    if sitting.frame.over:
        _say(sitting.standing, language)
        _say(message("press Enter for the next deal, or type save or quit"), language)
    else:
        _say(write_choices(scene), language)
    while sitting.turn == turn:
        try:
            _obey(sitting, _typed(), language)
        except InputError as error:
            _say(error.message, language)


def _obey(sitting: Sitting, typed: str, language: str) -> None:
    if typed.lower() in ("hint", "提示"):
        _say(labelled(sitting.adviser.name, write_advice(sitting.hint())), language)
    elif typed.lower() in ("save", "保存"):
        record = sitting.record()
        path = str(save_new_record(record, record["game"]))
        _say(message("saved as {path}", path=path), language)
    elif sitting.frame.over and not typed:
        sitting.go_on()
    else:
        sitting.play(typed)


def _typed() -> str:
    if (typed := input("> ").strip()).lower() in QUIT:
        raise EOFError
    return typed


def step_through(review: Review, viewer: int | None, language: str) -> None:
    moments, at = list(_moments(review, viewer)), 0
    _say(message("Enter steps on, b steps back, m finds the next mark, q quits"), language)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while at < len(moments):
            print()
            _say(write_scene(moments[at].frame.scene), language)
            _say(join("  ", [f"{at} / {len(moments) - 1}", _move(review, moments[at])]), language)
            marks = (later for later in range(at + 1, len(moments)) if moments[later].instead)
            at = {"b": max(at - 1, 0), "m": next(marks, at)}.get(_typed().lower(), at + 1)


def transcript(review: Review, viewer: int | None, language: str) -> str:
    """Each move as `viewer` saw it, with the table as each phase first begins and at the end."""
    moments, lines, phases = list(_moments(review, viewer)), [], set()
    for moment in moments:
        table, frame, _ = moment
        if frame.log:
            lines.append(_move(review, moment))
        else:
            phases.clear()
        if frame.over or table.phase not in phases or moment is moments[-1]:
            english = table.render_ended_deal(viewer) or table.render(viewer)
            lines += ["", english if language == "en" else write_scene(frame.scene), ""]
        phases.add(table.phase)
    return "\n".join(translate(line, language) for line in lines).replace("\n\n\n", "\n\n").strip()


def _moments(review: Review, viewer: int | None) -> Iterator[Moment]:
    for deal in range(len(review.deals)):
        yield from review.moments(deal, viewer)


def _move(review: Review, moment: Moment) -> str:
    made = moment.frame.log[-1] if moment.frame.log else message("the deal")
    if not moment.instead:
        return made
    mark = message("{agent} would have played", agent=review.agent.name)
    return layout(
        "{made}\n  ≠ {mark} {moves}", made=made, mark=mark, moves=write_advice(moment.instead)
    )
