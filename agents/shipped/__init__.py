"""The trained agents that come with the package.

Each release that changed `best` has a folder, which holds only what was new in it. A release is its
own files on top of all earlier ones, and `best` is the latest. A folder is never changed once it
has been released, so that its name goes on meaning the same moves.

A file is named for its rules: `GAME-PRESET.safetensors`, with `+FLAG` or `+OPTION=VALUE` for each
change to the preset. Its card is the `.md` file beside it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...envs import Game, InputError, Rules

FOLDER = Path(__file__).parent
RELEASES = ("best-0.3", "best-0.4")
NAMES = ("best", *RELEASES)


def weights_of(name: str, game: Game, rules: Rules) -> Path:
    """Of the weights that `name` has, those whose rules share the most options with these."""
    files, wanted = _files(name, game), game.rulebook.resolve(rules)
    if not files:
        raise InputError(f"no trained agent is shipped for {game.name}")

    def likeness(file: Path) -> list[int]:
        same = [value == wanted[option] for option, value in files[file].items()]
        return [sum(same), *same]

    return max(files, key=likeness)


def frozen_name(game: Game, rules: Rules | Sequence[Rules]) -> str:
    """The earliest release that plays as today's `best` does under these rules, or this mix."""
    mix: Any = rules if isinstance(rules, list | tuple) else [rules]
    today = [weights_of("best", game, each) for each in mix]
    return next(
        release
        for release in RELEASES
        if _files(release, game) and [weights_of(release, game, each) for each in mix] == today
    )


def _files(name: str, game: Game) -> dict[Path, dict[str, Any]]:
    """Each file's rules."""
    releases = RELEASES if name == "best" else RELEASES[: RELEASES.index(name) + 1]
    pattern = f"{game.name}-*.safetensors"
    latest = {
        file.stem: file for each in releases for file in sorted((FOLDER / each).glob(pattern))
    }
    return {file: rules_of(game, file) for file in latest.values()}


def rules_of(game: Game, file: Path) -> dict[str, Any]:
    preset, *changes = file.stem.removeprefix(f"{game.name}-").split("+")
    options = {name: value or True for name, _, value in (each.partition("=") for each in changes)}
    return game.rulebook.resolve({"preset": preset, **options})
