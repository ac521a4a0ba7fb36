"""The reference model: it learns any game from plain facts about its cards.

To start a model of your own, copy this file. Import `Game` from `paizhuo.envs` and the rest from
`paizhuo.agents.models`, and write `int` for the settings' types.
"""

import torch
from torch import Tensor, nn

from ...envs import Game
from ..neural.cards.reader import CardReader
from ..neural.layers import Block, RuleLayer, rows_of
from ..neural.model import Model
from ..neural.model_inputs import ModelInputs
from ..neural.settings import Depth, OptionDepth, OptionWidth, Width


class Cards(Model):
    """One layer reads every place, a trunk the whole table, and one head scores every action.

    The places share their weights, so what it learns in one suit or duel it knows in all.
    """

    def __init__(
        self,
        game: Game,
        width: Width = 128,
        blocks: Depth = 1,
        option_width: OptionWidth = 48,
        option_blocks: OptionDepth = 1,
    ) -> None:
        super().__init__(game)
        self.reader = reader = CardReader(game)
        narrow = option_width
        self.read_place = nn.Linear(reader.place_size, narrow)
        self.read_table = nn.Linear(reader.table_size, width)
        self.read_places = nn.Linear(narrow, width, bias=False)
        self.read_rules = RuleLayer(game, width)
        self.trunk = nn.Sequential(*(Block(width) for _ in range(blocks)), nn.LayerNorm(width))
        self.read_action = nn.Linear(reader.action_size, narrow, bias=False)
        self.place_shift = nn.Linear(narrow, narrow, bias=False)
        self.shift, self.worth = nn.Linear(width, narrow), nn.Linear(width, narrow)
        self.layers = nn.ModuleList(nn.Linear(narrow, narrow) for _ in range(option_blocks))
        with torch.no_grad():
            self.worth.weight *= 0.1  # an untrained policy is nearly uniform

    def forward(self, inputs: ModelInputs) -> tuple[Tensor, Tensor]:
        facts, n, each = self.reader(inputs), len(inputs), self.reader.places
        places = self.read_place(facts.places).relu_()
        all_places = places[: n * each].view(n, each, -1).sum(1)
        units = self.read_table(facts.table) + self.read_places(all_places)
        embedding = self.trunk(self.read_rules.added_to(units, inputs.rules))

        # An action's place and the table shift its units, and the table says what each is worth.
        hidden = self.read_action(facts.actions)
        hidden += rows_of(self.place_shift(places), facts.action_places)
        hidden = hidden.add_(rows_of(self.shift(embedding), facts.action_rows)).relu_()
        for layer in self.layers:
            hidden = hidden + layer(hidden).relu_()
        logits = (hidden * rows_of(self.worth(embedding), facts.action_rows)).sum(1)
        return logits[: len(inputs.actions)], embedding
