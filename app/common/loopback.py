"""Serves HTTP on the loopback address: to this machine's own programs, and to no other site."""

import contextlib
import socket
from collections.abc import Awaitable, Callable

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...agents.bots.protocol import LONGEST_MESSAGE
from ...envs import InputError

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def guard(app: FastAPI, refusal: Callable[[str, int], Response]) -> None:
    """Refuse other hosts, other sites' pages and large bodies, with `refusal(reason, status)`."""

    async def own_origin_only(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        own = f"http://{request.headers['host']}"
        # A browser names no origin when another site merely links to an address or embeds it.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if request.headers.get("origin", own) != own or (embedded and request.url.path != "/"):
            return refusal("another site's page may not ask", 403)
        response = await answer(request)
        response.headers.update(HEADERS)
        return response

    for status in (404, 405, 413):
        app.exception_handler(status)(lambda _, error: refusal(error.detail, error.status_code))
    app.add_middleware(_with_small_bodies)
    app.middleware("http")(own_origin_only)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])


def _with_small_bodies(app: ASGIApp) -> ASGIApp:
    """It counts what comes, since a body in chunks states no length."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            size += len((message := await receive()).get("body", b""))
            if size > LONGEST_MESSAGE:
                reason = f"the request is too large: the limit is {LONGEST_MESSAGE:,} bytes"
                raise HTTPException(413, reason)
            return message

        await app(scope, counted, send)

    return limited


def serve(app: FastAPI, port: int, announce: Callable[[str], None]) -> None:
    """Listen, give `announce` the address, and serve until Ctrl-C."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from error
    with listener, contextlib.suppress(KeyboardInterrupt):
        # Otherwise an answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        new_server(app).run([listener])


def new_server(app: FastAPI) -> uvicorn.Server:
    """Without uvicorn's own set-up of logging, which closes every other library's handlers."""
    return uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="warning"))
