"""An agent's opinion in a player's words. Hints, reviews and `paizhuo advise` all say these."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ....agents import MoveValue
from ....envs import Game, View
from ....envs.messages import COMMA, SEMICOLON, CardNames, join, layout, message
from ....envs.text.scene_text import indented, labelled, seat_word
from ....envs.text.stakes import KeyCards, Stakes
from ..opponents import agent_word
from .hints import MOST_MOVES, SLIGHT, Hint, Lesson, is_clearly_worse

SIGNS = {"mistake": "?", "praised": "!"}
LIKELIEST = 3
"""How many cards are named for a place."""


def stakes_of(view: View) -> Stakes:
    return view.scene().stakes if view.game.scene else Stakes()


def amount(size: float, stakes: Stakes) -> str:
    """A difference in the return, rounded as a player would: "half a level", "3 points"."""
    if 0.4 <= size < 0.65:
        return message("half a {unit}", unit=stakes.unit)
    if 0.85 <= size < 1.25:
        return message("a {unit}", unit=stakes.unit)
    figure = f"{round(size, 1 if size < 3 else 0):g}"
    return message("{figure} {units}", figure=figure, units=stakes.units)


def _done(view: View, move: str, you: int | None) -> str:
    """`you` is the reader's own seat, if they had one."""
    who = message("You") if view.seat == you else message("Seat {seat}", seat=view.seat)
    if isinstance(said := view.game.say_move(move), CardNames):
        return message("{who} played {cards}.", who=who, cards=said)
    if said == "pass":
        return message("{who} passed.", who=who)
    return message("{who} chose to {move}.", who=who, move=said)


def _doing(game: Game, move: str) -> str:
    """A move as the subject of a sentence."""
    if isinstance(said := game.say_move(move), CardNames):
        return message("Playing {cards}", cards=said)
    return message("Passing") if said == "pass" else message("Choosing to {move}", move=said)


def write_objection(view: View, move: str, you: int | None, agent: str, own: str) -> str:
    """What can be said of a move before it has been weighed."""
    done, doing = _done(view, move, you), _doing(view.game, own)
    return message(
        "{done} {doing} is what {agent} prefers.", done=done, doing=doing, agent=agent_word(agent)
    )


def write_lesson(lesson: Lesson, you: int | None, agent: str) -> str:
    """Such as "You played 2D. Passing is better by about half a point a deal." """
    view, gap = lesson.hint.view, lesson.rival.value - lesson.played.value
    done = _done(view, lesson.played.move, you)
    doing, size = _doing(view.game, lesson.rival.move), amount(abs(gap), stakes_of(view))
    if lesson.verdict == "agreed":
        return message("{done} So would {agent}.", done=done, agent=agent_word(agent))
    if lesson.verdict == "mistake":
        return message(
            "{done} {doing} is better by about {size} a deal.", done=done, doing=doing, size=size
        )
    if lesson.verdict == "praised":
        return message(
            "{done} Well played! {doing}, as {agent} would, is worse by about {size} a deal.",
            done=done,
            doing=doing,
            agent=agent_word(agent),
            size=size,
        )
    if abs(gap) < SLIGHT:
        return message("{done} {doing} is about as good.", done=done, doing=doing)
    return message("{done} {doing} is not clearly better or worse.", done=done, doing=doing)


def curve_title(stakes: Stakes) -> str:
    return message("expected result, in {units}", units=stakes.units)


def advises(agent: str) -> str:
    return message("{agent} advises", agent=agent_word(agent))


def worths(hint: Hint) -> Iterator[str]:
    """A few words for each of a hint's moves: what the first brings, and how the others compare."""
    (first, *rivals), stakes = hint.values[:MOST_MOVES], stakes_of(hint.view)
    yield message("expect {value:+z.1f} {units}", value=first.value, units=stakes.units)
    for each in rivals:
        gap = first.value - each.value
        if is_clearly_worse(each, than=first):
            yield message("{size} worse", size=amount(gap, stakes))
        elif gap >= SLIGHT:
            yield message("maybe {size} worse", size=amount(gap, stakes))
        else:
            yield message("about as good") if gap > -SLIGHT else message("too close to call")


def write_hint(hint: Hint, agent: str) -> str:
    """The advised move and its nearest rivals, each with its worth, as text."""
    moves = (hint.view.game.say_move(each.move) for each in hint.values)
    return write_sections({advises(agent): [*map(labelled, moves, worths(hint))]})


def goal_chance(view: View, value: MoveValue) -> float | None:
    """The chance that the game's goal is reached after this move, if it has one."""
    if not (stakes := stakes_of(view)).goal:
        return None
    return value.win if view.seat in stakes.goal_seats else 1 - value.win


def details(hint: Hint, values: Sequence[MoveValue]) -> dict[str, list[str]]:
    """Lines by their headings: these moves' figures, and where the cards lie."""
    heading = message(
        "What each move is worth, in {units} a deal, with 95% intervals",
        units=stakes_of(hint.view).units,
    )
    return {
        heading: [_figures(hint, each) for each in values],
        message("Where the unseen cards probably lie"): [*whereabouts(hint.view, hint.beliefs)],
    }


def write_sections(sections: Mapping[str, Sequence[str]]) -> str:
    filled = ((heading, lines) for heading, lines in sections.items() if lines)
    return join("\n\n", (join("\n", [head, *map(indented, lines)]) for head, lines in filled))


def _figures(hint: Hint, value: MoveValue) -> str:
    view, goal = hint.view, goal_chance(hint.view, value)
    parts = [
        message(
            "{value:+z.2f} ({low:+z.2f} to {high:+z.2f})",
            value=value.value,
            low=value.low,
            high=value.high,
        ),
        value.loss > 0
        and message(
            "{loss:.2f} behind ({low:z.2f} to {high:z.2f})",
            loss=value.loss,
            low=value.loss_low,
            high=value.loss_high,
        ),
        message("{chance:.0%} to win", chance=value.win)
        if goal is None
        else message("{chance:.0%} that {goal}", chance=goal, goal=stakes_of(view).goal),
        value.move in hint.chances
        and message("policy {chance:.0%}", chance=hint.chances[value.move]),
    ]
    return labelled(view.game.say_move(value.move), join(SEMICOLON, filter(None, parts)))


def whereabouts(view: View, beliefs: pd.DataFrame) -> Iterator[str]:
    """A line for each of the game's key cards that is unseen, or else for each place."""
    stakes = stakes_of(view)
    known = {word: word for word in map(seat_word, range(view.game.seats))} | {**stakes.places}
    places = {name: known.get(name, name) for name in map(str, beliefs.columns)}
    for key in stakes.key_cards:
        yield from _where_they_lie(key, beliefs, places)
    for name, place in () if stakes.key_cards else places.items():
        likeliest = pd.Series(beliefs[name]).nlargest(LIKELIEST).items()
        cards = [_share(CardNames([str(card)]), share) for card, share in likeliest if share]
        yield from [labelled(place, join(COMMA, cards))] if cards else ()


def _where_they_lie(
    key: KeyCards, beliefs: pd.DataFrame, places: Mapping[str, str]
) -> Iterator[str]:
    unseen = [name for name in key.cards if name in beliefs.index][: None if key.label else 1]
    if not unseen:
        return
    held = beliefs.loc[unseen].mul([key.cards[name] for name in unseen], axis=0).sum()
    total, label = round(held.sum()), key.label or CardNames(unseen)
    parts = [
        _share(places[name], count)
        if total == 1
        else message("{place} has {count:.1f}", place=places[name], count=count)
        for name, count in held.sort_values(ascending=False, kind="stable").items()
    ]
    if key.label or total > 1:
        label = message("{cards} ({count} out)", cards=label, count=total)
    yield labelled(label, join(COMMA, parts))


def _share(what: str, chance: float) -> str:
    return layout("{what} ({chance:.0%})", what=what, chance=chance)
