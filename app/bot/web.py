"""The bot protocol over HTTP, and its description in OpenAPI."""

import importlib.metadata
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from ...agents import Agent
from ...agents.bots.protocol import answer_to
from ..common.loopback import guard


class BotRequest(BaseModel, extra="forbid"):
    """The body that a bot is sent. This one reads only `position`."""

    position: dict[str, Any] = Field(description="All that the seat to move knows: a view's record")
    hand: list[str] = Field([], description="The seat's cards")
    legal: list[str] = Field([], description="Whole moves that it may make")
    complete: bool = Field(True, description="Whether `legal` has all of them")


class BotMove(BaseModel):
    move: str = Field(description="A whole move in notation", examples=["3S 3S"])


class BotError(BaseModel):
    error: str = Field(description="What is wrong with the request")


def application(agent: Agent) -> FastAPI:
    """`POST /move`, and `GET /openapi.json`."""
    app = FastAPI(
        title=f"paizhuo serve {agent.game.name}",
        version=importlib.metadata.version("paizhuo"),
        docs_url=None,  # those pages would load from outside
        redoc_url=None,
    )
    body = {"application/json": {"schema": BotRequest.model_json_schema()}}

    @app.post(
        "/move",
        response_model=BotMove,
        responses={status: {"model": BotError} for status in (400, 403, 413)},
        openapi_extra={"requestBody": {"required": True, "content": body}},
    )
    async def move(request: Request) -> Response:
        """The agent's move in a position. Requests are answered one at a time."""
        answer = answer_to(await request.body(), agent)
        return JSONResponse(answer) if "move" in answer else _refusal(answer["error"], 400)

    guard(app, _refusal)
    return app


def _refusal(reason: str, status: int) -> Response:
    # A reason may quote half a character from the request, which UTF-8 cannot hold.
    return JSONResponse({"error": reason.encode(errors="backslashreplace").decode()}, status)
