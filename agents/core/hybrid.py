"""An agent that is one agent in some kinds of decision, and another in the rest."""

import numpy as np

from ...envs import Table, View
from ...envs.core.game import Skill
from ...envs.core.inputs import Inputs
from ..agent import Agent
from .composite import CombinedAgent


class Hybrid(CombinedAgent):
    """A host, with a guest making its decisions of some kinds."""

    def __init__(self, host: Agent, guest: Agent, skill: Skill) -> None:
        name = f"{host.name} with the {'/'.join(skill.phases)} of {guest.name}"
        super().__init__(name, [host, guest])
        self.host, self.guest, self.skill = host, guest, skill
        self._phases = [host.game.phases.index(phase) for phase in skill.phases]

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        seen = self.game.observation.records(inputs.observation)
        lent = seen["phase"][:, self._phases].any(axis=1)
        if self.skill.when is not None:
            lent &= self.skill.when(seen)
        shares = (self.host, ~lent), (self.guest, lent)
        return [(agent, np.flatnonzero(own)) for agent, own in shares if own.any()]

    def move(self, position: View | Table) -> str:
        return self._to_move(position).move(position)
