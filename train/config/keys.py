"""Which keys a config uses, judged from its plain tables before they are validated."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from ...agents.models import MODELS
from ...agents.neural.settings import SHORT_KEYS, parameters
from ...envs import GAMES
from ...envs.system.dotted_keys import flattened, merged, without
from ..algorithms import ALGORITHMS
from ..algorithms.base import section_name
from ..algorithms.critic import CriticSettings
from ..settings import RunSettings

CRITIC_KEYS = tuple(CriticSettings.model_fields)
_PAIRS = {f"network.{key}": f"network.settings.{key}" for key in SHORT_KEYS}
_PAIRS["evaluation.seconds"] = "evaluation.updates"
ALTERNATIVES = _PAIRS | {other: one for one, other in _PAIRS.items()}
"""Keys that say the same thing in two ways, so that to give one takes the other out."""


def is_inherited(key: str) -> bool:
    """Whether a run that does not give this dotted key takes it from what it starts from."""
    table, _, name = key.partition(".")
    return table in ("network", "search") or name in (*CRITIC_KEYS, "action_critic_width")


def defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Every key that a config with these settings' algorithm has."""
    sections = _sections_of(settings.get("algorithm", "ppo"))
    own = {
        name: kind.model_construct().model_dump() if kind else {} for name, kind in sections.items()
    }
    return RunSettings.model_construct().model_dump(exclude={"game"}) | own


def unused(settings: Mapping[str, Any]) -> set[str]:
    """The dotted keys that its algorithm or its model does not take, or that have no effect."""
    sections = _sections_of(settings.get("algorithm", "ppo"))
    tables = {name: each for name, each in settings.items() if isinstance(each, dict)}
    found = tables.keys() - RunSettings.model_fields.keys() - sections.keys()
    for name, kind in sections.items():
        strange = tables.get(name, {}).keys() - kind.model_fields.keys() if kind else ()
        found |= {f"{name}.{key}" for key in strange}
    model = tables.get("network", {}).get("kind", "options")
    taken = parameters(MODELS.find(model)) if model in MODELS else ()
    found |= {f"network.{key}" for key in SHORT_KEYS if key not in taken}
    return found | without_effect(settings).keys()


def without_effect(settings: Mapping[str, Any]) -> dict[str, str]:
    """The keys that are not at their defaults and yet would change nothing, each with why."""
    flat, algorithm = flattened(settings), settings.get("algorithm", "ppo")
    if not (algorithm in ALGORITHMS and ALGORITHMS.is_built_in(algorithm)):
        return {}
    usual = flattened(defaults(settings))
    changed = [key for key, value in flat.items() if usual.get(key, value) != value]
    reasons = _no_stage_uses(settings, changed) if settings.get("stages") else _idle_keys(flat)
    return {key: reasons[key] for key in changed if key in reasons}


def _no_stage_uses(settings: Mapping[str, Any], keys: Iterable[str]) -> dict[str, str]:
    shared, stages = without(settings, {"stages"}), settings["stages"]
    if not isinstance(stages, dict) or not all(isinstance(own, dict) for own in stages.values()):
        return {}
    by_stage = [unused(merged(shared, own)) for own in stages.values()]
    return {
        key: "no stage uses it"
        for key in keys
        if not key.startswith("network.")
        and all({key, key.partition(".")[0]} & each for each in by_stage)
    }


def _idle_keys(flat: Mapping[str, Any]) -> dict[str, str]:
    reasons, kind, game = {}, flat.get("network.kind", ""), flat.get("game")
    if not flat.get("ppo.magnet"):
        reasons["ppo.magnet_updates"] = "ppo.magnet is 0"
    if flat.get("repeats", 1) != 1:
        keys = (*CRITIC_KEYS, "gae_lambda", "value_weight", "action_critic_width")
        keys = [f"ppo.{key}" for key in keys] + [k for k in flat if "ppo.gae_lambda_of" in k]
        reasons |= dict.fromkeys(keys, "with repeats there is no critic")
    if kind in MODELS and MODELS.find(kind).tabular:
        keys = (f"{name}.{key}" for name in ("ppo", "imitate") for key in CRITIC_KEYS)
        reasons |= dict.fromkeys(keys, f"the {kind} model brings its own critic")
    if isinstance(game, str) and game in GAMES and not GAMES[game].mixed_strategy:
        reasons["network.cutoff"] = f"in {game} an agent takes its likeliest action"
    if (name := flat.get("algorithm", "")) in ALGORITHMS and not ALGORITHMS.find(
        name
    ).learns_policy:
        reasons["network.cutoff"] = f"an agent of {name} takes its best action"
    return reasons


def _sections_of(algorithm: Any) -> Mapping[str, type[BaseModel] | None]:
    """The algorithm's tables. One is None if its keys cannot be known without importing code."""
    if algorithm in ALGORITHMS:
        return ALGORITHMS.find(algorithm).sections(algorithm)
    return {section_name(algorithm): None} if isinstance(algorithm, str) else {}
