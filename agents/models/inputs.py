"""What a model is given."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...envs import Game
from ..decisions import Decisions
from ..interface import feature_layout, summary_layout
from ..layers import Scaled


class Scales(nn.Module):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.actions = game.actions
        self.observation = Scaled(game.observation, stored=False)
        self.features = Scaled(feature_layout(game), stored=False)
        self.summary = Scaled(summary_layout(game), stored=False)


class Inputs:
    """n decisions, as tensors on the model's device. Each is made when it is first read.

    What the model's `needs` do not name is None.
    """

    def __init__(self, raw: Decisions, scales: Scales, needs: frozenset[str]) -> None:
        self.raw, self._scales, self._needs = raw, scales, needs
        self.device = scales.observation.scale.device
        self.missed: set[str] = set()
        """What was read but not asked for."""

    def __len__(self) -> int:
        return len(self.raw.observation)

    @cached_property
    def observation(self) -> Tensor:
        """[n, game.observation.size] Floats near the unit range."""
        return self._scales.observation(self.raw.observation)

    @cached_property
    def action_mask(self) -> Tensor:
        """[n, game.actions] bool."""
        mask = torch.zeros(len(self), self._scales.actions, dtype=torch.bool, device=self.device)
        mask[self.rows, self.actions] = True
        return mask

    @cached_property
    def rules(self) -> Tensor:
        """[n, game.rule_inputs.size] Floats, 0 or 1."""
        return self._tensor(self.raw.rules).float()

    @cached_property
    def history(self) -> Tensor:
        """[n, longest, game.history.size] int64, padded with zeros. `longest` is at least 1."""
        return self._tensor(self.raw.history).long() if self._has("history") else _NONE

    @cached_property
    def lengths(self) -> Tensor:
        """[n] int64. A length is 0 before the first event, and where no history was given."""
        return self._tensor(self.raw.lengths) if self._has("history") else _NONE

    @cached_property
    def rows(self) -> Tensor:
        """[legal] The decision that each legal action belongs to, ascending."""
        return self._tensor(np.repeat(np.arange(len(self)), self.raw.counts))

    @cached_property
    def actions(self) -> Tensor:
        """[legal] Every decision's legal actions, in the order of `action_mask.nonzero()`."""
        return self._tensor(self.raw.actions)

    @cached_property
    def features(self) -> Tensor:
        """[legal, feature_layout(game).size] Floats near the unit range."""
        return self._scales.features(self.raw.features) if self._has("features") else _NONE

    @cached_property
    def summary(self) -> Tensor:
        """[n, summary_layout(game).size] Floats near the unit range."""
        return self._scales.summary(self.raw.summary) if self._has("summary") else _NONE

    def _has(self, need: str) -> bool:
        if need not in self._needs:
            self.missed.add(need)
        return need in self._needs

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


_NONE: Any = None
