"""What the page is sent: frames as JSON, in the reader's language."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...envs import GAMES
from ...envs.pictures.parts import face
from ...envs.pictures.shapes import Text
from ...envs.pictures.triangles import board
from ...envs.scene import Card, Offer, Place, Scene
from .advice import Advice
from .language import Say
from .lobby import Lobby
from .review import Review
from .sitting import Sitting
from .watching import Frame

Json = dict[str, Any]


def of_lobby(lobby: Lobby) -> Json:
    games = {
        name: {"rules": list(menu.rules), "agents": menu.agents}
        | {"seats": GAMES[name].seats, "matches": bool(GAMES[name].max_deals)}
        for name, menu in lobby.menus.items()
    }
    return {"games": games, "default": lobby.default, "decided": lobby.decided}


def of_sitting(sitting: Sitting, say: Say) -> Json:
    return of_frame(sitting.frame, say) | {
        "log": [*map(say, sitting.frame.log)],
        "turn": sitting.turn,
        "names": sitting.names,
        "standing": say(sitting.standing) if sitting.frame.over else "",
        "has_record": sitting.has_record,
    }


def of_review(review: Review, deal: int, viewer: int | None, say: Say) -> Json:
    moments = review.moments(deal, viewer)
    frames = [
        of_frame(frame, say) | {"instead": of_advice(instead, say)} for _, frame, instead in moments
    ]
    return {"frames": frames, "log": [*map(say, moments[-1].frame.log)]}


def of_advice(advice: Sequence[Advice], say: Say) -> list[Json]:
    return [{"move": move, "label": say(move), "chance": chance} for move, chance in advice]


def of_frame(frame: Frame, say: Say) -> Json:
    scene, near = frame.scene, frame.viewer or 0
    return {
        "near": near,
        "title": say(scene.title),
        "facts": [*map(say, scene.facts)],
        "places": [_place(place, say) for place in scene.places],
        "to_move": scene.to_move,
        "prompt": say(scene.prompt),
        "offers": [_offer(offer, say) for offer in scene.offers],
        "piles": [{"label": say(pile.label), "cards": _cards(pile.cards)} for pile in scene.piles],
        "last_trick": [_place(place, say) for place in scene.last_trick],
        "board": _board(scene, near, say) if scene.triangles else None,
        "scoring": [*map(say, scene.scoring)],
        "returns": list(scene.returns),
    }


def _place(place: Place, say: Say) -> Json:
    return {
        "seat": place.seat,
        "hand": _cards(place.hand),
        "tags": [*map(say, place.tags)],
        "played": _cards(place.played),
        "said": say(place.said),
        "on_top": place.on_top,
    }


def _offer(offer: Offer, say: Say) -> Json:
    sides = [f"{offer.owner}:{line}" for line in offer.lines]
    card = offer.card and _card(offer.card)
    looks = {"label": say(offer.label), "card": card}
    return looks | {"move": offer.move, "sides": sides, "one_card": offer.one_card}


def _cards(cards: Sequence[Card]) -> list[Json | None]:
    return [*map(_card, cards)]


def _card(card: Card) -> Json | None:
    if card.name is None:
        return None
    looks = dict(zip(("index", "sign", "red"), face(card), strict=True))
    return looks | {"name": card.name, "marked": card.marked, "playable": card.playable}


def _board(scene: Scene, near: int, say: Say) -> str:
    picture = board(scene, near)
    shapes = [
        shape._replace(text=say(shape.text)) if isinstance(shape, Text) else shape
        for shape in picture.shapes
    ]
    return replace(picture, shapes=shapes).svg(with_fonts=False)
