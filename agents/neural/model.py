"""The base class of all models, and the names under which configs and weights find them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from ...envs import Game, get_game
from ..core.registry import Registry
from .critics import Critic
from .decisions import Decisions
from .hidden_cards import HiddenCards
from .model_inputs import ModelInputs


class Model(nn.Module):
    """A torch module from a batch of decisions to logits. Subclass it, and write `forward`.

    Its constructor takes the game, and then its settings as keyword arguments. `register` the
    class to train it. An object of it is also an agent, with its logits as its policy:

    >>> from torch import nn
    >>> from paizhuo import agents, envs
    >>> from paizhuo.agents import models
    >>> class Linear(models.Model):
    ...     def __init__(self, game):
    ...         super().__init__(game)
    ...         self.layer = nn.Linear(self.game.observation.size, self.game.actions)
    ...
    ...     def forward(self, inputs):
    ...         return self.layer(inputs.observation)
    >>> agents.load(Linear("gelin"), "gelin").move(envs.Table("gelin", 0)).split()[0]
    'hide'
    """

    game: Game
    """The game that it was built for. Size its layers by this."""
    needs: Collection[str] = frozenset()
    """Which of "history", "features", "summary" and "signals" it reads. No others are computed."""
    tabular: ClassVar[bool] = False
    """True if it lists every position of one set of rules. It then plays no other rules."""

    def __init__(self, game: Game | str) -> None:
        super().__init__()
        self.game = get_game(game) if isinstance(game, str) else game

    def forward(self, inputs: ModelInputs) -> Tensor | tuple[Tensor, Tensor]:
        """The logits of n decisions, or the logits and an embedding [n, any width].

        Logits are [n, game.actions], or [legal] in the order of `inputs.actions`. The mask is
        applied for you. The critic and search's beliefs read the embedding, if there is one.
        """
        raise NotImplementedError(f"{type(self).__name__} has no forward(inputs)")

    def prepare(self, rule_sets: Sequence[Mapping[str, Any]]) -> None:
        """Optional: set up new weights, given the rules that they will be trained under."""

    def precompute(self, decisions: Decisions) -> np.ndarray | None:
        """Optional: an array [legal, …] that needs no weights, and so is worked out only once.

        `forward` finds it in `inputs.raw.precomputed`.
        """

    def own_features(self, decisions: Decisions, threads: int) -> np.ndarray | None:
        """Optional: int8 features [legal, feature_layout(game).size] to replace the game's."""

    def side_loss(self, inputs: ModelInputs, output: Any, hidden: HiddenCards) -> Tensor | None:
        """Optional: [n] a loss for each decision, from its true hidden cards.

        `inputs` and `output` are what `forward` has just got and returned, with their gradients.
        `ppo` and `imitate` add it to their own loss. Other algorithms refuse such a model.
        """

    def own_critic(self, rule_sets: Sequence[Mapping[str, Any]]) -> Critic | None:
        """Optional: a critic to train under these rules, instead of the usual one."""


MODELS = Registry("model", Model)


def register(name: str, cls: type[Model]) -> None:
    """Name a subclass of `Model`, so that `network.kind = name` trains it and its weights load.

    A name has letters, digits, - and _. It may be registered again, as when a notebook's cell is
    run twice, unless it is that of a built-in model.
    """
    MODELS.register(name, cls)
