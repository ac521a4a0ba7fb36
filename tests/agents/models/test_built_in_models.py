"""What is particular to the models `sequence` and `table`."""

import functools

import numpy as np
import torch
from support.networks import midgame
from torch import nn

from paizhuo import agents, envs
from paizhuo.agents import models


def test_sequence_reads_who_played_and_in_which_order():
    batch = midgame("banzipao", steps=20)[0]
    reader = models.MODELS.find("sequence")(batch.game).read_history
    history, lengths = (torch.tensor(each).long() for each in batch.history())
    row = int(lengths.argmax())
    history, lengths = history[[row]], lengths[[row]]
    seat = [field.name for field in batch.game.history.fields].index("seat")
    other_seat, swapped = history.clone(), history.clone()
    other_seat[0, 0, seat] ^= 1
    swapped[0, -5:] = history[0, -5:].flip(0)
    model = functools.partial(reader, events=int(lengths.sum()))
    read = model(history, lengths)
    assert not torch.allclose(read, model(other_seat, lengths), atol=1e-4)
    assert not torch.allclose(read, model(swapped, lengths), atol=1e-4)
    assert torch.allclose(read, model(nn.functional.pad(history, (0, 0, 0, 9)), lengths))


def test_a_table_plays_a_matchs_deals_as_single_ones():
    agent, game = agents.load("best", "gelin", "mini"), envs.get_game("gelin")
    observation, mask = envs.Table("gelin", 0, rules="mini", match=True).look()
    alone = observation * game.observation.each(lambda field: not field.match_only)
    assert (alone != observation).any()
    chances = agent.probabilities(observation, mask)
    assert np.array_equal(chances, agent.probabilities(alone, mask))
    assert np.ptp(chances[mask]) > 0.01
