"""A model that reads the observation and the history, with an output for every action."""

import numpy as np
import torch
from torch import Tensor, nn

from ...envs import Game
from ..neural.layers import Block, RuleLayer
from ..neural.model import Model
from ..neural.model_inputs import ModelInputs
from ..neural.settings import Depth, Width

RECENT = 6
"""Events that are read in their order."""
EVENT_WIDTH = 32


class Sequence(Model):
    """Without `history` it reads the observation alone, for comparison."""

    def __init__(
        self, game: Game, width: Width = 128, blocks: Depth = 1, history: bool = True
    ) -> None:
        super().__init__(game)
        self.needs = {"history"} if history else set()
        self.read_observation = nn.Linear(game.observation.size, width)
        self.read_rules = RuleLayer(game, width)
        self.read_history = HistoryReader(game, width) if history else None
        self.trunk = nn.Sequential(*(Block(width) for _ in range(blocks)), nn.LayerNorm(width))
        self.head = nn.Linear(width, game.actions)
        nn.init.zeros_(self.head.weight)  # an untrained policy is nearly uniform

    def forward(self, inputs: ModelInputs) -> tuple[Tensor, Tensor]:
        units = self.read_observation(inputs.observation) + self.read_rules(inputs.rules)
        if self.read_history is not None:
            events = int(inputs.raw.lengths.sum())
            units = units + self.read_history(inputs.history, inputs.lengths, events)
        embedding = self.trunk(units)
        return self.head(embedding), embedding


class HistoryReader(nn.Module):
    """Reads the sum of all the events' tokens, and the last few tokens in their order.

    A token says who did what with which card. This costs far less than a recurrent layer.
    """

    places: Tensor
    """The place value of each of an event's fields in its token's number."""

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        if game.history is None:
            raise ValueError(f"{game.name} has no history")
        # A token's number has these fields as its digits, so padding is token 0.
        names = {field.name for field in game.history.fields}
        card = "slot" if "slot" in names else "card"  # as the observation numbers them
        used = game.history.each(lambda field: field.name in ("kind", "seat", "line", card))
        sizes = np.where(used, game.history.high.astype(int) + 1, 1)
        self.register_buffer("places", torch.tensor(used * (sizes.cumprod() // sizes)))
        self.tokens = nn.Embedding(int(sizes.prod()), EVENT_WIDTH)
        self.read = nn.Linear((1 + RECENT) * EVENT_WIDTH, width)
        nn.init.normal_(self.tokens.weight, std=0.1)

    def forward(self, history: Tensor, lengths: Tensor, events: int) -> Tensor:
        """`events` is the sum of the lengths."""
        device = history.device
        happened = torch.arange(history.shape[1], device=device) < lengths[:, None]
        # Unlike `history[happened]`, this does not wait for a GPU to count the events.
        indices = happened.flatten().nonzero_static(size=events)[:, 0]
        tokens = (history.flatten(0, 1).index_select(0, indices) * self.places).sum(1)
        ends = lengths.cumsum(0)
        whole = nn.functional.embedding_bag(tokens, self.tokens.weight, ends - lengths, mode="sum")
        back = torch.arange(RECENT, 0, -1, device=device)
        last = torch.where(back <= lengths[:, None], ends[:, None] - back + 1, 0)
        recent = self.tokens(nn.functional.pad(tokens, (1, 0))[last])
        return self.read(torch.cat([whole / 4, recent.flatten(1)], 1))
