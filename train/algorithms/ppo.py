"""Proximal policy optimisation in self-play, with a critic that sees every hand.

With `repeats` it needs no critic: a deal's other playings are the baseline, as in RLOO and GRPO.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ...agents.neural.critics import ActionCritic
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download, upload
from ...agents.neural.features import describer
from ...agents.neural.network import MASKED_LOGIT
from ...agents.weights.files import under
from ...envs import InputError, get_game
from ...envs.errors import unknown
from ...envs.kernels.row import joined_rows
from ..rollouts.collector import Position, SelfPlay, Transition
from ..rollouts.examples import Examples
from ..rollouts.sampling import Draws, draw
from ..settings import Positive, RunSettings, Schedule, Share, Weight
from .action_values import action_advantages, action_value_loss
from .base import Algorithm, Loss, UpdateStatistics
from .critic import GAESettings, gae, new_critic
from .optimiser import check_finite
from .subsampling import gradient_sizes, subsample

JUDGED_AT_ONCE = 2048
"""Decisions. More would not stay in a core's cache."""
JUDGED_AT_ONCE_ON_A_GPU = 16384
"""There it is the number of passes that costs, more than their size."""


class PPOSettings(GAESettings):
    """`docs/configs.md` explains each key."""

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


@dataclass(frozen=True)
class Experience(Examples):
    PER_ACTION = ("log_probs", "action_advantages")

    choices: np.ndarray
    log_probs: np.ndarray
    """[legal] Under the policy that played."""
    action_advantages: np.ndarray
    """[legal] As the action critic judged them; zeros without one."""
    advantage: np.ndarray
    """The mover's, from the chosen action, beyond what the action critic judged."""
    returns: np.ndarray
    """[decisions, seats] The critic's targets."""
    action_targets: np.ndarray
    """[decisions, seats] The action critic's targets: the chosen action's whole advantage."""
    weight: np.ndarray
    """It makes up for the decisions that subsampling left out."""

    def mean(self, losses: Tensor) -> Tensor:
        return (upload(losses.device, self.weight)[0] * losses).mean()


class Collected(NamedTuple):
    experience: Experience
    finals: np.ndarray
    """The last rows of the deals that ended."""
    decisions: int
    """How many were made, before subsampling."""


class PPO(Algorithm):
    Settings = PPOSettings
    settings: PPOSettings
    losses = ("value_loss", "entropy", "kl")
    uses_shards = adds_side_loss = True

    @classmethod
    def check(cls, config: RunSettings) -> None:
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
        ppo, network = self.settings, self.network
        if self.config.repeats == 1:
            self.critic = new_critic(network, ppo)
        else:
            self.losses = tuple(name for name in self.losses if name != "value_loss")
        self.magnet = self.frozen_copy(network).to(self.ranks.device) if ppo.magnet else None
        width = ppo.action_critic_width
        self.action_critic = ActionCritic(self.game, width) if width else None
        for critic in filter(None, [self.critic, self.action_critic]):
            critic.zero_sum = self.config.reward is None
        self._prices = describer(self.game).layout.each(lambda field: ppo.avoid.get(field.name, 0))
        parts = network.model, self.critic, self.action_critic
        return nn.ModuleList(each for each in parts if each is not None)

    @functools.cached_property
    def play(self) -> SelfPlay:
        """`avoid` and the action critic read the features, whether or not the model does."""
        also = {"features"} if self.settings.avoid or self.settings.action_critic_width else set()
        return SelfPlay(self.config, self.ranks, self.network, also)

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        ppo, steps = self.settings, self.config.steps
        collect = self.collect if self.config.repeats == 1 else self.collect_repeats
        shards, finals, counts = zip(*self.in_shards(collect, random), strict=True)
        loss_of = functools.partial(self.loss, entropy_weight=ppo.entropy.at(fraction))
        losses = self.learn(loss_of, shards, ppo.minibatches or steps, fraction, random, ppo.epochs)
        if self.magnet is not None:
            self.follow(self.magnet, 1 / ppo.magnet_updates)
        return UpdateStatistics(sum(counts), losses, finals)

    def collect(self, play: SelfPlay, random: np.random.Generator) -> Collected:
        """One update's experience: `steps` decisions in each of these games."""
        ppo, embeddings = self.settings, []

        # Roll the policy out.
        def sample(position: Position) -> tuple[np.ndarray, Draws]:
            draws, embedding = self._draw(position.decisions, random)
            embeddings.append(embedding)
            return draws.choices, draws

        play.prepare(random)
        steps = [play.turn(sample) for _ in range(self.config.steps)]
        positions = [*(step.position for step in steps), play.position()]
        embeddings.append(self.network.legal_logits(positions[-1].decisions)[1])

        # Estimate the advantages. What a draw was known to bring is luck, and only adds noise.
        values = self._values(positions, embeddings)
        judged = [action_advantages(self.action_critic, step) for step in steps]
        luck = np.stack([each.luck for each in judged])
        rewards = np.stack([step.rewards for step in steps]) - luck
        done = np.stack([step.done for step in steps])
        advantages = gae(rewards, done, values, ppo.gae_lambda)
        for phase, gae_lambda in ppo.gae_lambda_of.items():  # such as a burial, which pays off late
            own = np.stack([self._in_phase(step.position.decisions, phase) for step in steps])
            advantages[own] = gae(rewards, done, values, gae_lambda)[own]
        seats = np.stack([step.position.seat for step in steps])
        movers = np.take_along_axis(advantages, seats[..., None], 2)[..., 0]
        if ppo.avoid:
            movers -= np.stack([self._charge(step) for step in steps])

        # Keep the decisions that teach most.
        surprise = np.abs(movers) + np.stack([each.spread for each in judged])
        sizes = gradient_sizes(surprise, np.stack([step.notes.gradient_norms for step in steps]))
        kept, weights = subsample(sizes, ppo.keep, random)
        parts = [
            Experience(
                step.position.decisions,
                step.position.hidden,
                step.choices,
                log_probs=step.notes.log_probs,
                action_advantages=judged[t].own,
                advantage=movers[t],
                returns=values[t] + advantages[t],
                action_targets=luck[t] + advantages[t],
                weight=weights[t],
            ).take(np.flatnonzero(kept[t]))
            for t, step in enumerate(steps)
        ]
        finals = joined_rows([step.finals for step in steps])
        return Collected(Experience.joined(parts), finals, kept.size)

    def collect_repeats(self, play: SelfPlay, random: np.random.Generator) -> Collected:
        """One whole deal in each of these games. An advantage is over the deal's other playings."""

        def sample(rows: np.ndarray, position: Position) -> tuple[np.ndarray, tuple[Draws, Any]]:
            draws, _ = self._draw(position.decisions, random)
            return draws.choices, (draws, play.batch.hidden(rows))

        turns, returns = play.turns_to_the_end(random, sample)
        draws, hidden = zip(*(turn.notes for turn in turns), strict=True)
        choices, log_probs, norms = map(np.concatenate, zip(*draws, strict=True))
        seats = np.concatenate([turn.position.seat for turn in turns])
        movers = returns[np.arange(len(seats)), seats]
        if self.settings.avoid:
            movers -= np.concatenate([self._charge(turn) for turn in turns])
        kept, weights = subsample(gradient_sizes(movers, norms), self.settings.keep, random)
        experience = Experience(
            Decisions.joined([turn.position.decisions for turn in turns]),
            np.concatenate(hidden),
            choices,
            log_probs=log_probs,
            action_advantages=np.zeros_like(log_probs),
            advantage=movers,
            returns=returns,
            action_targets=returns,
            weight=weights,
        )
        finals = joined_rows([turn.finals for turn in turns])
        return Collected(experience.take(np.flatnonzero(kept)), finals, kept.size)

    def loss(self, part: Experience, entropy_weight: float) -> Loss:
        ppo, decisions = self.settings, part.decisions
        (logits, embedding), side = self.output_on(part)
        log_probs = logits.log_softmax(1)
        old, judged, entropy_weights, barrier, choices, advantage, returns, weight = self.tensors(
            decisions.by_choice(part.log_probs, MASKED_LOGIT),
            decisions.by_choice(part.action_advantages),
            self._by_phase(decisions, ppo.entropy_of, entropy_weight),
            self._by_phase(decisions, ppo.explore, 0) / decisions.counts.astype(np.float32),
            part.choices,
            part.advantage,
            part.returns,
            part.weight,
        )
        probs, log_ratio = log_probs.exp(), log_probs - old

        # The clipped objective.
        ratio = log_ratio.gather(1, choices[:, None]).squeeze(1).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantage)

        # The regularisers.
        entropy, kl = -(probs * log_probs).sum(1), (probs * log_ratio).sum(1)
        gain = gain + entropy_weights * entropy - ppo.kl * kl
        if ppo.explore:  # unlike entropy, a log barrier pushes harder as an action nears "never"
            gain = gain + barrier * torch.where(old > MASKED_LOGIT, log_probs, 0).sum(1)
        if self.magnet is not None:
            # A pull towards the recent policy damps cycling, and does not move an equilibrium.
            with torch.no_grad():
                recent = self.magnet(decisions).logits.log_softmax(1)
            gain = gain - ppo.magnet * (probs * (log_probs - recent)).sum(1)

        # The critics.
        loss, figures = -gain, [entropy, kl]
        if self.critic is not None:
            value_loss = (self.critic(decisions, embedding, part.hidden) - returns).square().mean(1)
            loss, figures = loss + ppo.value_weight * value_loss, [value_loss, *figures]
        if self.action_critic is not None:
            action_values = self.action_critic(decisions, part.hidden)
            error = action_value_loss(
                action_values, decisions, part.log_probs, part.choices, part.action_targets
            )
            loss = loss + ppo.value_weight * error - (probs * judged).sum(1)
        means = [(weight * each.detach()).mean() for each in figures]
        return sum(side, (weight * loss).mean()), [*means, *side]

    def state(self) -> dict[str, Tensor]:
        magnet = {} if self.magnet is None else self.magnet.model.state_dict(prefix="magnet.")
        return super().state() | magnet

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        if self.magnet is not None:
            self.magnet.load_tensors(under("magnet.", state))

    def _draw(self, decisions: Decisions, random: np.random.Generator) -> tuple[Draws, Any]:
        """An action for each decision, and the model's embedding."""
        logits, embedding = self.network.legal_logits(decisions)
        (legal_logits,) = download(logits)
        check_finite(legal_logits.sum())
        return draw(legal_logits, decisions.starts, random), embedding

    def _values(self, positions: Sequence[Position], embeddings: Sequence[Any]) -> np.ndarray:
        """[steps, games, seats] No move waits for the critic, so it judges many steps in a pass."""
        games, parts = len(positions[0].seat), []
        most = JUDGED_AT_ONCE if self.ranks.device.type == "cpu" else JUDGED_AT_ONCE_ON_A_GPU
        for first in range(0, len(positions), together := max(most // games, 1)):
            some = slice(first, first + together)
            decisions = Decisions.for_a_critic([each.decisions for each in positions[some]])
            hidden = np.concatenate([each.hidden for each in positions[some]])
            embedding = None if embeddings[0] is None else torch.cat([*embeddings[some]])
            parts.append(self.critic(decisions, embedding, hidden))
        (values,) = download(torch.cat(parts))
        check_finite(values.sum())
        return values.reshape(len(positions), games, -1)

    def _charge(self, step: Transition[Any]) -> np.ndarray:
        """What `avoid` charges for each chosen action. It settles near ties against bad habits."""
        decisions, charged = step.position.decisions, np.flatnonzero(self._prices)
        chosen = decisions.features[(decisions.starts[:-1] + step.choices)[:, None], charged]
        return (chosen * self._prices[charged]).sum(1)

    def _in_phase(self, decisions: Decisions, phase: str) -> np.ndarray:
        phases = self.game.observation.records(decisions.observation)["phase"]
        return phases[:, self.game.phases.index(phase)] == 1

    def _by_phase(self, decisions: Decisions, own: Mapping[str, float], usual: float) -> np.ndarray:
        """[decisions] The weight of each one's phase, or the usual one."""
        weights = np.full(len(decisions.observation), usual, np.float32)
        for phase, weight in own.items():
            weights[self._in_phase(decisions, phase)] = weight
        return weights
