"""Things that choose moves: `load` makes an `Agent` of a name, a path or your own policy.

The built-in agents are in `baselines`, `shipped` and `search`, and `custom` seats a user's.
"""

from ..envs.core.inputs import Inputs
from .agent import Agent
from .language_model import LanguageModel
from .loader import AgentSpec, load
from .player import Player

__all__ = ["Agent", "AgentSpec", "Inputs", "LanguageModel", "Player", "load"]
