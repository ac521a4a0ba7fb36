"""How Banzipao agents choose teams, and find out who is on theirs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents import Agent, AgentSpec
from ...agents.neural.features import describer
from ...agents.search.agent import believed_worlds
from ...envs import Batch, Rules
from ...envs.banzipao.rules.patterns import CARDS, RANK_NAMES, RANKS
from ...envs.banzipao.rules.state import CALL, SOLO
from ...envs.text.cards import SUITS
from .. import plots
from ..play.duplicate import turns
from ..stats.scores import rules_in_short
from .self_play import Finding, decisions, for_each, shares_by, watched

WORLDS = 128
CARDS_A_POINT = 4


def solo_rate(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """By the heuristic's count of a hand: the leads that it wins, less those that it needs."""

    def measure(agent: Agent) -> pd.DataFrame:
        made, describe = decisions(agent, "solo", deals, rules, opening=True), describer(agent.game)
        tenths = describe.summary.records(describe.summarise(made.observation))["burden"]
        return shares_by(made.deal, np.round(-tenths / 5) / 2, made.action == SOLO)

    table = for_each(agents, "banzipao", rules, measure)
    across = "hand strength: leads that it wins, less leads that it needs"
    return Finding(table, plots.shares(table, "Going solo", across, "share of chances taken"))


def called_cards(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    def measure(agent: Agent) -> pd.DataFrame:
        made = decisions(agent, "call", deals, rules, opening=True)
        row, rank = np.indices((len(made.deal), RANKS)).reshape(2, -1)
        frame = shares_by(made.deal[row], rank, (made.action[row] - CALL) // len(SUITS) == rank)
        return frame.assign(x=[RANK_NAMES[each].replace("T", "10") for each in frame["x"]])

    table = for_each(agents, "banzipao", rules, measure)
    return Finding(table, plots.shares(table, "The called card", "rank", "share of calls"))


def partner_guesses(agent: AgentSpec = "best", deals: int = 1500, rules: Rules = None) -> Finding:
    """The chance that a seat gives to the dealer's true partner, while it has not been shown."""
    player = watched(agent, "banzipao", rules).under(rules)
    game, samples = player.game, []
    batch = Batch("banzipao", deals, 0, rules, stream="benchmark")
    for rows, step, _ in turns(batch, [player] * game.seats):
        seen, truth = game.observation.split(step.observation), batch.hidden()[rows]
        secret = seen["called"].any(axis=1) & (seen["called_out"] + seen["holds_called"] == 0)
        for place in np.flatnonzero(secret):
            view = batch.view(int(rows[place]))
            worlds, belief = believed_worlds(player, view, WORLDS, len(samples))
            partners = game.hidden.records(worlds.hidden())["partner"]
            right = partners @ game.hidden.records(truth[place])["partner"]
            played = CARDS - seen["cards_left"][place].sum()
            samples.append((rows[place], played // CARDS_A_POINT, belief @ right, right.mean()))
    deal, point, believed, counted = np.array(samples).reshape(-1, 4).T
    guessers = {f"the beliefs of {player.name}": believed, "counting cards alone": counted}
    parts = [
        shares_by(deal, CARDS_A_POINT * point, each).assign(agent=name)
        for name, each in guessers.items()
    ]
    table = pd.concat(parts, ignore_index=True).assign(rules=rules_in_short("banzipao", rules))
    across, up = "cards played, with the called card not among them", "chance given to the partner"
    return Finding(table, plots.shares(table, "Guessing the hidden partner", across, up))
