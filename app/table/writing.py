"""Frames and advice as text for a terminal. Cards and moves are in the notation that is typed."""

from collections.abc import Iterator, Sequence

from ...envs.scene import Card, Place, Scene, Triangle
from .advice import Advice
from .language import Say

CORNERS_OF_SIDE = ((-2, -1), (0, 1), (0, 2))


def write_scene(scene: Scene, say: Say) -> str:
    lines = [" · ".join(map(say, [scene.title, *scene.facts]))]
    for place in scene.places:
        lines += _place(scene, place, say)
        for triangle in scene.triangles:
            lines += _sides(triangle, say) if triangle.seat == place.seat else ()
    lines += [f"  {say(pile.label)}: {_cards(pile.cards)}" for pile in scene.piles]
    if scene.last_trick:
        plays = (f"{say(f'seat {each.seat}')} {_cards(each.played)}" for each in scene.last_trick)
        lines.append(f"  {say('last trick')}: {', '.join(plays)}")
    return "\n".join([*lines, *(f"  {say(line)}" for line in scene.scoring)])


def write_choices(scene: Scene, say: Say) -> str:
    """What the viewer has to decide, the forms of its moves, and the cards that can be used."""
    assert scene.to_move is not None
    usable = [card for card in scene.places[scene.to_move].hand if card.playable]
    forms = [
        offer.move.format(cards=f"<{_cards(usable)}>", line=f"<{' '.join(offer.lines)}>")
        for offer in scene.offers
        if usable or "{cards}" not in offer.move
    ]
    return f"{say(scene.prompt)}\n  {say('moves are written')}: {' | '.join(forms)}"


def write_advice(advice: Sequence[Advice]) -> str:
    return ", ".join(f"{move} ({chance:.0%})" for move, chance in advice)


def _place(scene: Scene, place: Place, say: Say) -> Iterator[str]:
    result = [f"{scene.returns[place.seat]:+}"] if scene.returns else []
    notes = " · ".join([*map(say, [f"seat {place.seat}", *place.tags]), *result])
    hidden = place.hand and place.hand[0].name is None
    hand = say(f"{len(place.hand)} in hand") if hidden else _cards(place.hand)
    yield f"{'>' if place.seat == scene.to_move else ' '} {notes}: {hand or '-'}"
    if place.played or place.said:
        yield f"      → {_cards(place.played)} {say(place.said)}".rstrip() + " ★" * place.on_top


def _sides(triangle: Triangle, say: Say) -> Iterator[str]:
    for side, ends in zip(triangle.sides, CORNERS_OF_SIDE, strict=False):
        corners = _cards([triangle.corners[end] for end in ends])
        assassin = f" !{_cards([side.assassin])}" if side.assassin else ""
        line = f"{side.name:<11}  {corners} [{_cards(side.cards)}{assassin}]  {say(side.note)}"
        yield f"    {'→' if side.lit else ' '} {line}".rstrip()


def _cards(cards: Sequence[Card]) -> str:
    return " ".join((card.name or "??") + "*" * card.marked for card in cards)
