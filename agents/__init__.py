"""Things that choose moves."""

from ..envs.core.inputs import Inputs
from .agent import Agent
from .language_model import LanguageModel
from .loader import AgentSpec, load
from .player import Player

__all__ = ["Agent", "AgentSpec", "Inputs", "LanguageModel", "Player", "load"]
