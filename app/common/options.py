"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _allow_code(context: typer.Context, allowed: bool) -> bool:
    """Allow it for all the weights that the command loads, wherever it loads them."""
    if allowed:
        from ...agents.core.registry import allowing_code

        context.with_resource(allowing_code())
    return allowed


AGENT_HELP = (
    "random, heuristic, rollout, best, best-0.3, search, a run or its weights, "
    "module:name for a function, a Player or a Model, 'exec:COMMAND' for a program, "
    "or A+B for a team."
)
GameName = Annotated[str, typer.Argument(metavar="GAME", help="The game's name, such as banzipao.")]
AgentName = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)]
AgentNames = Annotated[list[str], typer.Argument(metavar="A B [C ...]", help=AGENT_HELP)]
RulesText = Annotated[
    str | None,
    typer.Option("--rules", help="A preset, options, or both: house,two_bombs=true."),
]
Deals = Annotated[int, typer.Option(help="How many deals, or matches.")]
DealSeed = Annotated[int, typer.Option(help="Chooses the deals.")]
AsMatch = Annotated[bool, typer.Option("--match", help="Play whole matches.")]
JournalFile = Annotated[
    Path | None, typer.Option(help="Save finished games in this file, and go on from it.")
]
Workers = Annotated[
    int | None,
    typer.Option(
        help="How many threads or processes share the deals.",
        show_default="every core; 1 for a policy of your own",
    ),
]
AllowCode = Annotated[
    bool,
    typer.Option(
        "--allow-code",
        callback=_allow_code,
        help="Run the Python modules and the programs that weights or a config name.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

AsText = Annotated[bool, typer.Option("--text", help="Use the terminal, not the browser.")]
Language = Annotated[
    str | None, typer.Option(help="en or zh.", show_default="the browser's; en in a terminal")
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="On this machine; 0 takes a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")]


def read_rules(text: str | None) -> dict[str, Any] | None:
    """The options that `--rules` gives, as `standard,decks=1` or as a JSON object."""
    from ...envs import InputError
    from ...envs.options import read_options
    from ...envs.system.files import parse_json

    if text is None:
        return None
    if not text.lstrip().startswith(("{", "｛")):
        return read_options(text)
    try:
        return parse_json(text)
    except ValueError as error:
        raise InputError(f"--rules is not valid JSON: {error}") from error


def check_display(text: bool, language: str | None, port: int, no_browser: bool) -> None:
    """Refuse options of the card table that do not go together, and an unknown language."""
    from ...envs.errors import InputError, checked_language

    if text and (port or no_browser):
        raise InputError("--port and --no-browser are for the page, and --text serves none")
    checked_language(language or "en")
