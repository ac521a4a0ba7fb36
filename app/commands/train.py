"""`paizhuo train`."""

import contextlib
import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..common.options import AllowCode, AsJson, RulesText, read_rules
from ..common.output import print_result

if TYPE_CHECKING:
    from ...train import Config, RunFolder


def run(
    config: Annotated[str, typer.Argument(help="A shipped name such as banzipao, or a TOML file.")],
    minutes: Annotated[
        float | None, typer.Option(help="The run's whole length, time before --resume included.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder.", show_default="a new one in runs/")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a config key.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in --out, or the config's latest.")
    ] = False,
    rules: RulesText = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the deals and the network.")] = None,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Train an agent by self-play."""
    from ...train import RunFolder, load_config
    from ...train.distributed.mirrors import mirrored
    from ...train.distributed.ranks import is_writer, joined
    from ..common.training import clock, code_typed, refuse_code, train_with_progress

    changes = _changes({"minutes": minutes, "seed": seed}, rules, settings or [])
    with contextlib.ExitStack() as stack:
        with joined() as ranks, ranks.starting():
            is_run = RunFolder(config).config.is_file
            names_run = resume and out is None and ranks.from_writer(is_run)
            chosen = RunFolder.chosen(Path(config).stem, Path(config) if names_run else out, resume)
            folder = stack.enter_context(mirrored(ranks, stack.enter_context(chosen), resume))
            if not resume:
                loaded = load_config(config, changes)
            elif names_run:
                loaded = folder.saved_config(changes)
            else:
                loaded = _resumed_config(config, folder, changes, found_by_name=out is None)
            if not allow_code:
                refuse_code(loaded, code_typed(settings or []))
        report = train_with_progress(loaded, folder, resume)
    trained = f"Trained on {report.decisions:,} decisions in {clock(report.seconds)}: {folder.path}"
    spent = f"{folder.path} has used its budget; raise --minutes (or updates) to train it further."
    if is_writer():
        data = {"run": str(folder.path), **report._asdict()}
        print_result(as_json, data, trained if report.figures else spent)


def _changes(flags: Mapping[str, Any], rules: str | None, settings: Sequence[str]) -> list[str]:
    """All that the command line changes, in the form of `--set`."""
    from ...envs import InputError
    from ...train.config.overrides import split_setting

    changes = {f"--{key}": [f"{key}={each}"] for key, each in flags.items() if each is not None}
    if rules is not None and rules.lstrip().startswith(("[", "［")):
        changes["--rules"] = [f"rules={rules}"]
    elif rules is not None:
        options = (read_rules(rules) or {}).items()
        changes["--rules"] = [f"rules.{name}={json.dumps(each)}" for name, each in options]
    keys = [split_setting(setting)[0] for setting in settings]
    for flag, its_changes in changes.items():
        for key in (split_setting(change)[0] for change in its_changes):
            if key in keys or key[:1] in keys:
                raise InputError(f"{flag} and --set both give {key[0]}: use one of them")
    return [*itertools.chain(*changes.values()), *settings]


def _resumed_config(
    source: str, folder: "RunFolder", changes: Sequence[str], found_by_name: bool
) -> "Config":
    """The config that a run goes on by, when the command names a file or a shipped config.

    A release may retune a shipped config, so its name only says which kind of run is meant.
    """
    from ...envs import InputError
    from ...train.config.load import config_file, load_config, shipped_configs
    from ...train.run.folder import resumed
    from ...train.run.warm_start import completed

    if config_file(source) not in shipped_configs().values():
        return resumed(load_config(source, changes), folder)
    shipped, saved = load_config(source), folder.saved_config()
    if shipped.game != saved.game:
        raise InputError(f"the run in {folder.path} is of {saved.game}, not of {shipped.game}")
    config = folder.saved_config(changes)
    if not found_by_name:
        meant = completed(load_config(source, changes), folder)
        for key in ("algorithm", "rules"):
            if getattr(meant, key) != getattr(config, key):
                raise folder.refusal((key, getattr(config, key), getattr(meant, key)))
    return config
