"""What the page is sent: frames as JSON, in the reader's language."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...envs import GAMES
from ...envs.messages import cards_in, translate
from ...envs.pictures.parts import face
from ...envs.scene import Card, Offer, Place
from .advice import Advice
from .lobby import Lobby
from .prose import Prose, prose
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


def of_sitting(sitting: Sitting, language: str) -> Json:
    return of_frame(sitting.frame, language) | {
        "log": _lines(sitting.frame.log, language),
        "turn": sitting.turn,
        "my_turn": sitting.is_my_turn,
        "names": sitting.names,
        "standing": translate(sitting.standing, language) if sitting.frame.over else "",
        "has_record": sitting.has_record,
    }


def of_review(review: Review, deal: int, viewer: int | None, language: str) -> Json:
    moments = review.moments(deal, viewer)
    frames = [
        of_frame(frame, language)
        | {
            "move": prose(frame.log[-1], language, first_line=True) if frame.log else None,
            "instead": of_advice(instead, language),
        }
        for _, frame, instead in moments
    ]
    return {"frames": frames, "log": _lines(moments[-1].frame.log, language)}


def of_advice(advice: Sequence[Advice], language: str) -> list[Json]:
    return [
        {"move": move, "label": prose(said, language), "cards": cards_in(said), "chance": chance}
        for move, chance, said in advice
    ]


def of_frame(frame: Frame, language: str) -> Json:
    scene, near = frame.scene, frame.viewer or 0
    board = scene.board and scene.board.draw(near).in_language(language)
    return {
        "near": near,
        "title": translate(scene.title, language),
        "facts": _lines([*scene.facts, *scene.legend], language),
        "places": [_place(place, language) for place in scene.places],
        "to_move": scene.to_move,
        "drawing": bool(scene.draw_pass),
        "prompt": prose(scene.prompt, language),
        "offers": [_offer(offer, language) for offer in scene.offers],
        "piles": [
            {"label": translate(pile.label, language), "cards": _cards(pile.cards)}
            for pile in scene.piles
        ],
        "last_trick": [_place(place, language) for place in scene.last_trick],
        "board": board and board.svg(with_fonts=False),
        "scoring": _lines(scene.scoring, language),
        "returns": list(scene.returns),
    }


def _lines(texts: Iterable[str], language: str) -> list[Prose]:
    return [prose(text, language) for text in texts]


def _place(place: Place, language: str) -> Json:
    return {
        "seat": place.seat,
        "hand": _cards(place.hand),
        "tags": _lines(place.tags, language),
        "played": _cards(place.played),
        "said": translate(place.said, language),
        "on_top": place.on_top,
    }


def _offer(offer: Offer, language: str) -> Json:
    sides = [
        {
            "key": target.key,
            "line": target.name,
            "label": " ".join(translate(each, language) for each in (offer.label, target.name)),
        }
        for target in offer.targets
    ]
    return {
        "label": prose(offer.label, language),
        "card": offer.card and _card(offer.card),
        "move": offer.move,
        "sides": sides,
        "takes_cards": offer.takes_cards,
        "one_card": offer.count == 1,
    }


def _cards(cards: Sequence[Card]) -> list[Json | None]:
    return [*map(_card, cards)]


def _card(card: Card) -> Json | None:
    if card.name is None:
        return None
    looks = dict(zip(("index", "sign", "red"), face(card), strict=True))
    return looks | {"name": card.name, "marked": card.marked, "playable": card.playable}
