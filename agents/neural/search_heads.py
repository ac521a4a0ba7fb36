"""What a network needs in order to search: a belief about the hidden cards, and a critic."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from ...envs import Game
from .card_beliefs import CardBeliefs
from .critics import NetworkCritic
from .decisions import Decisions
from .devices import upload
from .interface import signal_layouts
from .layers import Scaled, head
from .settings import Depth, Width


class SearchSettings(BaseModel):
    """`docs/configs.md` explains each key."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    width: Width = 128
    draws: int = Field(default=8, ge=1, le=256)
    depth: int = Field(default=12, ge=0, le=1000)
    floor: float = Field(default=0.01, ge=0, le=1)
    temperature: float = Field(default=0.05, gt=0)


class HeadSettings(SearchSettings):
    """Those, and the shapes of the heads, as weights store them."""

    critic_width: Width
    critic_reads_policy: bool
    critic_blocks: Depth = 0
    belief_reads_policy: bool = False
    belief_reads_signals: bool = False
    card_beliefs: bool = False
    """The beliefs score single cards, as a game with clues allows, and not whole worlds."""


class SearchHeads(nn.Module):
    def __init__(self, game: Game, settings: HeadSettings, embedding_width: int | None) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.critic = NetworkCritic(
            game,
            settings.critic_width,
            settings.critic_reads_policy,
            embedding_width,
            settings.critic_blocks,
        )
        self.cards = CardBeliefs(game, width) if settings.card_beliefs else None
        if self.cards is not None:
            return
        self.seen, self.hidden = Scaled(game.observation), Scaled(game.hidden)
        self.read_observation = nn.Linear(game.observation.size, width)
        self.read_hidden = nn.Linear(game.hidden.size, width, bias=False)
        self.belief = head(width, 1)
        self.read_embedding = None
        if settings.belief_reads_policy and embedding_width:
            self.read_embedding = nn.Linear(embedding_width, width, bias=False)
        self.read_signals = None
        if settings.belief_reads_signals:
            layout = signal_layouts(game)[0]
            self.read_signals = nn.Sequential(Scaled(layout), nn.Linear(layout.size, width, False))

    def belief_logits(
        self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray
    ) -> Tensor:
        """[decisions, worlds] The log of how much likelier the play so far has made each world.

        `hidden` is [decisions, worlds, m]. Each decision's logs share an arbitrary constant.
        """
        arrays = decisions.observation, decisions.signals, hidden
        observation, signals, worlds = upload(self.seen.scale.device, *arrays)
        seen = self.read_observation(self.seen(observation))
        if self.read_embedding is not None:
            seen = seen + self.read_embedding(embedding)
        if self.read_signals is not None:
            seen = seen + self.read_signals(signals)
        return self.belief(self.read_hidden(self.hidden(worlds)) + seen[:, None]).squeeze(2)
