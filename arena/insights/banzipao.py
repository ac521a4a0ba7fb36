"""How Banzipao agents choose teams, and find out who is on theirs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents import AgentSpec
from ...agents.neural.features import describer
from ...envs import Rules
from ...envs.banzipao.rules.patterns import CARDS, RANK_NAMES, RANKS
from ...envs.banzipao.rules.state import CALL, SOLO
from ...envs.text.cards import SUITS
from .. import plots
from .self_play import Finding, WatchedPlay, compared, shares_by

WORLDS = 128
CARDS_A_POINT = 4


def solo_rate(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """Banzipao: how often each agent goes solo, by the strength of its hand.

    Strength is the heuristic's count: the leads that a hand wins, less those that it needs.
    """

    def measure(play: WatchedPlay) -> pd.DataFrame:
        made, describe = play.decisions("solo"), describer(play.game)
        tenths = describe.summary.records(describe.summarise(made.observation))["burden"]
        return shares_by(made.deal, np.round(-tenths / 5) / 2, made.action == SOLO)

    across = "hand strength: leads that it wins, less leads that it needs"
    labels = "Going solo", across, "share of chances taken"
    return compared("banzipao", agents, deals, rules, measure, *labels)


def called_cards(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """Banzipao: how often each agent, as the dealer, calls a card of each rank."""

    def measure(play: WatchedPlay) -> pd.DataFrame:
        made = play.decisions("call")
        row, rank = np.indices((len(made.deal), RANKS)).reshape(2, -1)
        frame = shares_by(made.deal[row], rank, (made.action[row] - CALL) // len(SUITS) == rank)
        return frame.assign(x=[RANK_NAMES[each].replace("T", "10") for each in frame["x"]])

    labels = "The called card", "rank", "share of calls"
    return compared("banzipao", agents, deals, rules, measure, *labels)


def partner_guesses(agent: AgentSpec = "best", deals: int = 1500, rules: Rules = None) -> Finding:
    """Banzipao: the chance that an agent gives to the dealer's true partner, while it is hidden."""
    play, samples = WatchedPlay("banzipao", agent, deals, rules), []
    player, game, batch = play.agent.under(rules), play.game, play.batch
    for rows, step, _ in play.steps():
        seen, truth = game.observation.split(step.observation), batch.hidden()[rows]
        secret = seen["called"].any(axis=1) & (seen["called_out"] + seen["holds_called"] == 0)
        for index in np.flatnonzero(secret):
            view = batch.view(int(rows[index]))
            drawn = player.worlds(view, WORLDS, len(samples)), view.worlds(WORLDS, len(samples))
            partners = [game.hidden.records(each.hidden())["partner"].mean(0) for each in drawn]
            right = partners @ game.hidden.records(truth[index])["partner"]
            played = CARDS - seen["cards_left"][index].sum()
            samples.append((rows[index], played // CARDS_A_POINT, *right))
    deal, point, believed, counted = np.array(samples).reshape(-1, 4).T
    guessers = {f"the beliefs of {player.name}": believed, "counting cards alone": counted}
    parts = [
        shares_by(deal, CARDS_A_POINT * point, each).assign(agent=name)
        for name, each in guessers.items()
    ]
    table = pd.concat(parts, ignore_index=True).assign(rules=play.rules)
    across, up = "cards played, with the called card not among them", "chance given to the partner"
    return Finding(table, plots.shares(table, "Guessing the hidden partner", across, up))
