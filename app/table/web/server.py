"""Serves the card table's page, and the routes that it asks."""

import mimetypes
import webbrowser
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from ....envs import InputError, PolicyError
from ....envs.messages import LANGUAGES, translate
from ....envs.pictures.shapes import FONTS
from ....envs.text.cards import without_notes
from ...common import loopback
from ..saved.games import NoSuchGame, Overtaken
from . import help_page
from .labels import WORDS
from .rich_text import prose

PAGE = Path(__file__).parent / "page"
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".otf": "font/otf",
    ".svg": "image/svg+xml",
}
"""Python would take these from Windows' registry, which may be wrong, and browsers insist."""
STATUSES: dict[type, int] = {NoSuchGame: 404, Overtaken: 409}


def application(routes: APIRouter) -> FastAPI:
    """The page and its fonts, with these routes under `/api`."""
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = FastAPI(openapi_url=None)  # its documentation pages would load from outside
    app.include_router(routes, prefix="/api")
    app.get("/api/words")(_words)
    app.get("/api/help")(help_page.page)
    app.mount("/fonts", StaticFiles(directory=FONTS))
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    app.exception_handler(InputError)(_refusal)
    loopback.guard(app, lambda reason, status: JSONResponse({"detail": reason}, status))
    return app


def serve(routes: APIRouter, port: int, open_browser: bool, language: str | None) -> None:
    """Print the page's address, and serve it until Ctrl-C."""

    def announce(address: str) -> None:
        address += f"?language={language}" if language else ""
        print(f"The table is at {address} until you press Ctrl-C.", flush=True)
        if open_browser:
            webbrowser.open(address)

    loopback.serve(application(routes), port, announce)


def _words() -> dict[str, dict[str, str]]:
    """The labels in every language at once, since the page needs them if the server has gone."""
    return {
        language: {key: translate(text, language) for key, text in WORDS.items()}
        for language in LANGUAGES
    }


def _refusal(request: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, InputError)
    asked = request.query_params.get("language", "")
    # After its first line, a failed bot's error shows that seat's cards.
    cause = str(error).partition("\n")[0] if isinstance(error, PolicyError) else error.message
    detail = prose(without_notes(cause), asked if asked in LANGUAGES else "en")
    return JSONResponse({"detail": detail}, STATUSES.get(type(error), 400))
