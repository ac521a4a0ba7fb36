"""`paizhuo arena` and `paizhuo skills`."""

import contextlib
import json
import sys
from itertools import permutations, product
from pathlib import Path
from typing import Any

import pandas as pd

from ... import arena
from ...agents.core.names import with_budget
from ...arena import Comparison, Estimate, Score, Tournament
from ...arena.stats.estimates import with_interval
from ...arena.stats.scores import rules_in_short, undecided, with_note
from ...envs import InputError, get_game, save_record
from ...envs.errors import whole_number
from ...envs.system.locks import claimed_folder
from ..common.output import read_rules

FIGURES = ["mean", "low", "high"]


def run(
    game: str,
    agents: list[str],
    rules: str | None,
    settings: dict[str, Any],
    budget: int | None,
    out: Path | None,
    saved_deals: list[int],
    one_way: bool,
    as_json: bool,
) -> None:
    """`settings` are those that `compare` and `tournament` take as they are."""
    if budget is not None:
        agents = with_budget(agents, budget)
    if saved_deals and out is None:
        raise InputError("--save-deal needs --out, the folder to save it in")
    for deal in saved_deals:
        whole_number("--save-deal", deal, 0, settings["deals"] - 1)
    settings = settings | {"rules": read_rules(rules), "progress": sys.stderr.isatty()}
    if len(agents) == 2 and out is None:
        pair = arena.compare(game, agents[0], agents[1], both_ways=not one_way, **settings)
        print(json.dumps(pair.to_json()) if as_json else f"{heading(pair)}\n{summary(pair)}")
        return
    if one_way:
        raise InputError("--one-way is for two agents without --out; ratings need both ways")
    journal = [settings["journal"]] if settings["journal"] else []
    with contextlib.nullcontext() if out is None else claimed_folder(out, *journal) as folder:
        result = arena.tournament(game, agents, **settings)
        try:  # Save first, since whoever reads the output may leave; and print even if that fails.
            if folder is not None:
                result.write_into(folder)
                _save_deals(result, saved_deals, folder)
        finally:
            print(json.dumps(result.to_json()) if as_json else f"{result}{_breakdown(result)}")


def _breakdown(result: Tournament) -> str:
    if result.breakdown.empty:
        return ""
    shown = result.breakdown.drop(columns=FIGURES).assign(mean=_estimates(result.breakdown))
    table = shown.to_string(index=False, formatters={"share": "{:.1%}".format})
    return f"\n\nReturn a game in each of the agent's roles [95% interval]\n{table}"


def _estimates(frame: pd.DataFrame) -> list[str]:
    return [str(Estimate(*row)) for row in frame[FIGURES].to_numpy()]


def _save_deals(result: Tournament, deals: list[int], folder: Path) -> None:
    """Files are named by the agents' places on the command line, since a name may be a path."""
    lineups = get_game(result.deals.game).lineups
    pairs = permutations(enumerate(result.names, 1), 2)
    for deal, ((i, agent), (j, opponent)), lineup in product(deals, pairs, range(len(lineups))):
        seats = "".join(map(str, lineups[lineup]))
        path = folder / f"deal-{deal}-agent-{i}-in-seat-{seats}-against-{j}.json"
        save_record(result.record(agent, opponent, deal, lineup), path)


def skills(
    game: str,
    agent: str,
    deals: int,
    rules: str | None,
    seed: int,
    workers: int | None,
    as_json: bool,
) -> None:
    chosen, shown = read_rules(rules), sys.stderr.isatty()
    frame = arena.skills(game, agent, deals, seed, chosen, progress=shown, workers=workers)
    book = get_game(game).rulebook
    if as_json:
        head = {"game": game, "rules": book.resolve(chosen), "agent": agent, "deals": deals}
        print(json.dumps(head | {"seed": seed, "skills": frame.to_dict("records")}))
        return
    notes = (
        undecided(void, 0, lost) for void, lost in frame[["void_rate", "fallback_rate"]].values
    )
    frame["worth"] = list(map(with_note, _estimates(frame), notes))
    table = frame.pivot_table("worth", "skill", "measure", aggfunc="first", sort=False)
    print(f"{game} ({rules_in_short(game, chosen)}), {deals:,} duplicate deals, seed {seed}")
    print(f"What the decisions of {agent} are worth a deal [95% interval]")
    print(table.rename_axis(index=None, columns=None).to_string())


def heading(result: Comparison) -> str:
    rules = rules_in_short(result.game, result.rules)
    one, many = ("match", "matches") if result.match else ("deal", "deals")
    return (
        f"{result.game} ({rules}), {result.deals:,} duplicate {many}, seed {result.seed}: "
        f"return a {one} [95% interval]"
    )


def summary(result: Comparison) -> str:
    lines = [(f"{result.agent} against {result.opponent}", _with_rates(result))]
    if result.reverse is not None:
        lines.append((f"{result.opponent} against {result.agent}", _with_rates(result.reverse)))
        lines.append(("half the difference", str(result.edge)))
    width = max(len(label) for label, _ in lines)
    return "\n".join(f"  {label:<{width}}  {figure}" for label, figure in lines)


def _with_rates(score: Score) -> str:
    wins = with_interval(score.win_rate, score.win_low, score.win_high, ".1%")
    losses = with_interval(score.loss_rate, score.loss_low, score.loss_high, ".1%")
    return f"{Score.__str__(score)}  wins {wins}, loses {losses}"
