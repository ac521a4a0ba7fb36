"""The bot protocol's messages, from both ends. `docs/bots.md` describes it."""

import itertools
from typing import Any

from ...envs import InputError, View
from ...envs.errors import check_keys, shown
from ...envs.system.files import parse_json
from ..agent import Agent

MOST_LISTED = 200
"""Whole moves in a request's `legal`. A Shengji burial has millions."""
LONGEST_MESSAGE = 2**20
"""Bytes. A real request has a few thousand."""


def request_for(view: View) -> dict[str, Any]:
    """What a bot is sent when this seat is to move."""
    legal = list(itertools.islice(view.legal_moves(), MOST_LISTED + 1))
    listed = {"legal": legal[:MOST_LISTED], "complete": len(legal) <= MOST_LISTED}
    return {"position": view.record(), "hand": view.hand, **listed}


def move_in(answer: bytes) -> str:
    """The move of a bot's answer. Anything else raises `InputError`."""
    found = _parsed("answer", answer)
    if isinstance(found, dict) and "error" in found:
        raise InputError("the answer is an error")
    check_keys("bot's answer", found, ["move"])
    return found["move"]


def answer_to(request: bytes, agent: Agent) -> dict[str, str]:
    """The agent's move, or an error that says what is wrong with the request."""
    try:
        found = _parsed("request", request)
        check_keys("request", found, ["position"], ["hand", "legal", "complete"])
        position, game = found["position"], agent.game.name
        if isinstance(position, dict) and position.get("game", game) != game:
            raise InputError(f"this bot plays {game}, not {shown(position['game'])}")
        return {"move": agent.move(View.from_record(position))}
    except InputError as error:
        return {"error": str(error)}
    except Exception as error:  # one request must not end the service
        return {"error": f"{type(error).__name__}: {error}"}


def _parsed(name: str, message: bytes) -> Any:
    if len(message) > LONGEST_MESSAGE:
        raise InputError(f"the {name} is too large: the limit is {LONGEST_MESSAGE:,} bytes")
    try:
        return parse_json(message.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"the {name} is not valid JSON: {error}") from None
