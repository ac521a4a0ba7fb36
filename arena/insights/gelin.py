"""Where Green Poker agents place their assassins."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents import AgentSpec, Inputs
from ...envs import Rules
from ...envs.errors import whole_number
from ...envs.gelin.rules.lines import CARDS, LINE_NAMES, NUMBERS, TEN
from ...envs.gelin.rules.state import STAB, SUPPORT
from ...envs.gelin.text.card_names import CARD_NAMES
from .. import plots
from ..play.deals import MOST_DEALS, DealSet
from ..play.entrants import load_entrants
from ..stats.text import rules_in_short
from .self_play import Finding, WatchedPlay, compared, shares_by

OWN, THEIRS = 0, 1
PLAYINGS = 500


def stab_map(agent: AgentSpec = "best", deals: int = 4000, rules: Rules = None) -> Finding:
    """Green Poker: the share of all stabs that put each card on each of the opponent's lines."""
    stabs = _stabs(play := WatchedPlay("gelin", agent, deals, rules))
    table = pd.crosstab(stabs["line"], stabs["card"], normalize="all")
    table = table.rename(index=LINE_NAMES.__getitem__, columns=CARD_NAMES.__getitem__)
    table = table.rename_axis(index="the opponent's line", columns="the assassin (red, then black)")
    table.attrs["rules"] = play.rules
    title = f"Where {play.agent.name} stabs: {len(stabs):,} stabs"
    return Finding(table, plots.share_map(table, title, "share of all stabs"))


def stabs_in_one_deal(agent: AgentSpec = "search", deal: int = 0, rules: Rules = None) -> Finding:
    """Green Poker: how the first seat mixes its stabs, when one benchmark deal is played often."""
    number = whole_number("deal", deal, 0, MOST_DEALS)
    view = DealSet.checked("gelin", rules, 1, fewest=1).table(number).view()
    (player,) = load_entrants([agent], "gelin", rules)
    player.play_on(worlds := view.worlds(PLAYINGS, 0, history=True))
    stabs = worlds.rows["assassin"][:, 1 - view.seat]
    shares = (stabs[..., None] == np.arange(CARDS)).mean(0)
    lines = pd.Index(LINE_NAMES, name="the opponent's line")
    table = pd.DataFrame(shares, lines, pd.Index(CARD_NAMES, name="the assassin")).filter(view.hand)
    table.attrs["rules"] = rules_in_short("gelin", rules)
    title = f"Where {player.name} stabs in deal {number}: {PLAYINGS} playings"
    return Finding(table, plots.share_map(table, title, "playings with this stab"))


def stab_aim(agent: AgentSpec = "best", deals: int = 4000, rules: Rules = None) -> Finding:
    """Green Poker: the assassins that an agent sends, by the number that would make a Green Rus.

    An assassin kills a card of its own number, and a line's corners say which is likeliest.
    """
    stabs = _stabs(play := WatchedPlay("gelin", agent, deals, rules))
    table = pd.crosstab(stabs["for_rus"], stabs["card"] % NUMBERS + 1, normalize="index")
    table = table.rename_axis(
        index="hidden number that makes the line a Green Rus", columns="the assassin's number"
    )
    table.attrs["rules"] = play.rules
    title = f"What {play.agent.name} aims at: {len(stabs):,} stabs"
    return Finding(table, plots.share_map(table, title, "share of the row's stabs"))


def stab_mix(
    agents: Sequence[AgentSpec] = ("best-0.3", "best"), deals: int = 2000, rules: Rules = None
) -> Finding:
    """Green Poker: how often a stab is the agent's likeliest move, and so could be foreseen."""

    def measure(play: WatchedPlay) -> pd.DataFrame:
        agent, game, parts = play.agent, play.game, []
        for rows, step, actions in play.steps():
            if (stabs := (actions >= STAB) & (actions < SUPPORT)).any():
                inputs = Inputs.of_batch(play.batch, rows[stabs], step.select(stabs))
                held = game.observation.split(inputs.observation)["cards_left"][:, OWN]
                parts.append((rows[stabs], held, actions[stabs] == agent.policy(inputs).argmax(1)))
        return shares_by(*map(np.concatenate, zip(*parts, strict=True)))

    across, up = "cards in its hand", "stabs that were its likeliest move"
    labels = "How well the stabs are mixed", across, up
    return compared("gelin", agents, deals, rules, measure, *labels)


def _stabs(play: WatchedPlay) -> pd.DataFrame:
    made = play.decisions("assassinate", opening=False)
    stabs = made.action < SUPPORT
    line, card = np.divmod(made.action[stabs] - STAB, CARDS)
    seen = play.game.observation.split(made.observation[stabs])
    corners, ten = seen["corners"][np.arange(len(line)), THEIRS, line], TEN[seen["mini"]]
    return pd.DataFrame({"line": line, "card": card, "for_rus": ten - corners % ten})
