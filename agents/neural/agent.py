"""The agent that plays by a network."""

import contextlib
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ...envs import Rules, View, Worlds
from ...envs.core.inputs import Inputs
from ..agent import Agent
from ..core.checks import view_to_move
from ..core.randomness import indices_at, uniforms
from ..core.trained_rules import rule_sets, rules_in
from ..search.lookahead import Lookahead
from .believed_worlds import by_card_beliefs, by_world_beliefs
from .card_beliefs import CardBeliefs
from .decisions import Decisions
from .network import Network
from .search_heads import SearchSettings
from .torch_threads import torch_for_few

FEW = 512
"""Decisions."""
ENDGAME_CARDS, ENDGAME_DEPTH = 5, 16
"""With so few cards in hand, the network itself plays on for at least so many decisions."""


class SearchAids(NamedTuple):
    """For a shipped network. They take the place of the settings and beliefs in its weights."""

    settings: SearchSettings
    beliefs: CardBeliefs
    playout_agent: "NetworkAgent | None"
    """A quicker network that plays much as that one does."""


class NetworkAgent(Agent):
    """Samples its policy if `mixed`, and otherwise takes the action with the highest logit."""

    aids: SearchAids | None = None

    def __init__(
        self,
        name: str,
        network: Network,
        rules: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None,
        mixed: bool,
        seed: int | None,
    ) -> None:
        super().__init__(name, network.game, seed)
        self.network, self.trained_rules, self.mixed = network, rules, mixed
        self.refuses_other_rules = network.tabular
        self._rules_met: set[frozenset[Any]] = set()

    def under(self, rules: Rules) -> Agent:
        super().under(rules)
        self._rules_met.add(frozenset(rule_sets(self.game, rules)[0].items()))
        return self

    def check_rules(self, inputs: Inputs) -> None:
        """As `under`, once for each set of rules that these decisions show."""
        for rules, _ in rules_in(inputs, self.network.expected_rules) if self.trained_rules else ():
            if frozenset(rules.items()) not in self._rules_met:
                self.under(rules)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self.as_played(self.soft_policy(inputs))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        self.check_rules(inputs)
        chances = np.zeros(inputs.action_mask.shape)
        if len(inputs):
            decisions, by_choice = self._by_choice(inputs)
            used = np.arange(by_choice.shape[1]) < decisions.counts[:, None]
            chances[inputs.action_mask] = by_choice[used]
        return chances / chances.sum(axis=1, keepdims=True)

    def sample(self, inputs: Inputs) -> np.ndarray:
        self.check_rules(inputs)
        actions = inputs.action_mask.argmax(axis=1)
        if len(free := np.flatnonzero(np.count_nonzero(inputs.action_mask, axis=1) > 1)):
            inputs = inputs.take(free)
            decisions, chances = self._by_choice(inputs)
            if self.mixed:
                choices = indices_at(self.as_played(chances), uniforms(inputs, self.random))
            else:
                choices = chances.argmax(axis=1)
            actions[free] = decisions.action_at(choices)
        return actions

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        if (heads := self.network.heads) is None:
            return super().worlds(view, count, key)
        view = view_to_move(self.name, self.game, view)
        with torch_for_few():
            if (beliefs := self.aids.beliefs if self.aids else heads.cards) is None:
                return by_world_beliefs(self.network, view, count, key)
            return by_card_beliefs(self, beliefs, view, count, key)

    def _lookahead(self, view: View) -> Lookahead:
        if (heads := self.network.heads) is None:
            return Lookahead(self, self.network.reads_history)
        settings = self.aids.settings if self.aids else heads.settings
        player, depth = (self.aids and self.aids.playout_agent) or self, settings.depth
        if len(view.hand) <= ENDGAME_CARDS:
            player, depth = self, max(depth, ENDGAME_DEPTH)
        readers = [player, self] if heads.settings.critic_reads_policy else [player]
        reads_history = any(each.network.reads_history for each in readers)
        temperature = 0 if self.mixed else settings.temperature  # a mix is no ranking of its moves
        return Lookahead(player, reads_history, self._judged, depth, temperature, settings.floor)

    @torch.inference_mode()
    def _judged(self, worlds: Worlds) -> np.ndarray:
        """[worlds, seats] The critic's values."""
        heads, inputs = self.network.heads, Inputs.of_worlds(worlds)
        assert heads is not None
        reads_policy = heads.settings.critic_reads_policy
        decisions = (
            self.network.encode(inputs) if reads_policy else self.network.encode_bare(inputs)
        )
        with torch_for_few():
            embedding = self.network(decisions).embedding if reads_policy else None
            return heads.critic(decisions, embedding, worlds.hidden()).cpu().numpy()

    def as_played(self, policy: np.ndarray) -> np.ndarray:
        """The policy that it plays: the likeliest action, or if `mixed` all above the cutoff.

        Training keeps bad moves in play to learn the replies, but the agent need not make them.
        """
        if not self.mixed:
            return (np.arange(policy.shape[1]) == policy.argmax(axis=1)[:, None]).astype(float)
        least = self.network.settings.cutoff * policy.max(axis=1, keepdims=True, initial=0)
        kept = np.where(policy < least, 0, policy)
        return kept / kept.sum(axis=1, keepdims=True)

    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{self.mixed} {self.network.settings.cutoff}".encode())
        for _, tensor in sorted(self.network.tensors().items()):
            digest.update(tensor.cpu().double().numpy().tobytes())
        return digest.hexdigest()[:16]

    @torch.no_grad()
    def _by_choice(self, inputs: Inputs) -> tuple[Decisions, np.ndarray]:
        decisions = self.network.encode(inputs)
        with torch_for_few() if len(inputs) <= FEW else contextlib.nullcontext():
            return decisions, self.network(decisions).logits.softmax(1).cpu().numpy()
