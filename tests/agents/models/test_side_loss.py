"""What a model's side loss is given."""

import numpy as np
import pytest
import torch
from support import every_game
from support.networks import begun, midgame, small
from torch import nn

from paizhuo import agents, envs
from paizhuo.agents import models


class Guesser(models.Model):
    def __init__(self, game):
        super().__init__(game)
        self.trunk = nn.Linear(game.observation.size, 8)
        self.policy, self.guess = nn.Linear(8, game.actions), nn.Linear(8, 1)
        self.calls = []

    def forward(self, inputs):
        embedding = self.trunk(inputs.observation)
        output = self.policy(embedding), embedding
        if torch.is_grad_enabled() and self.training:
            self.calls.append((inputs, output))
        return output

    def side_loss(self, inputs, output, hidden):
        self.given = inputs, output, hidden
        return (self.guess(output[1])[:, 0] - 1).square()


class AsIn040(Guesser):
    def side_loss(self, decisions, hidden):
        self.given = decisions, hidden
        return self.guess.bias.square().expand(len(hidden))


class Mean(Guesser):
    def side_loss(self, inputs, output, hidden):
        return super().side_loss(inputs, output, hidden).mean()


for each in (Guesser, AsIn040, Mean):
    models.register(f"test-{each.__name__}", each)


def cards_in(game, batch, inputs):
    network = begun(small(game, "test-Guesser")).algorithm.network
    network.with_side_loss(network.encode(inputs), batch.hidden())
    return network.model.given[2]


@pytest.mark.parametrize("taught", [{}, {"algorithm": "imitate", "imitate": {"teacher": "random"}}])
def test_it_gets_what_forward_got_and_gave_in_the_only_pass_and_is_trained(taught):
    state = begun(small("gelin", "test-Guesser", threads=1, **taught))
    model = state.algorithm.network.model
    before = model.guess.weight.clone()
    assert state.update()["learn/side_loss"] > 0 and (model.guess.weight != before).any()
    (inputs, output), given = model.calls[-1], model.given
    assert len(model.calls) == state.config.steps
    assert given[0] is inputs and given[1][0] is output[0] and given[1][1] is output[1]


@every_game
def test_the_hidden_cards_are_float_tensors_by_name(game):
    batch, inputs = midgame(game)
    hidden = cards_in(game, batch, inputs)
    assert {*hidden} <= {field.name for field in batch.game.hidden.fields} and len(hidden) > 3
    assert all(each.dtype == torch.float32 and len(each) == 16 for each in hidden.values())
    assert (hidden.raw == batch.hidden()).all()
    with pytest.raises(KeyError, match="hidden field 'hnd'"):
        hidden["hnd"]


@pytest.mark.parametrize("steps", [1, 2, 30])
def test_shengjis_hands_count_from_the_mover_in_the_slots_that_it_sees(steps):
    batch, inputs = midgame("shengji", {"throws": False}, steps=steps)
    hidden, split = cards_in("shengji", batch, inputs), batch.game.observation.split
    for row, table in enumerate(map(batch.table, range(batch.size))):
        hands = [split(table.observe((table.seat + offset) % 4))["hand"] for offset in range(4)]
        assert np.array_equal(hidden["hands"][row], hands)
        if table.phase == "bid":
            unseen = hidden["hands"][row, 1:].sum(0) + hidden["kitty"][row]
            assert np.array_equal(unseen, split(inputs.observation[row])["unseen"])
    sizes = hidden["hands"].sum(2)
    assert (hidden["lengths"].sum(2) == sizes)[(hidden["lengths"] < 16).all(2)].all()


def test_a_side_loss_with_the_two_arguments_of_0_4_still_trains():
    state = begun(small("gelin", "test-AsIn040"))
    assert state.update()["learn/side_loss"] > 0
    decisions, hidden = state.algorithm.network.model.given
    assert hidden.shape == (len(decisions.observation), state.game.hidden.size)


def test_one_loss_for_all_decisions_is_refused():
    with pytest.raises(envs.InputError, match=r"must return floats of shape \[n\]"):
        begun(small("gelin", "test-Mean")).update()


def test_an_agent_takes_a_games_name_as_a_model_does():
    assert agents.Agent("mine", "gelin").game is envs.get_game("gelin")
    with pytest.raises(envs.InputError, match="unknown game 'gelni'"):
        agents.Agent("mine", "gelni")
