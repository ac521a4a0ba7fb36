"""Learned beliefs about who holds which unseen card.

A network reads the game's clues, and scores each holder's having each card. A world is as likely as
the exponential of its cards' total score, so a swap of two cards changes only a few terms.
"""

import functools
from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from ...envs import Game
from ...envs.core.inputs import Inputs
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.row import Rows
from ..knowledge import knowledge_of
from ..knowledge.declaration import Clues
from .devices import upload
from .layers import Block, Scaled


class CardBeliefs(nn.Module):
    """One set of weights serves every holder and suit."""

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        clues = clues_of(game)
        self.scaled, self.read = Scaled(clues.layout), nn.Linear(clues.layout.size, width)
        self.mix, self.block = nn.Linear(width, width), Block(width)
        self.of_holder, self.of_suit = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.scores = nn.Linear(width, clues.scores)
        for each in self.scores.parameters():
            nn.init.zeros_(each)  # untrained beliefs are even

    def forward(self, clues: np.ndarray) -> Tensor:
        """[n, holders, suits × scores] from what `read_clues` gives."""
        units = self.read(self.scaled(*upload(self.scaled.scale.device, clues))).relu()
        around = self.of_holder(units.mean(2, True)) + self.of_suit(units.mean(1, True))
        return self.scores(self.block(units + (self.mix(units) + around).relu())).flatten(2)


def read_clues(inputs: Inputs) -> np.ndarray:
    """[n, holders, suits, size] The inputs must have their histories."""
    game, known = inputs.game, clues_of(inputs.game)
    assert game.history is not None and inputs.history is not None
    clues = np.zeros((len(inputs), known.holders, known.suits, known.layout.size), np.int8)
    seen, events = (
        game.observation.records(inputs.observation),
        game.history.records(inputs.history),
    )
    _clues_loop(game)(seen, events, inputs.lengths, known.layout.records(clues))
    return clues


def clues_of(game: Game) -> Clues:
    if (clues := knowledge_of(game).clues) is None:
        raise KeyError(f"{game.name} declares no clues")
    return clues


@functools.cache
def _clues_loop(game: Game) -> Callable[..., None]:
    read = clues_of(game).read

    def read_all(seen: Rows, events: Rows, lengths: np.ndarray, clues: Rows) -> None:
        for i in range(len(seen)):
            read(seen[i], events[i, : lengths[i]], clues[i])

    return compile_loop(read_all, game.name)
