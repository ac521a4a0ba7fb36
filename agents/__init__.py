"""Things that choose moves."""

from ..envs.core.inputs import Inputs
from .base import Agent
from .language_model import LanguageModel
from .loading import AgentSpec, load
from .player import Player

__all__ = ["Agent", "AgentSpec", "Inputs", "LanguageModel", "Player", "load"]
