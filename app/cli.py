"""The `paizhuo` command. Each command imports what it needs, so that `--help` is instant."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Train, measure and replay agents for Chinese card games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

AGENT_HELP = "random, heuristic, a run's folder, a weights file, or module:function."
GameName = Annotated[str, typer.Argument(metavar="GAME", help="The game's name, such as banzipao.")]
RulesText = Annotated[
    str | None,
    typer.Option("--rules", help="A preset, options, or both: house,two_bombs=true."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@app.command()
def train(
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
    as_json: AsJson = False,
) -> None:
    """Train an agent by self-play."""
    from . import training

    training.run(config, minutes, out, settings or [], resume, rules, seed, as_json)


@app.command()
def arena(
    game: GameName,
    agent: Annotated[str, typer.Argument(metavar="A", help=AGENT_HELP)],
    opponent: Annotated[str, typer.Argument(metavar="B", help=AGENT_HELP)],
    deals: Annotated[int, typer.Option(help="How many deals, or matches.")] = 10_000,
    rules: RulesText = None,
    seed: Annotated[int, typer.Option(help="Chooses the deals.")] = 0,
    match: Annotated[bool, typer.Option("--match", help="Play whole matches.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compare two agents on duplicate deals."""
    from . import comparing

    comparing.run(game, agent, opponent, deals, rules, seed, match, as_json)


@app.command()
def solve(
    game: GameName,
    rules: RulesText = None,
    target: Annotated[float, typer.Option(help="Stop at this exploitability.")] = 0.015,
    as_json: AsJson = False,
) -> None:
    """Solve a small game with OpenSpiel's CFR+: gelin --rules mini."""
    from . import solving

    solving.solve(game, rules, target, as_json)


@app.command()
def exploit(
    game: GameName,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)],
    rules: RulesText = None,
    as_json: AsJson = False,
) -> None:
    """Measure an agent in a small game against OpenSpiel's exact best response."""
    from . import solving

    solving.exploit(game, agent, rules, as_json)


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(help="A record, in JSON.")],
    text: Annotated[
        bool, typer.Option("--text", help="Print it in the terminal, which is the default.")
    ] = True,
    seat: Annotated[
        int | None, typer.Option(help="Show only what this seat saw.", show_default="all cards")
    ] = None,
) -> None:
    """Show a recorded deal or match, move by move."""
    from ..envs import load_record
    from .replaying import transcript

    print(transcript(load_record(file), seat))


@app.command()
def demo(
    config: Annotated[str, typer.Argument(help="A shipped config or a TOML file.")] = "banzipao",
    minutes: Annotated[float, typer.Option(help="How long to train.")] = 2,
    deals: Annotated[int, typer.Option(help="How many deals to measure on.")] = 5000,
) -> None:
    """Train briefly, measure the agent against the baselines, and show a deal that it played."""
    from . import demonstration

    demonstration.run(config, minutes, deals)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        app()
    except Exception as error:
        from ..envs import InputError

        if not isinstance(error, InputError | OSError | FloatingPointError):
            raise
        sys.exit(f"error: {error}")
