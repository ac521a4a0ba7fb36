"""Reads a config from a shipped name or a TOML file, with overrides."""

from collections.abc import Iterable
from pathlib import Path

from ...agents.migrations.configs import migrated
from ...envs import InputError
from ...envs.errors import unknown
from ...envs.system.dotted_keys import flattened, without
from ...envs.system.files import parse_toml, read_text
from .inheritance import in_sequence
from .keys import is_inherited, unused, without_effect
from .overrides import in_order, overridden
from .schema import Config, validated

LARGEST_CONFIG = 2**16
"""Bytes."""


def load_config(source: str | Path, overrides: Iterable[str] = ()) -> Config:
    """The config that `source` names: a shipped one, or a TOML file.

    Each override is written as for `--set`. A bad or useless setting raises `InputError`.

    >>> load_config("gelin", ["ppo.clip=0.1", "games=64"]).ppo.clip
    0.1
    """
    file = config_file(source)
    text, is_shipped = read_text(file, LARGEST_CONFIG), file in shipped_configs().values()
    return config_of(text, source, overrides, is_shipped)


def config_of(
    text: str, source: str | Path, overrides: Iterable[str] = (), is_shipped: bool = False
) -> Config:
    """As `load_config`, from the text of a file. `source` is for errors."""
    try:
        settings = parse_toml(text)
    except ValueError as error:
        raise InputError(f"cannot read {source} as TOML: {error}") from error
    changes = in_order(overrides)
    keys = [".".join(names) for names, _ in changes]
    if is_shipped and "start_from" in keys and "stages" not in settings:
        # Its sizes are for a new network, and the user did not choose them.
        settings = without(settings, {*filter(is_inherited, flattened(settings))})
    settings = migrated(settings, unused, without_effect)
    config = validated(overridden(settings, changes, kept=unused(settings)))
    if stages := config.stages:
        configs = dict(zip(stages, config.stage_configs(), strict=True))
        if config.start_from is None:  # otherwise the first network is known once training begins
            in_sequence(configs)
        for key in keys:
            if all(key in flattened(own) for own in stages.values()):
                raise InputError(f"every stage has its own {key}: set stages.NAME.{key}")
    return config


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in (Path(__file__).parents[2] / "configs").glob("*.toml")}


def config_file(source: str | Path) -> Path:
    shipped, path = shipped_configs(), Path(source).expanduser()
    if path.is_file() and source in shipped:
        raise InputError(
            f"{source} is both a shipped config and a file here: write ./{source} for the file, "
            "or rename it"
        )
    if path.is_file():
        return path
    if str(source) in shipped:
        return shipped[str(source)]
    if (path / "config.toml").is_file():
        raise InputError(
            f"{source} is a run, not a config: add --resume, without --out, to go on with it; "
            f"or begin a new run from {path / 'config.toml'}"
        )
    raise InputError(f"{unknown('config', str(source), sorted(shipped))}; nor is it a file")
