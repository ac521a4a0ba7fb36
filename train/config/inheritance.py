"""Fills in what a config leaves open, from the run or the stage that it starts from."""

from collections.abc import Mapping
from typing import Any

from ...agents.weights.growth import can_grow
from ...envs import InputError
from ...envs.system.dotted_keys import flattened, merged, without
from .keys import ALTERNATIVES, is_inherited, unused, without_effect
from .schema import Config, in_stage, validated


def inheriting(config: Config, source: Mapping[str, Any]) -> Config:
    """The config with the source's rules and sizes, where it gives none and has a use for them."""
    given = config.given()
    given["network"] = {key: each for key, each in given["network"].items() if each is not None}
    tables = (given.keys() & source.keys()) - {"rules", "stages"}
    offered = {name: source[name] for name in tables if isinstance(source[name], dict)}
    own, together = flattened(given), merged(offered, given)
    left_out = {
        *(
            key
            for key in flattened(offered)
            if not is_inherited(key) or ALTERNATIVES.get(key) in own
        ),
        *(key for key in unused(together) if not key.startswith("network.")),
        *without_effect(together),
    }
    offered = {name: without(table, left_out, f"{name}.") for name, table in offered.items()}
    rules = {"rules": source["rules"]} if "rules" in source else {}
    return validated(rules | merged(offered, given))


def in_sequence(stages: Mapping[str, Config]) -> list[Config]:
    """Each stage with the network that it will have. One that cannot follow the last is refused."""
    done: list[Config] = []
    for name, stage in stages.items():
        if done:
            before = done[-1].network
            with in_stage(name):
                stage = inheriting(stage, {"network": before.model_dump(exclude_none=True)})
            is_same = stage.network.model_copy(update={"cutoff": before.cutoff}) == before
            if not is_same and not can_grow(before, stage.network):
                raise InputError(
                    f"stages share one model, so stage {name} may only change its cutoff or "
                    "grow it: by more blocks, or by multiples of its widths"
                )
        done.append(stage)
    return done
