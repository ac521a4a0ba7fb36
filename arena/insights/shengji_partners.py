"""Whether Shengji partners signal with their cards, and how an agent fares beside a stranger."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from ...agents import Agent, AgentSpec
from ...agents.core.names import OURS
from ...agents.core.randomness import indices_at, one_hot, uniforms
from ...agents.neural.decisions import Decisions
from ...agents.neural.features import describer
from ...envs import Rules
from ...envs.core.inputs import Inputs
from ...envs.shengji.rules.order import FIRST_LEVEL_CARD, SUIT_LENGTH
from ...envs.shengji.rules.state import FOLLOWING
from .. import plots
from ..play.deals import DealSet
from ..play.entrants import load_entrants
from ..play.games import play_out
from ..stats.scores import mean_return
from ..stats.text import rules_in_short
from .self_play import Finding

SMALL = 4
"""A card is small if at least so many unseen cards of its suit beat it."""
SCRAMBLED, STRANGER = "lost to scrambled discards", "won beside the heuristic"


class Scrambled(Agent):
    """Where its agent follows a single with a small card, it gives any such card of that suit."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(f"{agent.name}, scrambled", agent.game, 0)
        self._agent = agent

    def policy(self, inputs: Inputs) -> np.ndarray:
        meant, small = self._agent.sample(inputs), _small_cards(inputs)
        suits = np.arange(self.game.actions) // SUIT_LENGTH
        alike = small & (suits == suits[meant, None]) & small[np.arange(len(meant)), meant, None]
        chances = np.maximum(alike, one_hot(self.game, meant))
        return chances / chances.sum(axis=1, keepdims=True)

    def sample(self, inputs: Inputs) -> np.ndarray:
        return indices_at(self.policy(inputs), uniforms(inputs, self.random))


def _small_cards(inputs: Inputs) -> np.ndarray:
    """[n, actions] Lone side cards without points, which would not be on top."""
    describe, seen = describer(inputs.game), inputs.game.observation.split(inputs.observation)
    f = describe.layout.split(
        describe.features(Decisions.bare(inputs.observation, inputs.action_mask))
    )
    small = np.zeros_like(inputs.action_mask)
    matters = f["points"] | f["is_trump"] | f["has_twin"] | f["on_top"]
    small[inputs.action_mask] = (matters == 0) & (f["higher"] >= SMALL)
    small[:, FIRST_LEVEL_CARD:] = False
    return small & ((seen["phase"][:, FOLLOWING] == 1) & (seen["move_size"] == 1))[:, None]


def partnership(
    agents: Sequence[AgentSpec] = ("best", "best-0.3"), deals: int = 4000, rules: Rules = None
) -> Finding:
    """Shengji: two figures for each agent, from duplicate deals against the heuristic.

    One is what its team loses when its partner's small discards are scrambled. Some of that is the
    cards' own worth, which an agent that reads no history loses too. The other is what it wins
    with the heuristic as its partner.
    """
    deal_set, rows = DealSet.checked("shengji", rules, deals, fewest=1), []
    heuristic, *players = (
        load_entrants([spec], "shengji", rules)[0] for spec in (f"{OURS}heuristic", *agents)
    )
    for agent in players:
        own, scrambled, stranger = (
            _team_returns(deal_set, agent, partner, heuristic)
            for partner in (agent, Scrambled(agent), heuristic)
        )
        for measure, returns in {SCRAMBLED: own - scrambled, STRANGER: stranger}.items():
            figures = asdict(mean_return(deal_set, returns))
            rows.append({"agent": agent.name, "measure": measure, **figures, "deals": deals})
    table = pd.DataFrame(rows).assign(rules=rules_in_short("shengji", rules))
    return Finding(table, plots.measures(table, "Partners", "agent"))


def _team_returns(deals: DealSet, agent: Agent, partner: Agent, opponent: Agent) -> np.ndarray:
    """[deals, lineups]"""
    columns = []
    for own, opposite in deals.lineups:
        players = [opponent] * agent.game.seats
        players[own], players[opposite] = agent, partner
        columns.append(play_out(deals.batch(), players).returns[:, own])
    return np.stack(columns, axis=1)
