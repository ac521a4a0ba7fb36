"""Draws worlds from a network's beliefs. They are all of equal weight."""

import numpy as np
import torch

from ...envs import View, Worlds
from ...envs.core.inputs import Inputs
from ...envs.core.worlds import MOST_WORLDS, signed_key
from ...envs.errors import whole_number
from ..agent import Agent
from ..search.card_swaps import walk_to_beliefs
from ..search.particle_filter import worlds_by_likelihood
from .card_beliefs import CardBeliefs, clues_of, read_clues
from .network import Network

DRAWS, SLIP = 24, 1e-4
"""For weighing worlds by the chance of a rare choice, such as a solo, which a slip would swamp."""


@torch.inference_mode()
def by_card_beliefs(agent: Agent, beliefs: CardBeliefs, view: View, count: int, key: int) -> Worlds:
    if view.phase in clues_of(view.game).whole_hand_phases:
        count = whole_number("count", count, 1, MOST_WORLDS // DRAWS)
        return worlds_by_likelihood(view, [agent] * view.game.seats, count, key, DRAWS, SLIP)
    worlds = view.worlds(count, key, history=True)
    scores = beliefs(read_clues(Inputs.of_views([view])))[0]
    walk_to_beliefs(worlds, scores.cpu().numpy(), ~signed_key(key))
    return worlds


@torch.inference_mode()
def by_world_beliefs(network: Network, view: View, count: int, key: int) -> Worlds:
    """The likelier of many even worlds. None is taken twice, which tempers sharp beliefs."""
    assert network.heads is not None
    count = whole_number("count", count, 1, MOST_WORLDS)
    draws = min(count * network.heads.settings.draws, MOST_WORLDS)
    worlds = view.worlds(draws, key, history=view.game.history is not None)
    decisions = network.encode(Inputs.of_views([view]))
    logits = network.heads.belief_logits(
        decisions, network(decisions).embedding, worlds.hidden()[None]
    )
    random = np.random.default_rng(signed_key(key) % 2**64)
    likeliest = np.argsort(logits[0].cpu().numpy() + random.gumbel(size=draws))[-count:]
    return worlds.take(np.sort(likeliest))
