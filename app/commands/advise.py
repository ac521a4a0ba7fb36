"""`paizhuo advise`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import print_result


def run(
    file: Annotated[Path, typer.Argument(help="A position from one seat's knowledge, in JSON.")],
    agent: Annotated[str, typer.Option(help=options.AGENT_HELP)] = "best",
    seed: Annotated[int, typer.Option(help="Seeds the agent's own chance.")] = 0,
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Give the likeliest moves for your own hand and the moves so far."""
    from ... import agents
    from ...envs import InputError, View, load_record
    from ..table.review.hints import likely_moves

    view = View.from_record(load_record(file))
    if view.to_move is None:
        raise InputError("the deal is over, so there is no move to advise")
    if view.to_move != view.seat:
        raise InputError(f"seat {view.to_move} is to move, not seat {view.seat}: add its move")
    adviser = agents.load(agent, view.game.name, view.rules, seed)
    advice = sorted(likely_moves(adviser, view.table()), key=lambda each: -each.chance)
    position = {"game": view.game.name, "rules": view.rules, "seat": view.seat}
    moves = [{"move": each.move, "probability": each.chance} for each in advice]
    rules = view.game.rulebook.describe(view.rules)
    print_result(
        as_json,
        position | {"agent": adviser.name, "moves": moves},
        f"{view.render()}\n\nThe likeliest moves of {adviser.name}, under the rules {rules}:",
        *(f"{each.chance:6.0%}  {each.move}" for each in advice),
    )
