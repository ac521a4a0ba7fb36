"""One agent's results against another, game by game."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...agents import Agent
from ...envs import get_game
from .deals import DealSet
from .duplicate import play_pairs
from .games import PlayedGames
from .journal import Pair


class AgentResults(NamedTuple):
    """Arrays that each begin [deals, lineups]."""

    returns: np.ndarray
    void: np.ndarray
    truncated: np.ndarray
    tallies: np.ndarray
    """[deals, lineups, 2, 2] The agent's `tally`, and then the opponent's."""

    @staticmethod
    def of(deals: DealSet, by_lineup: Sequence[PlayedGames]) -> "AgentResults":
        """From some deals' games, for the agent that had the seats of each lineup in turn."""
        game, columns = get_game(deals.game), []
        for seats, games in zip(game.lineups, by_lineup, strict=True):
            truncated = games.finals["episode"]["truncated"]
            void = np.zeros_like(truncated)
            if game.void is not None and not deals.match:  # a match goes on after a void deal
                void = game.void(games.finals)
            ours = np.isin(range(game.seats), seats)
            tallies = np.stack([games.tallies[:, side].sum(axis=1) for side in (ours, ~ours)], 1)
            columns.append((games.returns[:, seats[0]], void, truncated, tallies))
        return AgentResults(*(np.stack(each, axis=1) for each in zip(*columns, strict=True)))

    @staticmethod
    def joined(blocks: Sequence["AgentResults"]) -> "AgentResults":
        return AgentResults(*map(np.concatenate, zip(*blocks, strict=True)))


def results_of_pairs(
    deals: DealSet, agents: Sequence[Agent], pairs: Sequence[Pair], **settings: Any
) -> list[AgentResults]:
    """The results of the first agent of each pair. It takes the settings of `play_pairs`."""
    summarise = functools.partial(AgentResults.of, deals)
    return list(map(AgentResults.joined, play_pairs(deals, agents, pairs, summarise, **settings)))
