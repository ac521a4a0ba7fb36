"""A scene as text, for a terminal or a reader. In any language, its moves can be typed back."""

from collections.abc import Iterator, Sequence

from .messages import COMMA, join, layout, message
from .scene import Card, Offer, Place, Scene, Triangle

CORNERS_OF_SIDE = ((-2, -1), (0, 1), (0, 2))


def seat_word(seat: int) -> str:
    return message("seat {seat}", seat=seat)


def labelled(label: str, text: str) -> str:
    return message("{label}: {text}", label=label, text=text)


def indented(text: str) -> str:
    return layout("  {text}", text=text)


def write_scene(scene: Scene) -> str:
    lines: list[str] = [join(" · ", [scene.title, *scene.facts])]
    for place in scene.places:
        lines += _place(scene, place)
        for triangle in scene.triangles:
            lines += _sides(triangle) if triangle.seat == place.seat else ()
    notes = [labelled(pile.label, _cards(pile.cards)) for pile in scene.piles]
    if scene.last_trick:
        plays = (
            join(" ", [seat_word(each.seat), _cards(each.played)]) for each in scene.last_trick
        )
        notes.append(labelled(message("last trick"), join(COMMA, plays)))
    return join("\n", [*lines, *map(indented, [*notes, *scene.scoring])])


def write_choices(scene: Scene) -> str:
    """What the viewer has to decide, the forms of its moves, and the cards that can be used."""
    assert scene.to_move is not None
    usable = [card for card in scene.places[scene.to_move].hand if card.playable]
    forms = [_form(offer, usable) for offer in scene.offers if usable or not offer.takes_cards]
    written = labelled(message("moves are written"), join(" | ", forms))
    return join("\n", [scene.prompt, indented(written)])


def _form(offer: Offer, usable: Sequence[Card]) -> str:
    gaps = [join(" ", offer.lines)] if offer.lines else []
    gaps += [_cards(usable)] if offer.takes_cards else []
    return join(" ", [offer.label, *(layout("<{choices}>", choices=gap) for gap in gaps)])


def _place(scene: Scene, place: Place) -> Iterator[str]:
    result = [f"{scene.returns[place.seat]:+}"] if scene.returns else []
    notes = join(" · ", [seat_word(place.seat), *place.tags, *result])
    hand = labelled(notes, place.hidden_count or _cards(place.hand) or "-")
    yield join(" ", [">" if place.seat == scene.to_move else " ", hand])
    if place.played or place.said:
        parts = ["      →", _cards(place.played), place.said, "★" * place.on_top]
        yield join(" ", filter(None, parts))


def _sides(triangle: Triangle) -> Iterator[str]:
    for side, ends in zip(triangle.sides, CORNERS_OF_SIDE, strict=False):
        line = layout(
            "    {mark} {name:<11}  {corners} [{cards}{assassin}]",
            mark="→" if side.lit else " ",
            name=side.name,
            corners=_cards([triangle.corners[end] for end in ends]),
            cards=_cards(side.cards),
            assassin=f" !{_cards([side.assassin])}" if side.assassin else "",
        )
        yield join("  ", filter(None, [line, side.note]))


def _cards(cards: Sequence[Card]) -> str:
    return " ".join((card.name or "??") + "*" * card.marked for card in cards)
