"""How Shengji agents bid and bury."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...agents import AgentSpec
from ...envs import InputError, Rules, get_game
from ...envs.shengji.rules.order import (
    FIRST_LEVEL_CARD,
    NO_TRUMP_SUIT,
    RANK_NAMES,
    SLOTS,
    SUIT_LENGTH,
)
from ...envs.shengji.rules.state import BID, PASS
from .self_play import Finding, WatchedPlay, compared, shares_by

CARD_KINDS = np.array([*(rank.replace("T", "10") for rank in RANK_NAMES), "trump"])


def bid_rate(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """Shengji: how often a seat that could open the bidding does, by its longest biddable suit.

    With `live_bids` each turn is a chance, and the trumps are those drawn by then.
    """

    def measure(play: WatchedPlay) -> pd.DataFrame:
        made = play.decisions("bid")
        seen = play.game.observation.split(made.observation)
        in_suit = seen["hand"][:, :FIRST_LEVEL_CARD].reshape(-1, 4, SUIT_LENGTH).sum(axis=2)
        trumps = in_suit + seen["hand"][:, FIRST_LEVEL_CARD:].sum(axis=1, keepdims=True)
        longest = (trumps * made.mask[:, BID : BID + 4]).max(axis=1)
        could = (longest > 0) & ~seen["bidder"].any(axis=1)
        return shares_by(made.deal[could], longest[could], made.action[could] != PASS)

    across = "trumps held at that turn, under the best bid"
    labels = "Opening bids", across, "share of chances taken"
    return compared("shengji", agents, deals, rules, measure, *labels)


def bid_timing(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = "club"
) -> Finding:
    """Shengji: how often a seat that could open the bidding does, by the cards it has drawn."""
    if not get_game("shengji").rulebook.resolve(rules)["live_bids"]:
        raise InputError("bids have a timing only with the option live_bids, as in the preset club")

    def measure(play: WatchedPlay) -> pd.DataFrame:
        made = play.decisions("bid")
        seen = play.game.observation.split(made.observation)
        could = made.mask[:, BID:].any(axis=1) & ~seen["bidder"].any(axis=1)
        drawn = seen["cards_left"][could, 0]
        return shares_by(made.deal[could], drawn, made.action[could] != PASS)

    labels = "When to bid", "cards drawn", "share of chances taken"
    return compared("shengji", agents, deals, rules, measure, *labels)


def buried_cards(
    agents: Sequence[AgentSpec] = ("best", "heuristic"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """Shengji: what share of its side cards of each rank, and of its trumps, a banker buries."""

    def measure(play: WatchedPlay) -> pd.DataFrame:
        made = play.decisions("bury")
        last = play.game.observation.records(made.observation)["to_pick"] == 1
        seen = play.game.observation.split(made.observation[last])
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

    across, up = "side cards by rank, and trumps", "share of the banker's cards buried"
    return compared("shengji", agents, deals, rules, measure, "What is buried", across, up)
