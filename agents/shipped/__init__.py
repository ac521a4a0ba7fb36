"""The trained agents that come with the package.

Each release that changed `best` has a folder, which holds only what was new in it. A release is its
own files on top of all earlier ones, and `best` is the latest. A folder is never changed once it
has been released, so that its name goes on meaning the same moves.

A file is named for its rules: `GAME-PRESET.safetensors`, with `+FLAG` or `+OPTION=VALUE` for each
change to the preset. `GAME.safetensors` is for all the rules that have no file of their own in
its release, and takes the place of the game's earlier files. A file's card is the `.md` beside it.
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
    """The release's file for these rules; else its file for any rules; else its nearest."""
    files, book = _files(name, game), game.rulebook
    if not files:
        raise InputError(f"no trained agent is shipped for {game.name}")
    wanted = book.without_pins(book.resolve(rules))

    def fit(file: Path) -> tuple[bool, bool, list[int]]:
        own = rules_of(game, file)
        return own == wanted, own is None, likeness(own or {}, wanted)

    return max(files, key=fit)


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
    """The release's files for the game, with those of earlier releases that it keeps."""
    kept: dict[str, Path] = {}
    for release in RELEASES if name == "best" else RELEASES[: RELEASES.index(name) + 1]:
        files = sorted((FOLDER / release).glob("*.safetensors"))
        new = {f.stem: f for f in files if game.name in (f.stem, f.stem.partition("-")[0])}
        kept = new if game.name in new else kept | new
    return list(kept.values())


def rules_of(game: Game, file: Path) -> dict[str, Any] | None:
    """The rules that the file is named for. None if it is for any."""
    if file.stem == game.name:
        return None
    preset, *changes = file.stem.removeprefix(f"{game.name}-").split("+")
    options = {name: value or True for name, _, value in (each.partition("=") for each in changes)}
    return game.rulebook.resolve({"preset": preset, **options})
