"""A multilayer perceptron on the observation."""

from torch import Tensor, nn

from ...envs import Game
from ..neural.layers import RuleLayer, Scaled
from ..neural.model import Model
from ..neural.model_inputs import ModelInputs
from ..neural.settings import Depth, Width


class Plain(Model):
    """`blocks` + 1 hidden layers and a logit for every action: Stable-Baselines3's `MlpPolicy`."""

    def __init__(self, game: Game, width: Width = 128, blocks: Depth = 1) -> None:
        super().__init__(game)
        self.seen = Scaled(game.observation)
        self.read_rules = RuleLayer(game, width)
        self.trunk = nn.Sequential()
        for size in [game.observation.size] + [width] * blocks:
            self.trunk += nn.Sequential(nn.Linear(size, width), nn.ReLU())
        self.head: nn.Module = nn.Linear(width, game.actions)

    def forward(self, inputs: ModelInputs) -> tuple[Tensor, Tensor]:
        first, *others = self.trunk
        seen = self.seen(inputs.unscaled_observation)
        embedding = self.read_rules.added_to(first(seen), inputs.rules)
        for layer in others:
            embedding = layer(embedding)
        return self.head(embedding), embedding
