"""What the page may ask: of a game in play, or of a record."""

import contextlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ...envs import InputError
from ...envs.errors import checked_language
from ...envs.messages import message
from . import views
from .lobby import Choice, Lobby
from .review import Review
from .sitting import Sitting
from .views import Json

MOST_SITTINGS = 256
"""Beyond these, the one left alone for longest is forgotten."""


class NoSuchGame(InputError):
    """The server has been restarted, or has forgotten the game."""


class Turn(BaseModel):
    turn: int
    """As the page last saw it, so that a request sent twice acts once."""
    move: str | None = Field(default=None, max_length=200)
    """Without one, the agent moves or the next deal begins."""


class Sittings:
    """Each under a key that only its own tab knows."""

    def __init__(self) -> None:
        self._by_key: OrderedDict[str, Sitting] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, sitting: Sitting) -> str:
        with self._lock:
            self._by_key[key := secrets.token_urlsafe()] = sitting
            if len(self._by_key) > MOST_SITTINGS:
                self._by_key.popitem(last=False)
        return key

    @contextlib.contextmanager
    def held(self, key: str) -> Iterator[Sitting]:
        with self._lock:
            if (sitting := self._by_key.get(key)) is None:
                raise NoSuchGame(message("there is no such game on this server"))
            self._by_key.move_to_end(key)
        with sitting.lock:
            yield sitting


def for_play(lobby: Lobby) -> APIRouter:
    routes, sittings = APIRouter(), Sittings()

    @routes.get("/start")
    def start() -> Json:
        return {"lobby": views.of_lobby(lobby)}

    @routes.post("/sittings")
    def sit(choice: Choice) -> Json:
        return {"key": sittings.add(lobby.sit(choice))}

    @routes.get("/sittings/{key}")
    def look(key: str, language: str = "en") -> Json:
        with sittings.held(key) as sitting:
            return views.of_sitting(sitting, checked_language(language))

    @routes.post("/sittings/{key}")
    def act(key: str, asked: Turn, language: str = "en") -> Json:
        checked_language(language)
        with sittings.held(key) as sitting:
            if asked.turn == sitting.turn and asked.move is None:
                sitting.go_on()
            elif asked.turn == sitting.turn and asked.move is not None:
                sitting.play(asked.move)
            return views.of_sitting(sitting, language)

    @routes.get("/sittings/{key}/hint")
    def hint(key: str, language: str = "en") -> Json:
        with sittings.held(key) as sitting:
            moves = views.of_advice(sitting.hint(), checked_language(language))
            return {"agent": sitting.adviser.name, "moves": moves}

    @routes.get("/sittings/{key}/record")
    def record(key: str) -> Json:
        with sittings.held(key) as sitting:
            return sitting.record()

    return routes


def for_replay(review: Review, first_viewer: int | None) -> APIRouter:
    routes = APIRouter()

    @routes.get("/start")
    def start() -> Json:
        sizes = {"deals": len(review.deals), "seats": review.game.seats}
        return {"replay": sizes | {"seat": first_viewer, "agent": review.agent.name}}

    @routes.get("/replay")
    def replay(deal: int = 0, seat: int | None = None, language: str = "en") -> Json:
        return views.of_review(review, deal, seat, checked_language(language))

    return routes
