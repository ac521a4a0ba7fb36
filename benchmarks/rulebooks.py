"""An agent against the heuristic under many of a game's rulebooks, with and without the history."""

import random

import typer
from timing import print_table

from paizhuo import agents, arena, envs

MIXES = 30


def rulebooks(game: envs.Game) -> dict[str, list[str]]:
    book, chance = game.rulebook, random.Random(0)
    options = {name: each.choices for name, each in book.options.items() if not each.pins_deal}
    changed = [
        {"preset": preset, name: choice}
        for preset in book.presets
        for name, choices in options.items()
        for choice in choices
        if choice != book.resolve(preset)[name]
    ]
    mixes = [{name: chance.choice(each) for name, each in options.items()} for _ in range(MIXES)]
    groups = {"presets": book.presets, "one change to a preset": changed, "seeded mixes": mixes}
    return {name: [*dict.fromkeys(map(book.describe, each))] for name, each in groups.items()}


def main(game: str = "shengji", agent: str = "best", deals: int = 500) -> None:
    """With arrays alone, the agent is told neither the history nor the rules."""
    players, rows = {"views": agent, "arrays alone": agents.load(agent, game).act}, []
    for group, books in rulebooks(envs.get_game(game)).items():
        for given, player in players.items():
            results = [
                arena.compare(game, player, "heuristic", deals, 0, rules, both_ways=False)
                for rules in books
            ]
            beaten = sum(each.low > 0 for each in results)
            rows.append((group, given, f"{beaten} of {len(books)}", min(results, key=_low)))
    print_table(("Rulebooks", "Given", "Interval above zero", "The weakest"), *rows)


def _low(result: arena.Comparison) -> float:
    return result.low


if __name__ == "__main__":
    typer.run(main)
