"""Things that choose moves: `load` makes an `Agent` of a name, a path or your own policy.

The built-in agents are in `baselines`, `shipped` and `search`, `custom` seats a user's, and
`bots` another program.
"""

from ..envs.core.inputs import Inputs
from .agent import Agent
from .language_model import LanguageModel
from .loader import AgentSpec, load
from .player import Player
from .search.evaluation import MoveValue
from .team import Team

__all__ = ["Agent", "AgentSpec", "Inputs", "LanguageModel", "MoveValue", "Player", "Team", "load"]
