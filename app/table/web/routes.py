"""What the page may ask: of a game in play, of the saved games, and of a record."""

import contextlib
import functools
import json
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from ....envs.errors import checked_language
from ....envs.messages import message
from ..play.lobby import GameChoice, Lobby
from ..play.session import GameSession
from ..review.review import Review
from ..saved.games import NoSuchGame, SavedGame
from . import payloads
from .payloads import Json

MOST_SESSIONS = 256
"""Beyond these, the one left alone for longest is forgotten. Its saved game stays."""
MOST_REVIEWS = 8
MARKING_TIME = 0.5
"""Seconds, after which the page is sent the marks so far and asks for more."""


def _language(language: str = "en") -> str:
    return checked_language(language)


Language = Annotated[str, Depends(_language)]


class MoveRequest(BaseModel):
    turn: int
    """The turn that the page last saw, so that a request sent twice acts once."""
    move: str | None = Field(default=None, max_length=200)
    """Without one, the agent moves, the draw goes on or the next deal begins."""


class OpenSessions:
    """The sessions at this server, each under a secret key that only its own tabs know."""

    def __init__(self) -> None:
        self._by_key: OrderedDict[str, GameSession] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, session: GameSession) -> str:
        for _, earlier in self.items():  # it has most likely been left
            earlier.end_programs()
        with self._lock:
            self._by_key[key := secrets.token_urlsafe()] = session
            if len(self._by_key) > MOST_SESSIONS:
                self._by_key.popitem(last=False)
        return key

    def items(self) -> list[tuple[str, GameSession]]:
        with self._lock:
            return list(self._by_key.items())

    def get(self, key: str) -> GameSession:
        with self._lock:
            if (session := self._by_key.get(key)) is None:
                raise NoSuchGame(message("this game is no longer at the table"))
            self._by_key.move_to_end(key)
            return session

    @contextlib.contextmanager
    def held(self, key: str) -> Iterator[GameSession]:
        with (session := self.get(key)).lock:
            yield session


def for_play(lobby: Lobby) -> APIRouter:
    """The routes of `paizhuo play`."""
    sessions = OpenSessions()
    reviewed = functools.lru_cache(MOST_REVIEWS)(lambda text: Review(json.loads(text)))

    def review_of(name: str) -> Review:
        """The finished deals of a game. An open session has them even if saving has failed."""
        at_tables = dict(each.finished for _, each in sessions.items() if each.finished)
        return reviewed(json.dumps(at_tables.get(name) or SavedGame.named(name).finished_record()))

    routes = _for_reviews(review_of)

    @routes.get("/start")
    def start(language: Language) -> Json:
        return {"lobby": payloads.of_lobby(lobby, language)}

    @routes.get("/saved")
    def saved(language: Language) -> Json:
        return payloads.of_saved_games(lobby, language)

    @routes.post("/saved/{name}")
    def resume(name: str) -> Json:
        keys = {each.live.writer.name: key for key, each in sessions.items()}
        return {"key": keys.get(name) or sessions.add(lobby.resume(SavedGame.named(name)))}

    @routes.post("/sittings")
    def sit(choice: GameChoice) -> Json:
        return {"key": sessions.add(lobby.sit(choice))}

    @routes.get("/sittings/{key}")
    def look(key: str, language: Language) -> Json:
        with sessions.held(key) as session:
            return payloads.of_session(session, language)

    @routes.post("/sittings/{key}")
    def act(key: str, asked: MoveRequest, language: Language) -> Json:
        with sessions.held(key) as session:
            if asked.turn == session.turn:
                session.go_on() if asked.move is None else session.play(asked.move)
            return payloads.of_session(session, language)

    @routes.get("/sittings/{key}/hint")
    def hint(key: str, language: Language) -> Json:
        session = sessions.get(key)
        return payloads.of_advice(session.adviser.name, session.hint(), language)

    @routes.get("/sittings/{key}/record")
    def record(key: str) -> Json:
        with sessions.held(key) as session:
            return session.record()

    return routes


def for_replay(review: Review, first_viewer: int | None) -> APIRouter:
    """The routes of `paizhuo replay`."""
    routes = _for_reviews(lambda _: review)

    @routes.get("/start")
    def start() -> Json:
        return {"replay": {"name": "file", "seat": first_viewer}}

    return routes


def _for_reviews(named: Callable[[str], Review]) -> APIRouter:
    """A deal's frames come at once. Its marks, and then their costs, follow bit by bit."""
    routes = APIRouter()

    @routes.get("/reviews/{name}")
    def frames(name: str, language: Language, deal: int = 0, seat: int | None = None) -> Json:
        return payloads.of_review(named(name), deal, seat, language)

    @routes.get("/reviews/{name}/marks")
    def marks(
        name: str, language: Language, deal: int = 0, seat: int | None = None, first: int = 1
    ) -> Json:
        review, found, until = named(name), {}, time.monotonic() + MARKING_TIME
        for number, advice in review.marks(deal, seat, first):
            if advice:
                found[number] = payloads.of_advice(review.agent.name, advice, language)
            if time.monotonic() > until:
                return {"marks": found, "next": number + 1}
        return {"marks": found, "next": None}

    @routes.get("/reviews/{name}/cost")
    def cost(name: str, language: Language, deal: int, move: int) -> Json:
        return payloads.of_cost(named(name).cost(deal, move), language)

    return routes
