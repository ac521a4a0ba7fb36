"""What a user's network is."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from ...envs import Game, get_game
from ..core.registry import Registry
from .critics import Critic
from .decisions import Decisions
from .model_inputs import ModelInputs


class Model(nn.Module):
    """A torch module from a batch of decisions to logits.

    Its settings are the keyword arguments that follow `game`.
    """

    needs: Collection[str] = frozenset()
    """Any of "history", "features", "summary" and "signals". Nothing else is computed."""
    tabular: ClassVar[bool] = False
    """It lists the positions of its own rules, so it knows no others and has no use for search."""

    def __init__(self, game: Game | str) -> None:
        super().__init__()
        self.game = get_game(game) if isinstance(game, str) else game

    def forward(self, inputs: ModelInputs) -> Tensor | tuple[Tensor, Tensor]:
        """Logits, or logits and an embedding [n, any width] for the critic and the beliefs.

        Logits are [n, game.actions], or [legal] in the order of `inputs.actions`.
        """
        raise NotImplementedError(f"{type(self).__name__} has no forward(inputs)")

    def prepare(self, rule_sets: Sequence[Mapping[str, Any]]) -> None:
        """Called once on new weights, with the rules that they will be trained under."""

    def precompute(self, decisions: Decisions) -> np.ndarray | None:
        """[legal, …] Work that needs no weights, done once and kept in `inputs.raw.precomputed`."""

    def own_features(self, decisions: Decisions, threads: int) -> np.ndarray | None:
        """[legal, f] To be given in place of the game's features, and in their layout."""

    def side_loss(self, decisions: Decisions, hidden: np.ndarray) -> Tensor | None:
        """[decisions] What the model learns beside its policy, from the true hidden cards."""

    def own_critic(self, rule_sets: Sequence[Mapping[str, Any]]) -> Critic | None:
        """A critic to train in place of the usual one."""


MODELS = Registry("model", Model)
