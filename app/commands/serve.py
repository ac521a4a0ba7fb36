"""`paizhuo serve`."""

import contextlib
import sys
from typing import Annotated

import typer

from ..common import options


def run(
    game: options.GameName,
    agent: options.AgentName,
    http: Annotated[
        int | None,
        typer.Option(
            metavar="PORT", min=0, max=65535, help="Answer POST /move here; 0 takes a free port."
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Seeds the agent's own chance.", show_default="any")
    ] = None,
    allow_code: options.AllowCode = False,
) -> None:
    """Answer each line of JSON that holds a position with the agent's move."""
    from ... import agents, envs
    from ..bot.streams import answer_lines

    answers = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):  # what a user's agent prints is no answer
        player = agents.load(agent, game, seed=seed)
        # This refuses a game without positions, and loads the kernels before the first request.
        envs.View.from_record(envs.Table(game, 0).view().record())
        if http is None:
            answer_lines(player, sys.stdin.buffer, answers)
            return
        from ..bot.web import application  # the web libraries are slow to import
        from ..common.loopback import serve

        def announce(address: str) -> None:
            line = f"{player.name} answers POST {address}move until you press Ctrl-C."
            print(line, file=answers, flush=True)

        serve(application(player), http, announce)
