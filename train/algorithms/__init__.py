"""The algorithms, by name. `docs/models.md` says how to add your own."""

from ..rollouts.examples import minibatches
from ..settings import Schedule, Section
from .base import ALGORITHMS, Algorithm, UpdateStatistics
from .belief_training import BeliefTraining
from .descent import ExploitabilityDescent
from .dmc import DeepMonteCarlo
from .imitate import Imitation
from .ppo import PPO

ALGORITHMS.build_in("ppo", PPO)
ALGORITHMS.build_in("dmc", DeepMonteCarlo)
ALGORITHMS.build_in("sb3", f"{__name__}.maskable_ppo:PoolPPO")  # Stable-Baselines3 is optional
ALGORITHMS.build_in("guide", BeliefTraining)
ALGORITHMS.build_in("descent", ExploitabilityDescent)
ALGORITHMS.build_in("imitate", Imitation)


def register(name: str, cls: type[Algorithm]) -> None:
    """Let a config name your subclass of `Algorithm`, as `algorithm = name`.

    Its settings are then in the table of that name. A name may be registered again.
    """
    ALGORITHMS.register(name, cls)


__all__ = ["Algorithm", "Schedule", "Section", "UpdateStatistics", "minibatches", "register"]
