"""Serves HTTP on the loopback address: to this machine's own programs, and to no other site."""

import contextlib
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from starlette.datastructures import MutableHeaders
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
    for status in (404, 405, 413):
        app.exception_handler(status)(lambda _, error: refusal(error.detail, error.status_code))
    app.add_middleware(_guarded, refusal=refusal)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])


def _guarded(app: ASGIApp, refusal: Callable[[str, int], Response]) -> ASGIApp:
    """In plain ASGI, since FastAPI's own kind of middleware adds a millisecond to each request."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:  # a body in chunks states no length
            nonlocal size
            size += len((message := await receive()).get("body", b""))
            if size > LONGEST_MESSAGE:
                reason = f"the request is too large: the limit is {LONGEST_MESSAGE:,} bytes"
                raise HTTPException(413, reason)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        is_foreign = scope["type"] == "http" and _is_foreign(Request(scope))
        answer = refusal("another site's page may not ask", 403) if is_foreign else app
        await answer(scope, counted, with_headers)

    return guarded


def _is_foreign(request: Request) -> bool:
    own = f"http://{request.headers['host']}"
    # A browser names no origin when another site's page merely links to an address or embeds it.
    embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return request.headers.get("origin", own) != own or (embedded and request.url.path != "/")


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
