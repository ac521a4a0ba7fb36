"""A learned best response: what it wins is a lower bound on an agent's exploitability."""

from pathlib import Path

from ..agents.core.names import as_text
from ..agents.shipped import frozen_name
from ..arena.play.entrants import load_entrants
from ..envs import Rules, get_game
from .config.load import load_config, shipped_configs
from .config.schema import Config, validated
from .run.warm_start import completed
from .settings import Schedule

DECISIONS_A_MINUTE = 1_000_000
"""Roughly, on one core. It sets the length of the schedules."""


def response_config(
    game: str, agent: str | Path, rules: Rules = None, minutes: float = 10, seed: int = 0
) -> Config:
    """A config that trains PPO for `minutes` against a frozen `agent`, given by name or path.

    It starts from `best`, since a stronger rival finds more. Pass the result to `train`.

    >>> response_config("gelin", "heuristic", minutes=5).opponent
    'heuristic'
    """
    played = get_game(game)
    load_entrants([agent], game, rules)  # refuses one that was trained for other rules
    rival = as_text(agent)
    shipped = game in shipped_configs()
    base = (
        load_config(shipped_configs()[game], ["start_from=best"]) if shipped else Config(game=game)
    )
    changes = {
        "rules": played.rulebook.resolve(rules),
        "opponent": rival,
        "minutes": float(minutes),
        "seed": seed,
        "anneal_decisions": round(minutes * DECISIONS_A_MINUTE) + 1 if 0 < minutes < 1e9 else 1,
        "evaluation": {"opponents": [rival]},
    }
    if shipped:
        settled = Schedule(start=base.ppo.entropy.end, end=base.ppo.entropy.end / 2)
        changes |= {
            "best": frozen_name(played, rules),
            "learning_rate": Schedule(start=1e-3, end=2e-4),
            # Against a fixed opponent nothing cycles, so nothing needs damping.
            "ppo": base.ppo.model_copy(update={"entropy": settled, "magnet": 0.0}),
        }
    return completed(validated(dict(base) | changes))
