"""Two agents as partners."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..envs import InputError, Table, View
from .agent import Agent
from .core.checks import view_to_move
from .core.composite import BySeat
from .core.names import as_text, members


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


def with_teams_named(settings: Any) -> Any:
    """A config's settings, with "first+second" for each `Team`, since a run stores them as text."""
    if type(settings) is dict:
        return {key: with_teams_named(each) for key, each in settings.items()}
    if type(settings) is list:
        return [with_teams_named(each) for each in settings]
    if not isinstance(settings, Team):
        return settings
    names = [as_text(it) for it in (settings.first, settings.second) if isinstance(it, str | Path)]
    if len(names) < 2 or members("+".join(names)) != names:
        raise InputError("a config's team is of two agents' names or paths, as in 'best+heuristic'")
    return "+".join(names)


class TeamAgent(BySeat):
    """What a `Team` loads as. It can play both sides at once."""

    def __init__(self, partners: Sequence[Agent]) -> None:
        game = partners[0].game
        places = {seat: place for side in game.lineups for place, seat in enumerate(side)}
        super().__init__([partners[places[seat]] for seat in range(game.seats)])
        self.name, self.members = "+".join(each.name for each in partners), tuple(partners)

    def move(self, position: View | Table) -> str:
        return self.seated[view_to_move(self.name, self.game, position).seat].move(position)
