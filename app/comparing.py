"""`paizhuo arena`."""

import json
from typing import Any

from ..arena import Comparison, compare
from ..envs import get_game
from .terminal import progress_bar, read_rules


def run(
    game: str,
    agent: str,
    opponent: str,
    deals: int,
    rules: str | None,
    seed: int,
    match: bool,
    as_json: bool,
) -> None:
    result = compare_with_progress(
        game, agent, opponent, deals=deals, seed=seed, rules=read_rules(rules), match=match
    )
    print(json.dumps(result.to_json()) if as_json else f"{heading(result)}\n{summary(result)}")


def compare_with_progress(game: str, agent: str, opponent: str, **settings: Any) -> Comparison:
    with progress_bar() as bar:
        task = bar.add_task(f"Playing {opponent}", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        return compare(game, agent, opponent, progress=show, **settings)


def heading(result: Comparison) -> str:
    rules = get_game(result.game).rulebook.describe(result.rules)
    one, many = ("match", "matches") if result.match else ("deal", "deals")
    return (
        f"{result.game} ({rules}), {result.deals:,} duplicate {many}, seed {result.seed}: "
        f"return a {one} [95% interval]"
    )


def summary(result: Comparison) -> str:
    rates = f"wins {result.win_rate:.1%}, loses {result.loss_rate:.1%}"
    lines = [(f"{result.agent} against {result.opponent}", f"{result}  {rates}")]
    if result.reverse is not None:
        lines.append((f"{result.opponent} against {result.agent}", str(result.reverse)))
        lines.append(("half the difference", str(result.edge)))
    width = max(len(label) for label, _ in lines)
    return "\n".join(f"  {label:<{width}}  {figure}" for label, figure in lines)
