"""The trained agents that come with the package: `GAME-PRESET.safetensors`, each with its card."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...envs import Game, InputError

FOLDER = Path(__file__).parent


def best_weights(game: Game, rules: Mapping[str, Any]) -> Path:
    """Those of the preset that shares the most options with these rules."""
    presets = game.rulebook.presets
    files = {name: FOLDER / f"{game.name}-{name}.safetensors" for name in presets}
    shipped = [name for name in presets if files[name].is_file()]
    if not shipped:
        raise InputError(f"no trained agent is shipped for {game.name}")

    def likeness(name: str) -> list[int]:
        same = [value == rules[option] for option, value in presets[name].items()]
        return [sum(same), *same]

    return files[max(shipped, key=likeness)]
