"""Models and an algorithm such as a user would write."""

import torch
from torch import nn

from paizhuo.agents import models
from paizhuo.train import algorithms


class Recall(models.Model):
    """It sizes a layer of its own by the game's rule inputs."""

    needs = frozenset({"history"})

    def __init__(self, game, width: int = 8):
        super().__init__(game)
        self.events = nn.Embedding(128, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.head = nn.Linear(game.observation.size + game.rule_inputs.size + width, game.actions)

    def forward(self, inputs):
        states, _ = self.gru(self.events(inputs.history).sum(2))
        last = states[torch.arange(len(states)), (inputs.lengths - 1).clamp(min=0)]
        return self.head(torch.cat([inputs.observation, last, inputs.rules], 1))


class Awkward(models.Model):
    """It has each kind of layer that a simple trainer gets wrong."""

    needs = frozenset({"features"})

    def __init__(self, game):
        super().__init__(game)
        self.first = nn.Sequential(nn.LazyLinear(16), nn.BatchNorm1d(16), nn.Dropout(0.3))
        self.tied, self.twin, self.frozen, self.unused = (nn.Linear(16, 16) for _ in range(4))
        self.twin.weight = self.tied.weight
        self.frozen.requires_grad_(False)
        self.guide = nn.Embedding(self.game.actions, 16, sparse=True)
        self.features = nn.Linear(models.feature_layout(self.game).size, 16)
        self.register_buffer("causal", torch.full((2, 2), -torch.inf).triu(1).T)

    def forward(self, inputs):
        embedding = self.frozen(self.twin(self.tied(self.first(inputs.observation[:, :40]))))
        actions = self.guide(inputs.actions) + self.features(inputs.features)
        return (actions * embedding[inputs.rows]).mean(1), embedding


class Reinforce(algorithms.Algorithm):
    class Settings(algorithms.Section):
        scale: float = 1.0

    def update(self, fraction, random):
        decisions, choices, returns, finals = self.play.whole_deals(random)
        log_probs = self.network(decisions).logits.log_softmax(1)
        chosen = log_probs.gather(1, self.tensor(choices)[:, None])[:, 0]
        loss = -self.settings.scale * (chosen * self.tensor(returns)).mean()
        self.descend(loss, fraction)
        return algorithms.UpdateStatistics(len(choices), [{"loss": loss.item()}], finals)


models.register("test-recall", Recall)
models.register("test-awkward", Awkward)
algorithms.register("test-reinforce", Reinforce)
