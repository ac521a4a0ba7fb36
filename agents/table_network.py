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
from ..envs.tree import small_game_root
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


fingerprints = compile_loop(_fingerprints, "table", [fork])


def _option_keys(choices: Choices) -> np.ndarray:
    return (
        np.repeat(fingerprints(choices.observation, 0), np.diff(choices.starts)) + choices.actions
    )


def all_keys(game: Game, rules: Rules) -> Tensor:
    """The key of every option in the game, ascending."""
    root = small_game_root(game.name, rules)
    _, observations, masks = root.engine.look(root.decision_rows())
    return torch.from_numpy(np.unique(_option_keys(Choices.bare(observations, masks))))


class TableNetwork(Network):
    keys: Tensor

    def __init__(self, game: Game, shape: Shape, keys: Tensor) -> None:
        super().__init__(game, shape)
        self.register_buffer("keys", keys)
        # The extra score is for positions under other rules, which are thus played uniformly.
        self.scores = nn.Parameter(torch.zeros(len(keys) + 1))

    def choices(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        """An option's one feature is its place in the table."""
        choices, keys = Choices.bare(observation, mask), self.keys.cpu().numpy()
        wanted = _option_keys(choices)
        places = np.searchsorted(keys, wanted)
        found = keys.take(places, mode="clip") == wanted
        return choices._replace(features=np.where(found, places, len(keys)))

    def score(self, choices: Choices, owner: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.scores.index_select(0, torch.from_numpy(choices.features).to(owner.device))
        return scores, scores.new_zeros(len(choices.observation), 0)
