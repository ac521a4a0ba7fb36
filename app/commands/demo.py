"""`paizhuo demo`."""

from pathlib import Path

from ... import agents, arena
from ...arena.contests.comparison import MOST_DEALS
from ...envs import Table, save_record
from ...envs.errors import whole_number
from ...train import RunFolder, load_config
from ...train.run.evaluation import shares_of_rules
from ..table.review.review import Review
from ..table.terminal.play import transcript
from .arena import heading, summary
from .train import refuse_code, train_with_progress

EVALUATIONS = 6


def run(source: str, minutes: float, deals: int, allow_code: bool) -> None:
    whole_number("deals", deals, 2, MOST_DEALS)
    settings = [f"minutes={minutes}", f"evaluation.seconds={60 * minutes / EVALUATIONS}"]
    config = load_config(source, settings)
    if not allow_code:
        refuse_code(config)
    with RunFolder.chosen(f"demo-{Path(source).stem}") as folder:
        train_with_progress(config, folder)

    game, mix, learner = config.game, list(shares_of_rules(config)), str(folder.path)
    results = [
        [
            arena.compare(game, learner, baseline, deals, 0, rules, both_ways=False, progress=True)
            for baseline in ("random", "heuristic")
        ]
        for rules in mix
    ]

    rules = mix[0]
    table = Table(game, seed=0, rules=rules, stream="benchmark")
    seats = table.game.lineups[0]
    agent, opponent = (agents.load(name, game, rules, seed=0) for name in (learner, "heuristic"))
    while not table.over:
        table.play((agent if table.seat in seats else opponent).move(table))
    save_record(table.record(), saved := folder.path / "deal.json")

    print(
        f"\nOne deal: the agent has seat {' and '.join(map(str, seats))}, against the heuristic.\n"
    )
    print(transcript(Review(table.record(), learner), None, "en"))
    print(f"\nSee it again: paizhuo replay {saved}\n")
    for pair in results:
        print(heading(pair[0]), *map(summary, pair), sep="\n")
