"""`paizhuo advise`."""

import json
from pathlib import Path

from ... import agents
from ...envs import InputError, View, load_record
from ..table.review.hints import likely_moves


def run(file: Path, agent: str, seed: int, as_json: bool) -> None:
    view = View.from_record(load_record(file))
    if view.to_move is None:
        raise InputError("the deal is over, so there is no move to advise")
    if view.to_move != view.seat:
        raise InputError(f"seat {view.to_move} is to move, not seat {view.seat}: add its move")
    adviser = agents.load(agent, view.game.name, view.rules, seed)
    advice = sorted(likely_moves(adviser, view.table()), key=lambda each: -each.chance)
    if as_json:
        head = {"game": view.game.name, "rules": view.rules, "seat": view.seat}
        moves = [{"move": move, "probability": chance} for move, chance, _ in advice]
        print(json.dumps(head | {"agent": adviser.name, "moves": moves}))
        return
    rules = view.game.rulebook.describe(view.rules)
    print(f"{view.render()}\n\nThe likeliest moves of {adviser.name}, under the rules {rules}:")
    for move, chance, _ in advice:
        print(f"{chance:6.0%}  {move}")
