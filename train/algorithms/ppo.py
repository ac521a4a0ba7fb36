"""Proximal policy optimisation in self-play, with a critic that sees every hand."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ...agents.neural.critics import ActionCritic
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download
from ...agents.neural.features import describer
from ...agents.neural.network import MASKED_LOGIT
from ...agents.neural.settings import Depth, Width
from ...agents.weights.files import under
from ...envs import InputError, get_game
from ...envs.errors import unknown
from ...envs.kernels.row import joined_rows
from ..rollouts.collector import Position, SelfPlay, Turn, new_play
from ..rollouts.sampling import Draws, draw
from ..settings import Positive, Schedule, Section, Share, Weight
from .action_values import Boost, boost_loss, boost_of, no_boost
from .base import Algorithm, Loss, UpdateStatistics, check_finite
from .subsampling import chances_to_keep, gradient_sizes

if TYPE_CHECKING:
    from ..config.schema import Config

JUDGED_AT_ONCE = 2048
"""Decisions. More would not stay in a core's cache."""
JUDGED_AT_ONCE_ON_A_GPU = 16384
"""There it is the number of passes that costs, more than their size."""


class CriticSettings(Section):
    gae_lambda: Share = 0.9
    critic_reads_policy: bool = True
    critic_width: Width = 128
    critic_blocks: Depth = 0


class PPOSettings(CriticSettings):
    """`docs/training.md` explains each key."""

    epochs: int = Field(default=1, ge=1)
    keep: float = Field(default=1.0, gt=0, le=1)
    minibatches: int | None = Field(default=None, ge=1, le=4096)
    clip: Positive = 0.2
    gae_lambda_of: dict[str, Share] = Field(default_factory=dict)
    entropy: Schedule = Schedule(start=0.05, end=0.01)
    entropy_of: dict[str, Weight] = Field(default_factory=dict)
    kl: Weight = 0.0
    magnet: Weight = 0.0
    magnet_updates: int = Field(default=20, ge=1)
    explore: dict[str, Weight] = Field(default_factory=dict)
    avoid: dict[str, Weight] = Field(default_factory=dict)
    value_weight: Weight = 0.5
    action_critic_width: int = Field(default=0, ge=0, le=1024)


class Notes(NamedTuple):
    draws: Draws
    embedding: Tensor | None


class Examples(NamedTuple):
    """Decisions to learn from."""

    decisions: Decisions
    log_probs: np.ndarray
    """[legal] Under the policy that played."""
    judged: np.ndarray
    """[legal] Each action's advantage as the action critic judged it; zeros without one."""
    hidden: np.ndarray
    choices: np.ndarray
    advantage: np.ndarray
    """Of the chosen action, beyond what was `judged`."""
    targets: np.ndarray
    """[decisions, seats] For the critic."""
    action_targets: np.ndarray
    """[decisions, seats] For the action critic: the chosen action's whole advantage."""
    weight: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        decisions, legal = self.decisions.take_with_legal(rows)
        by_decision = (each.take(rows, 0) for each in self[3:])
        return Examples(decisions, self.log_probs[legal], self.judged[legal], *by_decision)

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        decisions, *arrays = zip(*parts, strict=True)
        return Examples(Decisions.joined(decisions), *map(np.concatenate, arrays))


def advantages(
    turns: Sequence[Turn[Any]], values: np.ndarray, last_values: np.ndarray, decay: float
) -> np.ndarray:
    """[steps, games, seats] Generalised advantage estimates, undiscounted, for every seat."""
    estimates = np.zeros((len(turns), *last_values.shape), np.float32)
    ahead = last_values
    for index, turn in reversed(list(enumerate(turns))):
        estimates[index] = turn.rewards + ~turn.done[:, None] * ahead - values[index]
        ahead = values[index] + decay * estimates[index]
    return estimates


class PPO(Algorithm):
    Settings = PPOSettings
    settings: PPOSettings
    losses = ("value_loss", "entropy", "kl")
    uses_shards = adds_side_loss = True

    @classmethod
    def check(cls, config: "Config") -> None:
        game, ppo = get_game(config.game), cls.settings_in(config)
        for key in ("explore", "gae_lambda_of", "entropy_of"):
            for phase in getattr(ppo, key):
                if phase not in game.phases:
                    raise InputError(unknown(f"ppo.{key} decision", phase, game.phases))
        features = [field.name for field in describer(game).layout.fields]
        for feature in ppo.avoid:
            if feature not in features:
                raise InputError(unknown("ppo.avoid feature", feature, features))

    def build(self) -> nn.Module:
        ppo, network, model = self.settings, self.network, self.network.model
        self.critic = self._critic = self._new_critic(
            ppo.critic_width, ppo.critic_reads_policy, ppo.critic_blocks
        )
        self._prices = describer(self.game).layout.each(lambda field: ppo.avoid.get(field.name, 0))
        self.magnet = self.frozen_copy(network).to(self.ranks.device) if ppo.magnet else None
        self._action_critic = None
        if not ppo.action_critic_width:
            return nn.ModuleList([model, self._critic])
        self._action_critic = ActionCritic(self.game, ppo.action_critic_width)
        return nn.ModuleList([model, self._critic, self._action_critic])

    @functools.cached_property
    def play(self) -> SelfPlay:
        """`avoid` and the action critic read the features, whether or not the model does."""
        also = {"features"} if self.settings.avoid or self.settings.action_critic_width else set()
        return new_play(self.config, self.ranks, self.network, also)

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        ppo, steps = self.settings, self.config.steps
        shards, finals = zip(*self.in_shards(self.collect, random), strict=True)
        loss_of = functools.partial(self._loss, ppo.entropy.at(fraction))
        losses = self.learn(loss_of, shards, ppo.minibatches or steps, fraction, random, ppo.epochs)
        if self.magnet is not None:
            self.follow(self.magnet, 1 / ppo.magnet_updates)
        return UpdateStatistics(steps * self.config.games, losses, finals)

    def state(self) -> dict[str, Tensor]:
        magnet = {} if self.magnet is None else self.magnet.model.state_dict(prefix="magnet.")
        return super().state() | magnet

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        if self.magnet is not None:
            self.magnet.load_tensors(under("magnet.", state))

    def collect(self, play: SelfPlay, random: np.random.Generator) -> tuple[Examples, np.ndarray]:
        """One update's examples from these games, and the last rows of the deals that ended."""

        def decide(position: Position) -> tuple[np.ndarray, Notes]:
            logits, embedding = self.network.legal_logits(position.decisions)
            (legal_logits,) = download(logits)
            check_finite(legal_logits.sum())
            draws = draw(legal_logits, position.decisions.starts, random)
            return draws.choices, Notes(draws, embedding)

        play.prepare(random)
        turns, last = [play.turn(decide) for _ in range(self.config.steps)], play.position()
        seen = [(turn.position, turn.notes.embedding) for turn in turns]
        values = self._values([*seen, (last, self.network.legal_logits(last.decisions)[1])])
        finals = joined_rows([turn.finals for turn in turns])
        boosts = [self._boost(turn) for turn in turns]
        # What a draw was known to bring is luck, and only adds noise to the decisions before it.
        turns = [
            turn._replace(rewards=turn.rewards - boost.luck)
            for turn, boost in zip(turns, boosts, strict=True)
        ]
        estimates = self._estimates(turns, values)
        return self._examples(turns, boosts, values[:-1], estimates, random), finals

    def _boost(self, turn: Turn[Notes]) -> Boost:
        if self._action_critic is None:
            return no_boost(turn)
        return boost_of(self._action_critic, turn, turn.notes.draws.log_probs)

    def _values(self, seen: Sequence[tuple[Position, Tensor | None]]) -> np.ndarray:
        """[steps, games, seats] From each step's position and embedding.

        No move waits for the critic, so it judges several steps in one pass.
        """
        games, parts = len(seen[0][0].seat), []
        most = JUDGED_AT_ONCE if self.ranks.device.type == "cpu" else JUDGED_AT_ONCE_ON_A_GPU
        for first in range(0, len(seen), together := max(most // games, 1)):
            positions, embeddings = zip(*seen[first : first + together], strict=True)
            decisions = Decisions.for_a_critic([each.decisions for each in positions])
            hidden = np.concatenate([each.hidden for each in positions])
            embedding = None if embeddings[0] is None else torch.cat(embeddings)
            parts.append(self._critic(decisions, embedding, hidden))
        (values,) = download(torch.cat(parts))
        check_finite(values.sum())
        return values.reshape(len(seen), games, -1)

    def _estimates(self, turns: list[Turn[Notes]], judged: np.ndarray) -> np.ndarray:
        """The advantages. A decision that pays off late, such as a burial, may look further."""
        ppo, game = self.settings, self.game
        values, last_values = judged[:-1], judged[-1]
        estimates = advantages(turns, values, last_values, ppo.gae_lambda)
        for phase, decay in ppo.gae_lambda_of.items():
            seen = (game.observation.records(turn.position.decisions.observation) for turn in turns)
            own = np.stack([each["phase"][:, game.phases.index(phase)] == 1 for each in seen])
            estimates[own] = advantages(turns, values, last_values, decay)[own]
        return estimates

    def _examples(
        self,
        turns: list[Turn[Notes]],
        boosts: list[Boost],
        values: np.ndarray,
        estimates: np.ndarray,
        random: np.random.Generator,
    ) -> Examples:
        seats = np.stack([turn.position.seat for turn in turns])
        own = np.take_along_axis(estimates, seats[..., None], 2)[..., 0]
        if self.settings.avoid:
            own -= np.stack([self._cost(turn) for turn in turns])
        surprise = np.abs(own) + np.stack([boost.spread for boost in boosts])
        norms = np.stack([turn.notes.draws.gradient_norms for turn in turns])
        sizes = gradient_sizes(surprise, norms)
        chances = chances_to_keep(sizes, self.settings.keep)
        kept = random.random(chances.shape) < chances
        kept.flat[chances.argmax()] = True  # never none at all
        weights = (kept.mean() / chances).astype(np.float32)
        parts = []
        for step, (position, choices, notes, *_) in enumerate(turns):
            boost, estimate = boosts[step], estimates[step]
            played = position.decisions, notes.draws.log_probs, boost.own, position.hidden, choices
            learned = own[step], values[step] + estimate, boost.luck + estimate, weights[step]
            whole = Examples(*played, *learned)
            parts.append(whole.take(np.flatnonzero(kept[step])))
        return Examples.joined(parts)

    def _loss(self, usual_entropy: float, examples: Examples) -> Loss:
        ppo, decisions = self.settings, examples.decisions
        logits, embedding = self.network(decisions)
        log_probs = logits.log_softmax(1)
        values = self._critic(decisions, embedding, examples.hidden)
        old, judged, entropy_weight, barrier, choices, advantage, targets, weight = self.tensors(
            decisions.by_choice(examples.log_probs, MASKED_LOGIT),
            decisions.by_choice(examples.judged),
            self._by_phase(decisions, ppo.entropy_of, usual_entropy),
            self._by_phase(decisions, ppo.explore, 0) / decisions.counts.astype(np.float32),
            examples.choices,
            examples.advantage,
            examples.targets,
            examples.weight,
        )
        probs, change = log_probs.exp(), log_probs - old

        ratio = change.gather(1, choices[:, None]).squeeze(1).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantage)

        entropy, kl = -(probs * log_probs).sum(1), (probs * change).sum(1)
        gain = gain + entropy_weight * entropy - ppo.kl * kl
        if ppo.explore:  # unlike entropy, a log barrier pushes harder as an action nears "never"
            gain = gain + barrier * torch.where(old > MASKED_LOGIT, log_probs, 0).sum(1)
        if self.magnet is not None:
            # A pull towards the recent policy damps cycling, and does not move an equilibrium.
            with torch.no_grad():
                recent = self.magnet(decisions).logits.log_softmax(1)
            gain = gain - ppo.magnet * (probs * (log_probs - recent)).sum(1)

        value_loss = (values - targets).square().mean(1)
        loss, figures = ppo.value_weight * value_loss - gain, [value_loss, entropy, kl]
        if self._action_critic is not None:
            missed = boost_loss(self._action_critic, examples)
            loss = loss + ppo.value_weight * missed - (probs * judged).sum(1)
        if (side_loss := self.network.model.side_loss(decisions, examples.hidden)) is not None:
            loss, figures = loss + side_loss, [*figures, side_loss]
        return (weight * loss).mean(), [(weight * each.detach()).mean() for each in figures]

    def _cost(self, turn: Turn[Notes]) -> np.ndarray:
        """A small charge that settles near ties against bad habits, such as hopeless throws."""
        decisions, prices = turn.position.decisions, self._prices
        charged = np.flatnonzero(prices)
        chosen = decisions.features[(decisions.starts[:-1] + turn.choices)[:, None], charged]
        return (chosen * prices[charged]).sum(1)

    def _by_phase(self, decisions: Decisions, own: Mapping[str, float], usual: float) -> np.ndarray:
        """[decisions] The weight of each one's kind, or the usual one."""
        phases = self.game.observation.records(decisions.observation)["phase"]
        weights = np.full(len(phases), usual, np.float32)
        for name, weight in own.items():
            weights[phases[:, self.game.phases.index(name)] == 1] = weight
        return weights
