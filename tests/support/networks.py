"""Shared by the tests of networks: the smallest runs, and positions to try them on."""

import functools

import numpy as np
import torch

from paizhuo import agents, envs
from paizhuo.agents import Inputs
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.train import Config
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

SMALL = {"games": 8, "steps": 4, "updates": 1, "precision": "fp32", "evaluation": {"opponents": []}}


def small(game, kind, **changes):
    return Config(game=game, **{"network": {"kind": kind}} | SMALL | changes)


def begun(config):
    """The state of a run before its first update."""
    return RunState(config, Ranks(torch.device("cpu")))


def midgame(game, rules=None, size=16, steps=9):
    batch = envs.Batch(game, size, 5, rules, skip_forced=True)
    step = batch.reset()
    for _ in range(steps):
        step = batch.step(batch.sample())
    return batch, Inputs.of_batch(batch, np.arange(size), step)


@functools.cache
def gelin_positions(rules="house"):
    """Of random play, which has many kings, promotions and boosts, at every stage of a deal.

    Tests share them, and must not step the batch.
    """
    batch = envs.Batch("gelin", 256, 0, rules, skip_forced=True)
    batch.reset()
    for stage in range(40):
        rows = np.arange(6 * stage, batch.size)
        batch.step(batch.sample()[rows], rows)
    step = batch.look()
    return batch, Decisions.bare(step.observation, step.action_mask)


@torch.no_grad()
def policy(network, inputs):
    return network(network.encode(inputs)).logits.softmax(1)


def network_in(run, game):
    return agents.load(run, game).network
