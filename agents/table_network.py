"""A "network" that is a table: one score for each legal action of each information set.

It shares nothing between positions, so it suits only a game small enough to list. There it is
far quicker than a network, and can be as exact as an equilibrium needs.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ..envs import Game, Rules
from ..envs.kernels.chance import fork
from ..envs.kernels.compiling import compile_loop
from ..envs.tree import all_positions
from .choices import Choices
from .network import Network, Shape


def _fingerprints(vectors: np.ndarray, salt: int) -> np.ndarray:
    """A 64-bit hash of each int8 vector."""
    prints, whole_words = np.zeros(len(vectors), np.int64), vectors.shape[1] // 8 * 8
    for row in range(len(vectors)):
        total = 0
        for place, word in enumerate(vectors[row, :whole_words].view(np.int64)):
            total += fork(word + salt, place)
        for place in range(whole_words, vectors.shape[1]):
            total += fork(vectors[row, place] + salt, place)
        prints[row] = total
    return prints


fingerprints = compile_loop(_fingerprints, "table")


def _option_keys(choices: Choices) -> np.ndarray:
    return (
        np.repeat(fingerprints(choices.observation, 0), np.diff(choices.starts)) + choices.actions
    )


def all_keys(game: Game, rules: Rules) -> Tensor:
    """The key of every option in the game, ascending."""
    observation, mask, _ = all_positions(game, rules)
    return torch.from_numpy(np.unique(_option_keys(Choices.bare(observation, mask))))


def places_in(keys: Tensor, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key is among the ascending keys; one past their end if it is not there."""
    known = keys.cpu().numpy()
    places = np.searchsorted(known, wanted)
    return np.where(known.take(places, mode="clip") == wanted, places, len(known))


class TableNetwork(Network):
    keys: Tensor

    def __init__(self, game: Game, shape: Shape, keys: Tensor) -> None:
        super().__init__(game, shape)
        self.register_buffer("keys", keys)
        # The extra score is for positions under other rules, which are thus played uniformly.
        self.scores = nn.Parameter(torch.zeros(len(keys) + 1))

    @staticmethod
    def of_policy(
        game: Game, observation: np.ndarray, mask: np.ndarray, chances: np.ndarray
    ) -> "TableNetwork":
        """`chances` has one for each legal action of each position, in order."""
        keys, order = np.unique(_option_keys(Choices.bare(observation, mask)), return_index=True)
        network = TableNetwork(game, Shape(kind="table"), torch.from_numpy(keys))
        network.scores.data[:-1] = torch.from_numpy(np.log(chances[order] + 1e-12))
        return network

    def choices(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        """An option's one feature is its place in the table."""
        choices = Choices.bare(observation, mask)
        return choices._replace(features=places_in(self.keys, _option_keys(choices)))

    def score(self, choices: Choices, owner: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.scores.index_select(0, torch.from_numpy(choices.features).to(owner.device))
        return scores, scores.new_zeros(len(choices.observation), 0)
