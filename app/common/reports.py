"""The arena's results as the commands print them."""

from dataclasses import asdict

import pandas as pd

from ...arena import Comparison, Estimate, Exact, Score, Tournament
from ...arena.stats.text import caveats, game_and_rules, with_interval, with_note
from .output import print_result

FIGURES = ["mean", "low", "high"]


def heading(result: Comparison) -> str:
    """What was played, and what the figures below it are."""
    setting = game_and_rules(result.game, result.rules)
    one, many = ("match", "matches") if result.match else ("deal", "deals")
    return (
        f"{setting}, {result.deals:,} duplicate {many}, seed {result.seed}: "
        f"return a {one} [95% interval]"
    )


def scores(result: Comparison) -> str:
    """A line for each way round that the two agents were seated."""
    lines = [(f"{result.agent} against {result.opponent}", _with_rates(result))]
    if result.reverse is not None:
        lines.append((f"{result.opponent} against {result.agent}", _with_rates(result.reverse)))
        lines.append(("half the difference", str(result.edge)))
    width = max(len(label) for label, _ in lines)
    return "\n".join(f"  {label:<{width}}  {figure}" for label, figure in lines)


def standings(result: Tournament) -> str:
    """The tournament's own text, and then each agent's return in each role."""
    if result.breakdown.empty:
        return str(result)
    shown = result.breakdown.drop(columns=FIGURES).assign(mean=_estimates(result.breakdown))
    table = shown.to_string(index=False, formatters={"share": "{:.1%}".format})
    return f"{result}\n\nReturn a game in each of the agent's roles [95% interval]\n{table}"


def skills_table(skills: pd.DataFrame) -> str:
    """A row for each skill, and a column for each way of measuring it."""
    notes = map(caveats, skills.to_dict("records"))
    shown = skills.assign(worth=list(map(with_note, _estimates(skills), notes)))
    table = shown.pivot_table("worth", "skill", "measure", aggfunc="first", sort=False)
    return table.rename_axis(index=None, columns=None).to_string()


def print_exact(result: Exact, as_json: bool) -> None:
    print_result(
        as_json,
        asdict(result),
        f"{game_and_rules(result.game, result.rules)}, exactly",
        f"value           {result.value:+.5f}  the first player's, in self-play",
        f"exploitability  {result.exploitability:8.5f}  a best response's gain a deal",
    )


def _estimates(frame: pd.DataFrame) -> list[str]:
    return [str(Estimate(*row)) for row in frame[FIGURES].to_numpy()]


def _with_rates(score: Score) -> str:
    wins = with_interval(score.win_rate, score.win_low, score.win_high, ".1%")
    losses = with_interval(score.loss_rate, score.loss_low, score.loss_high, ".1%")
    return f"{Score.__str__(score)}  wins {wins}, loses {losses}"
