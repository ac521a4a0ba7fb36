"""A scene as text, for a terminal or a reader. In any language, its moves can be typed back."""

from collections.abc import Iterator, Sequence

from ..messages import COMMA, join, layout, message
from ..scene import Card, Offer, Place, Scene


def seat_word(seat: int) -> str:
    return message("seat {seat}", seat=seat)


def labelled(label: str, text: str) -> str:
    return message("{label}: {text}", label=label, text=text)


def indented(text: str) -> str:
    return layout("  {text}", text=text)


def write_table(scene: Scene) -> str:
    """What `render()` gives: the scene, and then what is to be decided or else the returns."""
    if scene.to_move is None:
        last = message("returns {amounts}", amounts=" ".join(f"{each:+}" for each in scene.returns))
    else:
        last = message("seat {seat} is to move: {prompt}", seat=scene.to_move, prompt=scene.prompt)
    return join("\n", [write_scene(scene), indented(last)])


def write_scene(scene: Scene) -> str:
    """The title and facts, each seat with its cards, and then the piles, notes and scoring."""
    lines: list[str] = [join(" · ", [scene.title, *scene.facts])]
    for place in scene.places:
        lines += _place(scene, place)
        lines += scene.board.write(place.seat) if scene.board else ()
    notes = [labelled(pile.label, write_cards(pile.cards)) for pile in scene.piles]
    if scene.last_trick:
        plays = (
            join(" ", [seat_word(each.seat), write_cards(each.played)]) for each in scene.last_trick
        )
        notes.append(labelled(message("last trick"), join(COMMA, plays)))
    return join("\n", [*lines, *map(indented, [*notes, *scene.notes, *scene.scoring])])


def write_choices(scene: Scene) -> str:
    """What the viewer has to decide, the forms of its moves, and the cards that can be used."""
    assert scene.to_move is not None
    usable = [card for card in scene.places[scene.to_move].hand if card.playable]
    forms = [_form(offer, usable) for offer in scene.offers if usable or not offer.takes_cards]
    written = labelled(message("moves are written"), join(" | ", forms))
    meanings = [each for each in dict.fromkeys(offer.meaning for offer in scene.offers) if each]
    return join("\n", [scene.prompt, *map(indented, [*meanings, written])])


def _form(offer: Offer, usable: Sequence[Card]) -> str:
    gaps = [join(" ", [target.name for target in offer.targets])] if offer.targets else []
    gaps += [write_cards(usable)] if offer.takes_cards else []
    return join(" ", [offer.label, *(layout("<{choices}>", choices=gap) for gap in gaps)])


def _place(scene: Scene, place: Place) -> Iterator[str]:
    result = [f"{scene.returns[place.seat]:+}"] if scene.returns else []
    notes = join(" · ", [seat_word(place.seat), *place.tags, *result])
    hand = labelled(notes, place.hidden_count or write_cards(place.hand) or "-")
    yield join(" ", [">" if place.seat == scene.to_move else " ", hand])
    if place.played or place.said:
        parts = ["      →", write_cards(place.played), place.said, "★" * place.on_top]
        yield join(" ", filter(None, parts))


def write_cards(cards: Sequence[Card]) -> str:
    return " ".join((card.name or "??") + "*" * card.marked for card in cards)
