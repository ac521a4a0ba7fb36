"""Things that choose moves."""

from .base import Agent
from .loading import AgentSpec, load

__all__ = ["Agent", "AgentSpec", "load"]
