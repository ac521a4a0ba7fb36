"""A Green Poker model that learns to read its opponent, and judges the duels by those beliefs."""

import numpy as np
import torch
from torch import Tensor, nn

from ....envs import Game, InputError
from ...models.featured import Featured
from ...neural.decisions import Decisions
from ...neural.devices import download, upload
from ...neural.hidden_cards import HiddenCards
from ...neural.layers import Scaled, head, padded
from ...neural.model_inputs import ModelInputs
from ...neural.settings import Depth, OptionDepth, OptionWidth, Width
from .clues import CLUES, EARLY_CLUES
from .loops import HABIT_SIZE, REPLY_SIZE, believed_and_real, clues_of, features_under

REPLY_WIDTH = 64
LARGEST_LOGIT = 8.0
"""A pile's weight is a product of several, and must not overflow."""


class Duels(Featured):
    """Its features are those of `options`, with learned beliefs in place of written guesses."""

    def __init__(
        self,
        game: Game,
        width: Width = 128,
        blocks: Depth = 1,
        option_width: OptionWidth = 48,
        option_blocks: OptionDepth = 0,
        belief_width: Width = 64,
    ) -> None:
        if game.name != "gelin":
            raise InputError(f"it is for gelin, not {game.name}")
        super().__init__(game, width, blocks, option_width, option_blocks)
        self.clues, self.read_clues = Scaled(CLUES), nn.Linear(CLUES.size, belief_width)
        self.read_duel = nn.Linear(belief_width, belief_width)
        self.read_other_duels = nn.Linear(belief_width, belief_width, bias=False)
        self.habits = nn.Linear(belief_width, HABIT_SIZE - REPLY_SIZE)
        # Replies are learned at the showdown, so later clues would give them away.
        self.read_early_clues = nn.Linear(EARLY_CLUES.size, REPLY_WIDTH)
        self.replies = head(REPLY_WIDTH, REPLY_SIZE)
        with torch.no_grad():
            self.habits.weight *= 0.1  # at first, every unseen card is as likely

    def habit_logits(self, decisions: Decisions) -> Tensor:
        """[decisions, duels, HABIT_SIZE] The same small network reads each of the six duels."""
        (clues,) = upload(self.clues.scale.device, clues_of(decisions))
        scaled = self.clues(padded(clues))
        duels = self.read_clues(scaled).relu_()
        others = self.read_other_duels(duels.mean(1, keepdim=True))
        duels = duels + (self.read_duel(duels) + others).relu_()
        replies = self.replies(self.read_early_clues(scaled[..., : EARLY_CLUES.size]))
        logits = torch.cat([self.habits(duels), replies], 2)[: len(clues)]
        return logits.clamp(-LARGEST_LOGIT, LARGEST_LOGIT)

    @torch.no_grad()
    def own_features(self, decisions: Decisions, threads: int) -> np.ndarray:
        (habits,) = download(self.habit_logits(decisions).exp_())
        return features_under(habits, decisions, threads)

    def side_loss(self, inputs: ModelInputs, output: object, hidden: HiddenCards) -> Tensor:
        """The cross-entropy of the beliefs, summed over all that lies face down."""
        logits = self.habit_logits(inputs.raw)
        (habits,) = download(logits.exp())
        believed, real = believed_and_real(habits, inputs.raw, hidden.raw)
        entropy = -(real * np.log(believed + 1e-6)).sum(axis=(1, 2))
        # Balanced weights have the gradient of a softmax, so torch need not follow the balancing.
        errors, cross_entropy = upload(logits.device, believed - real, entropy)
        pull = (errors * logits).sum((1, 2))
        return pull - pull.detach() + cross_entropy
