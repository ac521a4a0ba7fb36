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
    language: Annotated[str, typer.Option(help="en or zh.")] = "en",
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """From your hand and the moves so far, say what each move is worth and where cards lie."""
    from ... import agents
    from ...envs import InputError, View, load_record
    from ...envs.errors import checked_language
    from ...envs.messages import join, message, translate
    from ..table.review import sentences
    from ..table.review.hints import Adviser, is_same, value_of

    checked_language(language)
    try:
        view = View.from_record(load_record(file))
        if view.to_move is None:
            raise InputError(message("the deal is over, so there is no move to advise"))
        if view.to_move != view.seat:
            seats = {"other": view.to_move, "seat": view.seat}
            raise InputError(
                message("seat {other} is to move, not seat {seat}: add its move", **seats)
            )
    except InputError as error:
        raise InputError(translate(error.message, language)) from None
    adviser = Adviser(agents.load(agent, view.game.name, view.rules, seed), view.rules)
    hint = adviser.hint(view)
    rules = message("under the rules {rules}", rules=view.game.rulebook.describe(view.rules))
    details = sentences.write_sections(sentences.details(hint, hint.values))
    advice = translate(join("\n\n", [sentences.write_hint(hint, adviser.name), details]), language)
    likeliest = sorted(hint.chances, key=lambda move: -hint.chances[move])
    values = [value_of(view, move, hint.values) for move in likeliest]
    values += [it for it in hint.values if not any(is_same(view, it.move, to) for to in likeliest)]
    moves = [
        each._asdict()
        | {"probability": hint.chances.get(each.move, 0), "goal": sentences.goal_chance(view, each)}
        for each in values
    ]
    position = {"game": view.game.name, "rules": view.rules, "seat": view.seat}
    opinion = {"advised": hint.values[0].move, "unit": sentences.stakes_of(view).units}
    opinion |= {"moves": moves, "beliefs": hint.beliefs.to_dict("index"), "text": advice}
    table = translate(join("\n  ", [view.render(), rules]), language)
    print_result(as_json, position | {"agent": adviser.name} | opinion, table, "", advice)
