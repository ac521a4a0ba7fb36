"""What the page may ask: of a game in play, of the saved games, and of a record."""

import contextlib
import functools
import json
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from ....envs.errors import checked_language
from ....envs.messages import message
from ..play.lobby import GameChoice, Lobby
from ..play.session import GameSession
from ..review.review import Review
from ..saved.games import NoSuchGame, Overtaken, SavedGame, finished_part
from . import opinions, payloads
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
    """The turn that the page last saw, so that nothing is done twice, or from a stale tab."""
    move: str | None = Field(default=None, max_length=200)
    """Without one, the agent moves, the draw goes on or the next deal begins."""


class OpenSessions:
    """A session for any saved game, by its name. Those at hand only save reading it again."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby, self._lock = lobby, threading.Lock()
        self._latest_first: list[GameSession] = []

    def add(self, session: GameSession) -> GameSession:
        for earlier in self._latest_first:  # it has most likely been left
            earlier.end_programs()
        return self._put_first(session)

    def at_hand(self, name: str) -> GameSession | None:
        return next((each for each in self._latest_first if each.name == name), None)

    @contextlib.contextmanager
    def held(self, name: str, turn: int | None = None) -> Iterator[GameSession]:
        """The game as its files have it, which must be at the `turn` that the page has seen."""
        session = self.at_hand(name) or self.add(self._lobby.resume(SavedGame.named(name)))
        with self._put_first(session).lock:
            session.catch_up()
            if session.name != name or turn not in (None, session.turn):
                raise Overtaken
            yield session

    def get(self, name: str, turn: int | None = None) -> GameSession:
        with self.held(name, turn) as session:
            return session

    def _put_first(self, session: GameSession) -> GameSession:
        with self._lock:
            others = (each for each in self._latest_first if each is not session)
            self._latest_first = [session, *others][:MOST_SESSIONS]
        return session


def for_play(lobby: Lobby) -> APIRouter:
    """The routes of `paizhuo play`."""
    sessions = OpenSessions(lobby)
    reviewed = functools.lru_cache(MOST_REVIEWS)(lambda text: Review(json.loads(text)))

    @contextlib.contextmanager
    def finished_deals(name: str) -> Iterator[dict[str, Any]]:
        """A game's record. If saving has failed, its session still has that."""
        if (session := sessions.at_hand(name)) and session.live.save_fault:
            with session.lock:
                record = session.live.finished_record()
            yield record
        else:
            with (saved := SavedGame.named(name)).opened() as record:
                yield finished_part(record, len(saved.details.returns))

    def review_of(name: str) -> Review:
        with finished_deals(name) as record:
            return reviewed(json.dumps(record))

    routes = _for_reviews(review_of)

    @routes.get("/start")
    def start(language: Language) -> Json:
        return {"lobby": payloads.of_lobby(lobby, language)}

    @routes.get("/saved")
    def saved(language: Language) -> Json:
        return payloads.of_saved_games(lobby, language)

    @routes.get("/saved/{name}")
    def record(name: str) -> Json:
        with finished_deals(name) as record:
            return record

    @routes.post("/sittings")
    def sit(choice: GameChoice) -> Json:
        session = sessions.add(lobby.sit(choice))
        session.live.keep()
        return {"key": session.name}

    @routes.get("/sittings/{name}")
    def look(name: str, language: Language) -> Json:
        with sessions.held(name) as session:
            return payloads.of_session(session, language)

    @routes.post("/sittings/{name}")
    def act(name: str, asked: MoveRequest, language: Language) -> Json:
        with sessions.held(name, asked.turn) as session:
            session.go_on() if asked.move is None else session.play(asked.move)
            return payloads.of_session(session, language)

    @routes.post("/sittings/{name}/ahead")
    def work_ahead(name: str) -> Json:
        session = sessions.at_hand(name)
        return {"done": session.work_ahead() if session else 1}

    @routes.get("/sittings/{name}/hint")
    def hint(name: str, language: Language, turn: int | None = None) -> Json:
        session = sessions.get(name, turn)
        return opinions.of_hint(session.hint(), session.adviser.name, language)

    return routes


def for_replay(review: Review, first_viewer: int | None) -> APIRouter:
    """The routes of `paizhuo replay`. A new name tells its record from the port's last one."""
    own_name = secrets.token_hex(8)

    def named(name: str) -> Review:
        if name != own_name:
            raise NoSuchGame(message("the table has been started again, so reload the page"))
        return review

    routes = _for_reviews(named)

    @routes.get("/start")
    def start() -> Json:
        return {"replay": {"name": own_name, "seat": first_viewer}}

    return routes


def _for_reviews(named: Callable[[str], Review]) -> APIRouter:
    """A deal's frames come at once. Its marks, and then their lessons, follow bit by bit."""
    routes = APIRouter()

    @routes.get("/reviews/{name}")
    def frames(name: str, language: Language, deal: int = 0, seat: int | None = None) -> Json:
        return payloads.of_review(named(name), deal, seat, language)

    @routes.get("/reviews/{name}/marks")
    def marks(
        name: str,
        language: Language,
        deal: int = 0,
        seat: int | None = None,
        you: int | None = None,
        first: int = 1,
    ) -> Json:
        review, found, until = named(name), {}, time.monotonic() + MARKING_TIME
        for each in review.decisions(deal, seat, first):
            found[each.number] = opinions.of_decision(each, you, review.adviser.name, language)
            if time.monotonic() > until:
                return {"marks": found, "next": each.number + 1}
        return {"marks": found, "next": None}

    @routes.get("/reviews/{name}/lesson")
    def lesson(name: str, language: Language, deal: int, move: int, you: int | None = None) -> Json:
        review = named(name)
        return opinions.of_lesson(review.lesson(deal, move), you, review.adviser.name, language)

    return routes
