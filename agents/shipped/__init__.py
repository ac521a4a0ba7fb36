"""The trained agents that come with the package.

Each release that changed `best` has a folder, which holds only what was new in it. A release is its
own files on top of all earlier ones, and `best` is the latest. A folder is never changed once it
has been released, so that its name goes on meaning the same moves.

`GAME.safetensors` is for every rulebook, and takes the place of all the game's earlier files. Any
other is named for its rules: `GAME-PRESET.safetensors`, with `+FLAG` or `+OPTION=VALUE` for each
change to the preset. A file's card is the `.md` file beside it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...envs import Game, InputError, Rules
from ...envs.options import likeness

FOLDER = Path(__file__).parent
RELEASES = ("best-0.3", "best-0.4")
NAMES = ("best", *RELEASES)


def has_weights(game: Game) -> bool:
    return bool(_files("best", game))


def weights_of(name: str, game: Game, rules: Rules) -> Path:
    """Of the weights that `name` has, those whose rules share the most options with these."""
    files, wanted = _files(name, game), game.rulebook.resolve(rules)
    if not files:
        raise InputError(f"no trained agent is shipped for {game.name}")
    return max(files, key=lambda file: likeness(rules_of(game, file) or {}, wanted))


def frozen_name(game: Game, rules: Rules | Sequence[Rules]) -> str:
    """The earliest release that plays as today's `best` does under these rules, or this mix."""
    mix: Any = rules if isinstance(rules, list | tuple) else [rules]
    today = [weights_of("best", game, each) for each in mix]
    return next(
        release
        for release in RELEASES
        if _files(release, game) and [weights_of(release, game, each) for each in mix] == today
    )


def _files(name: str, game: Game) -> list[Path]:
    latest: dict[str, Path] = {}
    for release in RELEASES if name == "best" else RELEASES[: RELEASES.index(name) + 1]:
        if (for_all := FOLDER / release / f"{game.name}.safetensors").exists():
            latest = {for_all.stem: for_all}
        latest |= {file.stem: file for file in _for_some_rules(FOLDER / release, game)}
    return list(latest.values())


def _for_some_rules(folder: Path, game: Game) -> list[Path]:
    return sorted(folder.glob(f"{game.name}-*.safetensors"))


def rules_of(game: Game, file: Path) -> dict[str, Any] | None:
    """None if it is for all of them."""
    if file.stem == game.name:
        return None
    preset, *changes = file.stem.removeprefix(f"{game.name}-").split("+")
    options = {name: value or True for name, _, value in (each.partition("=") for each in changes)}
    return game.rulebook.resolve({"preset": preset, **options})
