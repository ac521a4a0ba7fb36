"""A model that is a table: one logit for each legal action of each information set.

It shares nothing between positions, so it suits only a game small enough to list. There it is
far quicker than a network, and can be as exact as an equilibrium needs.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...envs import Game, InputError, get_game
from ...envs.kernels.chance import fork
from ...envs.kernels.compiling import compile_loop
from ...envs.tree.sequence_form import sequence_form
from ..neural.critics import Critic
from ..neural.decisions import Decisions
from ..neural.devices import upload
from ..neural.layers import Scaled
from ..neural.model import Model
from ..neural.model_inputs import ModelInputs


def _fingerprints(vectors: np.ndarray, salt: int) -> np.ndarray:
    """A 64-bit hash of each int8 vector."""
    prints, whole_words = np.zeros(len(vectors), np.int64), vectors.shape[1] // 8 * 8
    for row in range(len(vectors)):
        total = 0
        for index, word in enumerate(vectors[row, :whole_words].view(np.int64)):
            total += fork(word + salt, index)
        for index in range(whole_words, vectors.shape[1]):
            total += fork(vectors[row, index] + salt, index)
        prints[row] = total
    return prints


fingerprints = compile_loop(_fingerprints, "table")


def _indices_in(keys: Tensor, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key is among the ascending keys; one past their end if it is not there."""
    known = keys.cpu().numpy()
    indices = np.searchsorted(known, wanted)
    return np.where(known.take(indices, mode="clip") == wanted, indices, len(known))


class Tabular(Model):
    """The model `table`: a logit for each legal action of each information set.

    `prepare` lists the positions of one set of rules. It plays any other position uniformly.
    """

    tabular = True
    keys: Tensor
    """In ascending order, the hash of each listed observation plus each of its legal actions."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.seen = Scaled(game.observation)  # unused, but stored tables have it
        self._standing = np.flatnonzero(game.observation.each(lambda field: field.match_only))
        self._list(torch.zeros(1, dtype=torch.int64))

    def _list(self, keys: Tensor) -> None:
        self.register_buffer("keys", keys)
        # The extra logit is for positions that are not listed, which are thus played uniformly.
        self.scores = nn.Parameter(torch.zeros(len(keys) + 1, device=keys.device))

    def prepare(self, rule_sets: Sequence[Mapping[str, Any]]) -> None:
        """List every position under the one set of rules."""
        if len(rule_sets) > 1:
            raise InputError("a table cannot tell rules apart, so it takes no mix of rules")
        observation, mask, _ = sequence_form(get_game(self.game.name), rule_sets[0]).positions()
        self._list(torch.from_numpy(np.unique(self._keys(Decisions.bare(observation, mask)))))

    @staticmethod
    def of_policy(
        game: Game, observation: np.ndarray, mask: np.ndarray, probabilities: np.ndarray
    ) -> "Tabular":
        """A table that plays by these probabilities: one for each legal action, row by row."""
        table = Tabular(game)
        keys, order = np.unique(table._keys(Decisions.bare(observation, mask)), return_index=True)
        table._list(torch.from_numpy(keys))
        table.scores.data[:-1] = torch.from_numpy(np.log(probabilities[order] + 1e-12))
        return table

    def _keys(self, decisions: Decisions) -> np.ndarray:
        observation = decisions.observation
        if observation[:, self._standing].any():  # a match's deals are played as single ones
            observation = observation.copy()
            observation[:, self._standing] = 0
        return np.repeat(fingerprints(observation, 0), decisions.counts) + decisions.actions

    def precompute(self, decisions: Decisions) -> np.ndarray:
        """[legal] Where each legal action's logit is in the table."""
        return _indices_in(self.keys, self._keys(decisions))

    def forward(self, inputs: ModelInputs) -> Tensor:
        """[legal] The logits."""
        return self.scores.index_select(0, *upload(inputs.device, inputs.raw.precomputed))

    def own_critic(self, rule_sets: Sequence[Mapping[str, Any]]) -> Critic:
        """A critic that is a table too."""
        return TableCritic(get_game(self.game.name), rule_sets[0])

    def _load_from_state_dict(
        self, state_dict: dict[str, Tensor], prefix: str, *args: Any, **kwargs: Any
    ) -> None:
        """Stored weights say how long the table is."""
        keys = state_dict.get(f"{prefix}keys", self.keys)
        if keys.dtype != torch.int64 or keys.ndim != 1 or not len(keys):
            raise RuntimeError("a table's keys are a list of int64")
        if keys.shape != self.keys.shape:
            self._list(torch.empty_like(keys, device=self.keys.device))
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)


class TableCritic(Critic):
    """A value for every position."""

    keys: Tensor

    def __init__(self, game: Game, rules: Mapping[str, Any]) -> None:
        super().__init__(game)
        # Values are counted from the anchor, so which seat that is makes no difference.
        self._matters = game.hidden.each(lambda field: field.name != "anchor").astype(np.int8)
        observation, _, hidden = sequence_form(game, rules).positions()
        keys = torch.from_numpy(np.unique(self._keys(observation, hidden)))
        self.register_buffer("keys", keys, persistent=False)
        self.values = nn.Parameter(torch.zeros(len(keys), game.seats))

    def _keys(self, observation: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        return fingerprints(observation, 0) ^ fingerprints(hidden * self._matters, 1)

    def from_anchor(
        self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray
    ) -> Tensor:
        indices = _indices_in(self.keys, self._keys(decisions.observation, hidden))
        return self.values.index_select(0, *upload(self.values.device, indices))
