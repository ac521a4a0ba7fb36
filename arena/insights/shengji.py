"""How Shengji agents bid and bury."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents import Agent, AgentSpec
from ...envs import InputError, Rules, get_game
from ...envs.shengji.rules.order import (
    FIRST_LEVEL_CARD,
    NO_TRUMP_SUIT,
    RANK_NAMES,
    SLOTS,
    SUIT_LENGTH,
)
from ...envs.shengji.rules.state import BID, PASS
from .. import plots
from .self_play import Finding, decisions, for_each, shares_by

CARD_KINDS = np.array([*(rank.replace("T", "10") for rank in RANK_NAMES), "trump"])


def bid_rate(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """How often a seat that could open the bidding in a suit does bid, by its longest such suit.

    With `live_bids` each turn is a chance, and the trumps are those drawn by then.
    """

    def measure(agent: Agent) -> pd.DataFrame:
        made = decisions(agent, "bid", deals, rules, opening=True)
        seen = agent.game.observation.split(made.observation)
        in_suit = seen["hand"][:, :FIRST_LEVEL_CARD].reshape(-1, 4, SUIT_LENGTH).sum(axis=2)
        trumps = in_suit + seen["hand"][:, FIRST_LEVEL_CARD:].sum(axis=1, keepdims=True)
        longest = (trumps * made.mask[:, BID : BID + 4]).max(axis=1)
        could = (longest > 0) & ~seen["bidder"].any(axis=1)
        return shares_by(made.deal[could], longest[could], made.action[could] != PASS)

    table = for_each(agents, "shengji", rules, measure)
    across = "trumps held at that turn, under the best bid"
    return Finding(table, plots.shares(table, "Opening bids", across, "share of chances taken"))


def bid_timing(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = "club"
) -> Finding:
    """How often a seat that could open the bidding does, by the number of cards it has drawn."""
    if not get_game("shengji").rulebook.resolve(rules)["live_bids"]:
        raise InputError("bids have a timing only with the option live_bids, as in the preset club")

    def measure(agent: Agent) -> pd.DataFrame:
        made = decisions(agent, "bid", deals, rules, opening=True)
        seen = agent.game.observation.split(made.observation)
        could = made.mask[:, BID:].any(axis=1) & ~seen["bidder"].any(axis=1)
        drawn = seen["cards_left"][could, 0]
        return shares_by(made.deal[could], drawn, made.action[could] != PASS)

    table = for_each(agents, "shengji", rules, measure)
    return Finding(
        table, plots.shares(table, "When to bid", "cards drawn", "share of chances taken")
    )


def buried_cards(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """Of the banker's side cards of each rank, and of its trumps, the share that it buries."""

    def measure(agent: Agent) -> pd.DataFrame:
        made = decisions(agent, "bury", deals, rules, opening=True)
        last = agent.game.observation.records(made.observation)["to_pick"] == 1
        seen = agent.game.observation.split(made.observation[last])
        held = seen["hand"] + seen["picked"]
        buried = seen["picked"] + np.eye(SLOTS, dtype=np.int8)[made.action[last]]
        step = np.arange(SLOTS) % SUIT_LENGTH
        first_trump = FIRST_LEVEL_CARD - SUIT_LENGTH * (1 - seen["trump"][:, [NO_TRUMP_SUIT]])
        rank = step + (step >= seen["level"].argmax(axis=1, keepdims=True))
        kind = np.where(np.arange(SLOTS) < first_trump, rank, len(RANK_NAMES))
        # One sample for each card: the first and the second copy of every slot.
        copy, row, slot = np.nonzero([held > 0, held > 1])
        frame = shares_by(made.deal[last][row], kind[row, slot], buried[row, slot] > copy)
        return frame.assign(x=CARD_KINDS[frame["x"].to_numpy(int)])

    table = for_each(agents, "shengji", rules, measure)
    across, up = "side cards by rank, and trumps", "share of the banker's cards buried"
    return Finding(table, plots.shares(table, "What is buried", across, up))
