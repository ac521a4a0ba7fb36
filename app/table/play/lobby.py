"""The games, rules and agents on offer. Paths and functions come only from the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from .... import agents
from ....agents.core.names import OURS
from ....agents.core.trained_rules import rule_sets
from ....envs import GAMES, Game, InputError, Rules, Table, get_game
from ....envs.errors import unknown, whole_number
from ....envs.messages import message
from ..opponents import built_in_agents
from ..saved.games import GameDetails, SavedGame, saved_games
from .session import GameSession

PLAYERS_PRESET = "club"
"""A preset of this name is the game as most people play it, so it is offered first."""


class GameChoice(BaseModel):
    """What the person has picked from the menus."""

    model_config = ConfigDict(extra="forbid", strict=True)

    game: str
    rules: str
    agent: str
    seat: int
    match: bool


@dataclass(frozen=True)
class Menu:
    """What is offered for one game. The first rules and the first agent are the defaults."""

    rules: Mapping[str, Mapping[str, Any]]
    agents: Sequence[str]


class Lobby:
    """Starts sessions, new or saved. Its arguments are the options of `paizhuo play`."""

    def __init__(
        self,
        game: str | None = None,
        named: Sequence[str] = (),
        rules: Rules = None,
        seed: int | None = None,
        seat: int = 0,
        match: bool = False,
    ) -> None:
        if game is None and (rules is not None or match):
            raise InputError("--rules and --match need the GAME that they are for")
        self._seed, self._named = seed, named
        games = [get_game(game)] if game else list(GAMES.values())
        fits = {name: _agents_by_game(name, games, rules) for name in named}
        first = get_game(next(iter(fits[named[0]]))) if named else games[0]
        self.menus = {
            each.name: _menu(each, fits, rules if each is first else None)
            for each in GAMES.values()
        }
        menu = self.menus[first.name]
        chosen = next(iter(menu.rules))
        Table(first.name, seed, rules=menu.rules[chosen], match=match)  # refuses what cannot be
        whole_number("seat", seat, 0, first.seats - 1)
        self.default = GameChoice(
            game=first.name, rules=chosen, agent=menu.agents[0], seat=seat, match=match
        )
        self.decided = game is not None
        """The command named the game, so the page need not ask."""

    def sit(self, choice: GameChoice) -> GameSession:
        menu = self.menus[get_game(choice.game).name]
        if choice.rules not in menu.rules:
            raise InputError(unknown("preset", choice.rules, menu.rules))
        if choice.agent not in menu.agents:
            raise InputError(unknown("agent", choice.agent, menu.agents))
        rules = menu.rules[choice.rules]
        agent = self._spec(choice.agent)
        return GameSession(choice.game, rules, agent, choice.seat, choice.match, self._seed)

    def resume(self, saved: SavedGame) -> GameSession:
        details = saved.details
        if obstacle := self.obstacle(details):
            raise InputError(obstacle)
        agent = self._spec(details.agent)
        rules = get_game(details.game).rulebook.resolve(details.rules)
        return GameSession(
            details.game, rules, agent, details.seat, details.match, details.seed, saved
        )

    def obstacle(self, details: GameDetails) -> str:
        """What keeps a saved game from going on here, if anything does."""
        if details.game not in self.menus:
            return message("this table does not know the game {game}", game=details.game)
        if details.agent not in self.menus[details.game].agents:
            return message("to go on, start the table with --agent {agent}", agent=details.agent)
        return ""

    def interrupted(self) -> SavedGame | None:
        """The latest game of the default kind, if it is unfinished and can go on."""
        latest = next(
            (each for each in saved_games() if each.details.game == self.default.game), None
        )
        if latest is None or latest.details.over or self.obstacle(latest.details):
            return None
        return latest

    def _spec(self, agent: str) -> str:
        return agent if agent in self._named else OURS + agent


def _agents_by_game(name: str, games: Sequence[Game], rules: Rules) -> dict[str, agents.Agent]:
    """The agent, loaded for each of the games that it can play. Weights fit only one."""
    loaded, faults = {}, []
    for game in games:
        try:
            loaded[game.name] = agents.load(name, game.name, rules)
        except InputError as error:
            faults.append(error)
    if not loaded:
        raise faults[0]
    return loaded


def _menu(game: Game, fits: Mapping[str, Mapping[str, agents.Agent]], rules: Rules) -> Menu:
    book = game.rulebook
    own = {name: loaded[game.name] for name, loaded in fits.items() if game.name in loaded}
    trained = [
        each
        for agent in own.values()
        if agent.trained_rules
        for each in rule_sets(game, agent.trained_rules)
    ]
    presets = sorted(book.presets, key=lambda preset: preset != PLAYERS_PRESET)
    choices = [*([] if rules is None else [rules]), *trained, *presets]
    resolved = {book.describe(each): each for each in map(book.resolve, choices)}
    return Menu(resolved, list(dict.fromkeys([*own, *built_in_agents(game)])))
