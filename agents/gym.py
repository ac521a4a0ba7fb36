"""What the Gymnasium ids make: the environments, with their opponents loaded by name."""

from typing import Any

from ..envs.adapters.single import SeatEnv
from ..envs.adapters.vector import SeatVectorEnv
from .agent import Agent
from .loader import AgentSpec, load


def make_env(
    game: str, opponent: AgentSpec = "heuristic", partner: AgentSpec | None = None, **settings: Any
) -> SeatEnv:
    """One game against these agents. The settings are those of `SeatEnv`."""
    return SeatEnv(game, *_players(game, opponent, partner, settings), **settings)


def make_vector_env(
    game: str, opponent: AgentSpec = "heuristic", partner: AgentSpec | None = None, **settings: Any
) -> SeatVectorEnv:
    """Many games against these agents. The settings are those of `SeatVectorEnv`."""
    return SeatVectorEnv(game, *_players(game, opponent, partner, settings), **settings)


def _players(
    game: str, opponent: AgentSpec, partner: AgentSpec | None, settings: dict[str, Any]
) -> tuple[Agent, Agent | None]:
    rules = settings.get("rules") or {}
    return load(opponent, game, rules), None if partner is None else load(partner, game, rules)


# Gymnasium reads the render modes off the entry point.
vars(make_env)["metadata"] = SeatEnv.metadata
