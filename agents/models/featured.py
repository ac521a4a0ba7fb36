"""The models that score each legal action from its hand-written features.

Names with "option" in them mean a legal action. Stored weights and configs fix those names.
"""

import torch
from torch import Tensor, nn

from ...envs import Game
from ..neural.interface import feature_layout, signal_layouts, summary_layout
from ..neural.layers import Block, RuleLayer, Scaled, padded, rows_of
from ..neural.model import Model
from ..neural.model_inputs import ModelInputs
from ..neural.settings import Depth, OptionDepth, OptionWidth, Width


class Featured(Model):
    """A residual trunk reads the observation; one small head then scores each legal action."""

    needs = frozenset({"features"})

    def __init__(
        self,
        game: Game,
        width: Width = 128,
        blocks: Depth = 1,
        option_width: OptionWidth = 48,
        option_blocks: OptionDepth = 0,
    ) -> None:
        super().__init__(game)
        features, narrow = feature_layout(game), option_width
        self.seen, self.described = Scaled(game.observation), Scaled(features)
        self.add_readers(width)
        self.read_rules = RuleLayer(game, width)
        self.trunk = nn.Sequential(*(Block(width) for _ in range(blocks)), nn.LayerNorm(width))
        self.context = nn.Linear(width, 2 * narrow)
        self.add_action_readers(narrow)
        self.action_vectors = nn.Parameter(0.1 * torch.randn(game.actions, narrow))
        self.option_layers = nn.ModuleList(nn.Linear(narrow, narrow) for _ in range(option_blocks))
        with torch.no_grad():
            self.context.weight[narrow:] *= 0.1  # an untrained policy is nearly uniform

    def add_readers(self, width: int) -> None:
        self.read_observation = nn.Linear(self.game.observation.size, width)
        self.read_options = nn.Linear(feature_layout(self.game).size, width, bias=False)

    def add_action_readers(self, width: int) -> None:
        self.read_features = nn.Linear(feature_layout(self.game).size, width, bias=False)

    def read(self, inputs: ModelInputs, features: Tensor) -> Tensor:
        counts = inputs.unscaled.starts.diff()
        total = features.new_zeros(len(inputs), features.shape[1])
        total.index_add_(0, inputs.rows, features)
        seen = self.read_observation(self.seen(inputs.unscaled_observation))
        return seen + self.read_options(total / counts[:, None])

    def read_actions(self, inputs: ModelInputs, features: Tensor) -> Tensor:
        return self.read_features(features)

    def forward(self, inputs: ModelInputs) -> tuple[Tensor, Tensor]:
        legal, rows = len(inputs.rows), padded(inputs.rows)
        features = self.described(padded(inputs.unscaled.features))
        units = self.read(inputs, features[:legal])
        embedding = self.trunk(self.read_rules.added_to(units, inputs.rules))
        # The embedding both shifts each action's hidden units and says what each unit is worth.
        shift, worth = (half.contiguous() for half in self.context(embedding).chunk(2, 1))
        hidden = self.read_actions(inputs, features)
        hidden = hidden.add_(rows_of(self.action_vectors, padded(inputs.actions)))
        hidden = hidden.add_(rows_of(shift, rows)).relu_()
        for layer in self.option_layers:
            hidden = hidden + layer(hidden).relu_()
        return (hidden * rows_of(worth, rows)).sum(1)[:legal], embedding


class Summarised(Featured):
    """Its trunk reads the game's summary, which is quicker to read and to learn from."""

    needs = frozenset({"features", "summary"})

    def add_readers(self, width: int) -> None:
        summary = summary_layout(self.game)
        self.summarised = Scaled(summary)
        self.read_summary = nn.Linear(summary.size, width)

    def read(self, inputs: ModelInputs, features: Tensor) -> Tensor:
        return self.read_summary(self.summarised(inputs.unscaled.summary))


class Signalled(Summarised):
    """It also reads the game's signals: what each seat's earlier moves say about its hand."""

    needs = frozenset({"features", "summary", "signals"})

    def add_readers(self, width: int) -> None:
        super().add_readers(width)
        self.read_signals = nn.Linear(signal_layouts(self.game)[0].size, width, bias=False)

    def add_action_readers(self, width: int) -> None:
        super().add_action_readers(width)
        self.read_action_signals = nn.Linear(signal_layouts(self.game)[1].size, width, bias=False)

    def read(self, inputs: ModelInputs, features: Tensor) -> Tensor:
        return super().read(inputs, features).add_(self.read_signals(inputs.signals))

    def read_actions(self, inputs: ModelInputs, features: Tensor) -> Tensor:
        signals = self.read_action_signals(padded(inputs.action_signals))
        return self.read_features(features).add_(signals)
