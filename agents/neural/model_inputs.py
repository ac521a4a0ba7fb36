"""What a model is given."""

from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ...envs import Game
from .decisions import Decisions
from .devices import upload
from .interface import feature_layout, signal_layouts, summary_layout
from .layers import Scaled


class Scales(nn.Module):
    """The scale of each input, on the model's device."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.actions = game.actions
        self.observation = Scaled(game.observation, stored=False)
        self.features = Scaled(feature_layout(game), stored=False)
        self.summary = Scaled(summary_layout(game), stored=False)
        self.signals, self.action_signals = (Scaled(each, False) for each in signal_layouts(game))


class Unscaled(NamedTuple):
    """The arrays of `Decisions` as tensors. The observation is sent apart, and only if read."""

    rows: Tensor
    starts: Tensor
    rules: Tensor
    summary: Tensor
    signals: Tensor
    lengths: Tensor
    history: Tensor
    actions: Tensor
    features: Tensor
    action_signals: Tensor


class ModelInputs:
    """What `Model.forward` gets: n decisions, as tensors on the model's device.

    `len(inputs)` is n, and "legal" in a shape is the number of legal actions in all n together.
    Each tensor is made when it is first read. `history`, `lengths`, `features`, `summary` and the
    signals are None unless the model's `needs` ask for them.
    """

    raw: Decisions
    """The same decisions as NumPy arrays of integers."""
    unscaled: Unscaled
    """Those integers as tensors, for a model that scales them itself."""
    device: torch.device
    """Where the tensors are."""

    def __init__(self, raw: Decisions, scales: Scales, needs: frozenset[str]) -> None:
        self.raw, self._scales, self._needs = raw, scales, needs
        self.device = scales.observation.scale.device
        arrays = (getattr(raw, name) for name in Unscaled._fields[1:])
        self.unscaled = Unscaled(*upload(self.device, raw.rows, *arrays))
        self.missed: set[str] = set()
        """The inputs that the model has read although its `needs` lack them."""

    def __len__(self) -> int:
        return len(self.raw.observation)

    @cached_property
    def unscaled_observation(self) -> Tensor:
        """[n, game.observation.size] int8."""
        return upload(self.device, self.raw.observation)[0]

    @cached_property
    def observation(self) -> Tensor:
        """[n, game.observation.size] Floats near the unit range."""
        return self._scales.observation(self.unscaled_observation)

    @cached_property
    def action_mask(self) -> Tensor:
        """[n, game.actions] bool."""
        mask = torch.zeros(len(self), self._scales.actions, dtype=torch.bool, device=self.device)
        return mask.index_put_((self.rows, self.actions), mask.new_ones(()))

    @cached_property
    def rules(self) -> Tensor:
        """[n, game.rule_inputs.size] Floats, 0 or 1."""
        return self.unscaled.rules.float()

    @cached_property
    def history(self) -> Tensor:
        """[n, longest, game.history.size] int64, padded with zeros. `longest` is at least 1."""
        return self.unscaled.history.long() if self._has("history") else _NONE

    @cached_property
    def lengths(self) -> Tensor:
        """[n] int64. A length is 0 before the first event, and where no history was given."""
        return self.unscaled.lengths if self._has("history") else _NONE

    @cached_property
    def rows(self) -> Tensor:
        """[legal] The decision that each legal action belongs to, ascending."""
        return self.unscaled.rows

    @cached_property
    def actions(self) -> Tensor:
        """[legal] Every decision's legal actions, in the order of `action_mask.nonzero()`."""
        return self.unscaled.actions

    @cached_property
    def features(self) -> Tensor:
        """[legal, feature_layout(game).size] Floats near the unit range."""
        return self._scaled("features", "features")

    @cached_property
    def summary(self) -> Tensor:
        """[n, summary_layout(game).size] Floats near the unit range."""
        return self._scaled("summary", "summary")

    @cached_property
    def signals(self) -> Tensor:
        """[n, signal_layouts(game)[0].size] Floats near the unit range; zeros with no history."""
        return self._scaled("signals", "signals")

    @cached_property
    def action_signals(self) -> Tensor:
        """[legal, signal_layouts(game)[1].size] The same for each legal action."""
        return self._scaled("action_signals", "signals")

    def _scaled(self, name: str, need: str) -> Tensor:
        scaled = getattr(self._scales, name)
        return scaled(getattr(self.unscaled, name)) if self._has(need) else _NONE

    def _has(self, need: str) -> bool:
        if need not in self._needs:
            self.missed.add(need)
        return need in self._needs


_NONE: Any = None
