"""`paizhuo play`."""

from typing import Annotated

import typer

from ..common import options


def run(
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", help="The page also offers a choice.")
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="AGENT", help=options.AGENT_HELP, show_default="best"),
    ] = None,
    rules: options.RulesText = None,
    seed: Annotated[int | None, typer.Option(help="Chooses the deals.", show_default="any")] = None,
    seat: Annotated[int, typer.Option(help="Your seat.")] = 0,
    match: options.AsMatch = False,
    text: options.AsText = False,
    language: options.Language = None,
    port: options.Port = 0,
    allow_code: options.AllowCode = False,
    no_browser: options.NoBrowser = False,
) -> None:
    """Sit down against the agents."""
    from ...envs import InputError
    from ..table.play.lobby import Lobby
    from ..table.terminal.play import play

    options.check_display(text, language, port, no_browser)
    if text and agents and len(agents) > 1:
        raise InputError("the terminal has no menu of opponents, so --text takes one --agent")
    lobby = Lobby(game, agents or [], options.read_rules(rules), seed, seat, match)
    if text:
        play(lobby.sit(lobby.default), language or "en", lobby)
    else:
        from ..table.web import routes, server  # the web libraries are slow to import

        server.serve(routes.for_play(lobby), port, not no_browser, language)
