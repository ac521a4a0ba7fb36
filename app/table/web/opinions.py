"""What the page is sent of an agent's opinion: a hint, and a review's decisions and lessons."""

from collections.abc import Mapping, Sequence
from typing import Any

from ....envs import View
from ....envs.messages import cards_in, translate
from ..review import sentences
from ..review.hints import Hint, Lesson
from ..review.review import Decision
from .rich_text import prose

Json = dict[str, Any]


def of_hint(hint: Hint, agent: str, language: str) -> Json:
    moves = [
        _move(hint.view, each.move, language) | {"worth": translate(worth, language)}
        for each, worth in zip(hint.values, sentences.worths(hint), strict=False)
    ]
    heading = translate(sentences.advises(agent), language)
    details = of_sections(sentences.details(hint, hint.values), language)
    return {"heading": heading, "moves": moves, "details": details}


def of_decision(decision: Decision, you: int | None, agent: str, language: str) -> Json:
    """What is known at once. A lesson takes its place."""
    _, view, move, instead = decision
    if not instead:
        return {"verdict": "agreed"}
    text = sentences.write_objection(view, move, you, agent, instead)
    return _compared(view, move, instead, text, language) | {"verdict": "unweighed"}


def of_lesson(lesson: Lesson, you: int | None, agent: str, language: str) -> Json:
    verdict, played, rival, hint = lesson
    text = sentences.write_lesson(lesson, you, agent)
    values = hint.values if verdict == "agreed" else [played, rival]
    return _compared(hint.view, played.move, rival.move, text, language) | {
        "verdict": verdict,
        "sign": sentences.SIGNS.get(verdict, ""),
        "value": played.value,
        "possible": rival.value,
        "details": of_sections(sentences.details(hint, values), language),
    }


def of_sections(sections: Mapping[Any, Sequence[str]], language: str) -> list[Json]:
    return [
        {"heading": prose(heading, language), "lines": [prose(each, language) for each in lines]}
        for heading, lines in sections.items()
        if lines
    ]


def _compared(view: View, played: str, rival: str, text: str, language: str) -> Json:
    return {
        "seat": view.seat,
        "text": prose(text, language),
        "played": _move(view, played, language),
        "rival": _move(view, rival, language),
    }


def _move(view: View, move: str, language: str) -> Json:
    """With what the page marks for it: its cards, and the parts of a board that it names."""
    label = view.game.say_move(move)
    targets = [
        target.key
        for offer in (view.scene().offers if view.game.scene else ())
        for target in offer.targets
        if move.startswith(offer.move.format(target=target.name, cards="").strip())
    ]
    cards = cards_in(label)
    return {"move": move, "label": prose(label, language), "cards": cards, "targets": targets}
