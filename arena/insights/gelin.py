"""Where Green Poker agents place their assassins."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents import Agent, AgentSpec, Inputs
from ...envs import Batch, Rules
from ...envs.gelin.rules.lines import CARDS, LINE_NAMES, NUMBERS, TEN
from ...envs.gelin.rules.state import STAB, SUPPORT
from ...envs.gelin.text.names import CARD_NAMES
from .. import plots
from ..play.duplicate import turns
from ..stats.scores import rules_in_short
from .self_play import Finding, decisions, for_each, shares_by, watched

OWN, THEIRS = 0, 1


def stab_map(agent: AgentSpec = "best", deals: int = 4000, rules: Rules = None) -> Finding:
    """The share of all stabs that put each card on each of the opponent's lines."""
    name, stabs = _stabs(agent, deals, rules)
    table = pd.crosstab(stabs["line"], stabs["card"], normalize="all")
    table = table.rename(index=LINE_NAMES.__getitem__, columns=CARD_NAMES.__getitem__)
    table = table.rename_axis(index="the opponent's line", columns="the assassin (red, then black)")
    table.attrs["rules"] = rules_in_short("gelin", rules)
    title = f"Where {name} stabs: {len(stabs):,} stabs"
    return Finding(table, plots.share_map(table, title, "share of all stabs"))


def stab_aim(agent: AgentSpec = "best", deals: int = 4000, rules: Rules = None) -> Finding:
    """An assassin kills a card of its own number, and a line's corners say which is likeliest."""
    name, stabs = _stabs(agent, deals, rules)
    table = pd.crosstab(stabs["for_rus"], stabs["card"] % NUMBERS + 1, normalize="index")
    table = table.rename_axis(
        index="hidden number that makes the line a Green Rus", columns="the assassin's number"
    )
    table.attrs["rules"] = rules_in_short("gelin", rules)
    title = f"What {name} aims at: {len(stabs):,} stabs"
    return Finding(table, plots.share_map(table, title, "share of the row's stabs"))


def stab_mix(
    agents: Sequence[AgentSpec] = ("best-0.3", "best"), deals: int = 2000, rules: Rules = None
) -> Finding:
    """How often a stab is the agent's likeliest move, which a rival who knew its hand foresees."""

    def measure(agent: Agent) -> pd.DataFrame:
        game, parts = agent.game, []
        batch = Batch(game.name, deals, 0, rules, stream="benchmark")
        for rows, step, actions in turns(batch, [agent] * game.seats):
            if (stabs := (actions >= STAB) & (actions < SUPPORT)).any():
                inputs = Inputs.of_batch(batch, rows[stabs], step.select(stabs))
                held = game.observation.split(inputs.observation)["cards_left"][:, OWN]
                parts.append((rows[stabs], held, actions[stabs] == agent.policy(inputs).argmax(1)))
        return shares_by(*map(np.concatenate, zip(*parts, strict=True)))

    table = for_each(agents, "gelin", rules, measure)
    labels = "cards in its hand", "stabs that were its likeliest move"
    return Finding(table, plots.shares(table, "How well the stabs are mixed", *labels))


def _stabs(agent: AgentSpec, deals: int, rules: Rules) -> tuple[str, pd.DataFrame]:
    player = watched(agent, "gelin", rules)
    made = decisions(player, "assassinate", deals, rules, opening=False)
    stabs = made.action < SUPPORT
    line, card = np.divmod(made.action[stabs] - STAB, CARDS)
    seen = player.game.observation.split(made.observation[stabs])
    corners, ten = seen["corners"][np.arange(len(line)), THEIRS, line], TEN[seen["mini"]]
    return player.name, pd.DataFrame({"line": line, "card": card, "for_rus": ten - corners % ten})
