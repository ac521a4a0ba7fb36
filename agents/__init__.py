"""Things that choose moves."""

from ..envs.inputs import Inputs
from .base import Agent
from .loading import AgentSpec, load

__all__ = ["Agent", "AgentSpec", "Inputs", "load"]
