"""The base of the agents that run a user's code, and the simplest of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Inputs
from ..agent import Agent, PureAgent
from ..core.checks import asked_actions
from .fingerprints import declared, digest

Policy = Callable[[np.ndarray, np.ndarray], Any]
"""(observations [rows, n], masks [rows, actions]) -> one action a row."""


class Wrapper(Agent):
    """Plays by its `original`, which is what the user gave."""

    original: Any
    parallel_by_default = False

    def fingerprint(self) -> str:
        return f"{declared(self)} {digest(self)}".strip()


class FunctionAgent(Wrapper, PureAgent):
    """A user's function. What it returns is checked; what it raises is reported under its name."""

    def __init__(self, name: str, game: Game, function: Policy) -> None:
        super().__init__(name, game)
        self.original = function

    def sample(self, inputs: Inputs) -> np.ndarray:
        return asked_actions(self.name, self.original, inputs)
