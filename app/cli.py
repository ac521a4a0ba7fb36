"""The `paizhuo` command. Each command imports what it needs, so that `--help` is instant."""

import json
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from .common.streams import safe_streams

app = typer.Typer(
    help="Train, measure and play agents for Chinese card games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

AGENT_HELP = (
    "random, heuristic, rollout, best, best-0.3, search, a run or its weights, "
    "or module:name for a function, a Player or a Model."
)
GameName = Annotated[str, typer.Argument(metavar="GAME", help="The game's name, such as banzipao.")]
RulesText = Annotated[
    str | None,
    typer.Option("--rules", help="A preset, options, or both: house,two_bombs=true."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
AgentName = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)]
Deals = Annotated[int, typer.Option(help="How many deals, or matches.")]
DealSeed = Annotated[int, typer.Option(help="Chooses the deals.")]
Workers = Annotated[
    int | None,
    typer.Option(
        help="How many threads or processes share the deals.",
        show_default="every core; 1 for a policy of your own",
    ),
]
AsMatch = Annotated[bool, typer.Option("--match", help="Play whole matches.")]
AsText = Annotated[bool, typer.Option("--text", help="Use the terminal, not the browser.")]
Language = Annotated[
    str | None, typer.Option(help="en or zh.", show_default="the browser's; en in a terminal")
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="On this machine; 0 takes a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")]


def _allow_code(context: typer.Context, allowed: bool) -> bool:
    """It holds for all the weights that the command loads, wherever it loads them."""
    if allowed:
        from ..agents.core.registry import allowing_code

        context.with_resource(allowing_code())
    return allowed


AllowCode = Annotated[
    bool,
    typer.Option(
        "--allow-code",
        callback=_allow_code,
        help="Import the Python modules that weights or a config name.",
    ),
]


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
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Train an agent by self-play."""
    from .commands import train as training

    training.run(config, minutes, out, settings or [], resume, rules, seed, allow_code, as_json)


@app.command()
def arena(
    game: GameName,
    agents: Annotated[list[str], typer.Argument(metavar="A B [C ...]", help=AGENT_HELP)],
    deals: Deals = 10_000,
    rules: RulesText = None,
    seed: DealSeed = 0,
    match: AsMatch = False,
    budget: Annotated[
        int | None, typer.Option(help="Worlds for rollout and search.", show_default="64")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the tables, as CSV and JSON.")
    ] = None,
    save_deal: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Also save this deal's records there.")
    ] = None,
    one_way: Annotated[
        bool, typer.Option("--one-way", help="In Banzipao, seat only A among three of B.")
    ] = False,
    journal: Annotated[
        Path | None, typer.Option(help="Save finished games in this file, and go on from it.")
    ] = None,
    workers: Workers = None,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Compare two agents on duplicate deals, or rate several."""
    from .commands import arena as comparing

    settings = {"deals": deals, "seed": seed, "match": match, "journal": journal}
    settings |= {"workers": workers}
    comparing.run(game, agents, rules, settings, budget, out, save_deal or [], one_way, as_json)


@app.command()
def record(
    game: GameName,
    agent: AgentName,
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="A new file.")],
    deals: Deals = 10_000,
    rules: RulesText = None,
    seed: DealSeed = 0,
    match: AsMatch = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Write the deals of an agent that plays every seat, one record a line."""
    from .commands import record as recording

    recording.run(game, agent, deals, out, rules, seed, match, as_json)


@app.command()
def snapshots(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    deals: Annotated[int, typer.Option(help="How many deals for each pair.")] = 1000,
    most: Annotated[int, typer.Option(help="Play at most this many, evenly spread.")] = 8,
    rules: RulesText = None,
    seed: DealSeed = 0,
    out: Annotated[
        Path | None, typer.Option(help="The picture's file.", show_default="RUN/snapshots.png")
    ] = None,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Play a run's snapshots against each other, and draw its progress and any cycling."""
    from .commands import snapshots as progressing

    progressing.run(run, deals, most, rules, seed, out, as_json)


@app.command()
def skills(
    game: GameName,
    agent: AgentName,
    deals: Deals = 10_000,
    rules: RulesText = None,
    seed: DealSeed = 0,
    workers: Workers = None,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Measure what each of an agent's skills is worth, by swapping only those decisions."""
    from .commands import arena as comparing

    comparing.skills(game, agent, deals, rules, seed, workers, as_json)


@app.command()
def solve(
    game: GameName,
    rules: RulesText = None,
    target: Annotated[float, typer.Option(help="Stop at this exploitability.")] = 0.015,
    out: Annotated[
        Path | None, typer.Option(help="Save the strategy as this weights file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Solve a small game with OpenSpiel's CFR+: gelin --rules mini."""
    from .commands import solve as solving

    solving.solve(game, rules, target, out, as_json)


@app.command()
def exploit(
    game: GameName,
    agent: AgentName,
    rules: RulesText = None,
    minutes: Annotated[
        float | None, typer.Option(help="For each of the two responses.", show_default="5")
    ] = None,
    deals: Annotated[
        int | None, typer.Option(help="The most deals to measure each on.", show_default="10000")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Seeds the response's training.", show_default="0")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The response's run.", show_default="a new one in runs/")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Measure an agent against a best response: exact in a small game, or learned and read."""
    from ..envs import get_game
    from ..envs.tree.nodes import why_too_large
    from .common.output import read_rules

    chosen = read_rules(rules)
    if why_too_large(get_game(game), chosen):
        from .commands import exploit as responding

        deals = 10_000 if deals is None else deals
        responding.run(game, agent, chosen, minutes, deals, seed, out, resume, as_json)
    else:
        from .commands import solve as solving

        learning = {"minutes": minutes, "deals": deals, "seed": seed, "out": out}
        solving.exploit(game, agent, chosen, learning | {"resume": resume or None}, as_json)


@app.command()
def play(
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", help="The page also offers a choice.")
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="AGENT", help=AGENT_HELP, show_default="best"),
    ] = None,
    rules: RulesText = None,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals.", show_default="any")] = None,
    seat: Annotated[int, typer.Option(help="Your seat.")] = 0,
    match: AsMatch = False,
    text: AsText = False,
    language: Language = None,
    port: Port = 0,
    allow_code: AllowCode = False,
    no_browser: NoBrowser = False,
) -> None:
    """Sit down against the agents."""
    from .commands import play as commands

    venue = commands.Venue(text, language, port, not no_browser)
    commands.play(game, agents or [], rules, seed, seat, match, venue)


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(help="A record, or a data set with one on each line.")],
    deal: Annotated[
        int, typer.Option(metavar="K", help="Which of a data set's deals or matches, from 0.")
    ] = 0,
    seat: Annotated[
        int | None, typer.Option(help="Show only what this seat saw.", show_default="all cards")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="Mark where it would have played otherwise.", show_default="best"),
    ] = None,
    text: AsText = False,
    language: Language = None,
    port: Port = 0,
    allow_code: AllowCode = False,
    no_browser: NoBrowser = False,
) -> None:
    """Step through a recorded deal or match. Into a pipe or a file, it is printed."""
    from .commands import play as commands

    piped = not (sys.stdout.isatty() or port or no_browser)
    venue = commands.Venue(text or piped, language, port, not no_browser)
    commands.replay(file, deal, seat, agent, venue)


@app.command()
def advise(
    file: Annotated[Path, typer.Argument(help="A position from one seat's knowledge, in JSON.")],
    agent: Annotated[str, typer.Option(help=AGENT_HELP)] = "best",
    seed: Annotated[int, typer.Option(help="Seeds the agent's own chance.")] = 0,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Give the likeliest moves for your own hand and the moves so far."""
    from .commands import advise as advising

    advising.run(file, agent, seed, as_json)


@app.command()
def demo(
    config: Annotated[str, typer.Argument(help="A shipped config or a TOML file.")] = "banzipao",
    minutes: Annotated[float, typer.Option(help="How long to train.")] = 2,
    deals: Annotated[int, typer.Option(help="How many deals to measure on.")] = 5000,
    allow_code: AllowCode = False,
) -> None:
    """Train briefly, measure the agent against the baselines, and show a deal that it played."""
    from .commands import demo as demonstration

    demonstration.run(config, minutes, deals, allow_code)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def notebooks(
    context: typer.Context,
    folder: Annotated[Path, typer.Option(help="Where your copies are.")] = Path(
        "paizhuo-notebooks"
    ),
    copy_only: Annotated[bool, typer.Option("--copy-only", help="Do not start Jupyter.")] = False,
) -> None:
    """Open copies of the notebooks in JupyterLab, which is given any other options."""
    from .commands import notebooks

    notebooks.run(folder, copy_only, context.args)


def main() -> None:
    # Torch's idle threads would otherwise spin, and hold up other runs on the same cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        with safe_streams():
            app()
    except Exception as error:
        from ..envs import InputError

        if not isinstance(error, InputError | OSError | FloatingPointError | MemoryError):
            raise
        sys.exit(f"error: {str(error) or 'out of memory'}{_kept_record(error)}")


def _kept_record(error: Exception) -> str:
    """Where the deal on which an agent failed has been saved, if the error has one."""
    from ..envs import PolicyError
    from .common.output import save_new_record

    if not isinstance(error, PolicyError) or error.record is None:
        return ""
    try:
        return f"; the deal is saved as {save_new_record(error.record, 'failed-deal')}"
    except OSError:
        return f"; the deal is {json.dumps(error.record)}"
