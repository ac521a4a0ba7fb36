"""`paizhuo demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..common import options

if TYPE_CHECKING:
    from ...envs import Rules

EVALUATIONS = 6


def run(
    config: Annotated[str, typer.Argument(help="A shipped config or a TOML file.")] = "banzipao",
    minutes: Annotated[float, typer.Option(help="How long to train.")] = 2,
    deals: Annotated[int, typer.Option(help="How many deals to measure on.")] = 5000,
    allow_code: options.AllowCode = False,
) -> None:
    """Train briefly, measure the agent against the baselines, and show a deal that it played."""
    from ... import arena
    from ...arena.play.deals import MOST_DEALS
    from ...envs.errors import whole_number
    from ...train import RunFolder, load_config
    from ...train.run.evaluation import shares_of_rules
    from ..common import reports
    from ..common.training import refuse_code, train_with_progress

    whole_number("deals", deals, 2, MOST_DEALS)
    settings = [f"minutes={minutes}", f"evaluation.seconds={60 * minutes / EVALUATIONS}"]
    loaded = load_config(config, settings)
    if not allow_code:
        refuse_code(loaded)
    with RunFolder.chosen(f"demo-{Path(config).stem}") as folder:
        train_with_progress(loaded, folder)

    game, mix, learner = loaded.game, list(shares_of_rules(loaded)), str(folder.path)
    results = [
        [
            arena.compare(game, learner, baseline, deals, 0, rules, both_ways=False, progress=True)
            for baseline in ("random", "heuristic")
        ]
        for rules in mix
    ]
    _show_a_deal(game, mix[0], learner, folder.path / "deal.json")
    for pair in results:
        print(reports.heading(pair[0]), *map(reports.scores, pair), sep="\n")


def _show_a_deal(game: str, rules: "Rules", learner: str, path: Path) -> None:
    """Play one against the heuristic, save it at `path` and print it."""
    from ... import agents
    from ...envs import Table, save_record
    from ..table.review.review import Review
    from ..table.terminal.replay import transcript

    table = Table(game, seed=0, rules=rules, stream="benchmark")
    seats = table.game.lineups[0]
    agent, opponent = (agents.load(name, game, rules, seed=0) for name in (learner, "heuristic"))
    while not table.over:
        table.play((agent if table.seat in seats else opponent).move(table))
    save_record(table.record(), path)
    listed = " and ".join(map(str, seats))
    print(f"\nOne deal: the agent has seat {listed}, against the heuristic.\n")
    print(transcript(Review(table.record(), learner), None, "en"))
    print(f"\nSee it again: paizhuo replay {path}\n")
