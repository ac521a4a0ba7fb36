"""Two agents as partners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..envs import Table, View
from .agent import Agent
from .core.checks import view_to_move
from .core.composite import BySeat


@dataclass(frozen=True)
class Team:
    """Two partners, each anything that `agents.load` takes. Give it wherever an agent goes.

    `first` has the lower seat of whichever side the team is on, and `second` the higher. Each sees
    only its own seat's view, and they share nothing. `"best+heuristic"` names a team too. A game
    without fixed partners refuses one.

    >>> from paizhuo import agents
    >>> agents.load(agents.Team("heuristic", "random"), "shengji")
    <Agent heuristic+random for shengji>
    """

    first: Any
    second: Any


class TeamAgent(BySeat):
    """What a `Team` loads as. It can play both sides at once."""

    def __init__(self, members: Sequence[Agent]) -> None:
        game = members[0].game
        places = {seat: place for side in game.lineups for place, seat in enumerate(side)}
        super().__init__([members[places[seat]] for seat in range(game.seats)])
        self.name, self.members = "+".join(each.name for each in members), tuple(members)

    def move(self, position: View | Table) -> str:
        return self.seated[view_to_move(self.name, self.game, position).seat].move(position)
