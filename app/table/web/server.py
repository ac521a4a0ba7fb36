"""Serves the page on the loopback address, to this machine's own browser and to no other site."""

import contextlib
import mimetypes
import socket
import webbrowser
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from ....envs import InputError
from ....envs.messages import LANGUAGES, translate
from ....envs.pictures.shapes import FONTS
from ....envs.text.cards import without_joker_note
from ..saved.games import NoSuchGame
from . import help_page
from .labels import WORDS
from .rich_text import prose

LOOPBACK = "127.0.0.1"
PAGE = Path(__file__).parent / "page"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".otf": "font/otf",
    ".svg": "image/svg+xml",
}
"""Python would take these from Windows' registry, which may be wrong, and browsers insist."""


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
    app.middleware("http")(_own_origin_only)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return app


def serve(routes: APIRouter, port: int, open_browser: bool, language: str | None) -> None:
    """Print the page's address, and serve it until Ctrl-C."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from error
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    address += f"?language={language}" if language else ""
    print(f"The table is at {address} until you press Ctrl-C.", flush=True)
    if open_browser:
        webbrowser.open(address)
    with listener, contextlib.suppress(KeyboardInterrupt):
        new_server(routes).run([listener])


def new_server(routes: APIRouter) -> uvicorn.Server:
    """Without uvicorn's own set-up of logging, which closes every other library's handlers."""
    return uvicorn.Server(uvicorn.Config(application(routes), log_config=None, log_level="warning"))


async def _own_origin_only(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    own = f"http://{request.headers['host']}"
    # A browser names no origin when another site's page merely links to an address or embeds it.
    embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if request.headers.get("origin", own) != own or (embedded and request.url.path != "/"):
        return JSONResponse({"detail": "only the table's own page may ask"}, 403)
    response = await answer(request)
    response.headers.update(HEADERS)
    return response


def _words() -> dict[str, dict[str, str]]:
    """The labels in every language at once, since the page needs them if the server has gone."""
    return {
        language: {key: translate(text, language) for key, text in WORDS.items()}
        for language in LANGUAGES
    }


def _refusal(request: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, InputError)
    asked = request.query_params.get("language", "")
    detail = prose(without_joker_note(error.message), asked if asked in LANGUAGES else "en")
    return JSONResponse({"detail": detail}, 404 if isinstance(error, NoSuchGame) else 400)
