"""One agent's results against another, game by game."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...envs import get_game
from .deals import DealSet
from .games import Block


class AgentResults(NamedTuple):
    """Arrays that each begin [deals, lineups]."""

    returns: np.ndarray
    void: np.ndarray
    truncated: np.ndarray
    tallies: np.ndarray
    """[deals, lineups, 2, 2] The agent's `tally`, and then the opponent's."""

    @staticmethod
    def of(deals: DealSet, blocks: Iterable[Block]) -> "AgentResults":
        """For the agent that had the seats of each lineup in turn."""
        return AgentResults.joined([_of_block(deals, block) for block in blocks])

    @staticmethod
    def joined(parts: Sequence["AgentResults"]) -> "AgentResults":
        return AgentResults(*map(np.concatenate, zip(*parts, strict=True)))


def _of_block(deals: DealSet, block: Block) -> AgentResults:
    game, columns = get_game(deals.game), []
    for seats, games in zip(game.lineups, block, strict=True):
        truncated = games.finals["episode"]["truncated"]
        void = np.zeros_like(truncated)
        if game.void is not None and not deals.match:  # a match goes on after a void deal
            void = game.void(games.finals)
        ours = np.isin(range(game.seats), seats)
        tallies = np.stack([games.tallies[:, side].sum(axis=1) for side in (ours, ~ours)], 1)
        columns.append((games.returns[:, seats[0]], void, truncated, tallies))
    return AgentResults(*(np.stack(each, axis=1) for each in zip(*columns, strict=True)))
