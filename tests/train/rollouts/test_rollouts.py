"""Playing with the network, drawing its actions, and making minibatches."""

from typing import NamedTuple

import numpy as np
import pytest
import torch
from scipy.special import log_softmax
from support.run_folders import tiny

from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.rollouts.examples import dealt_out
from paizhuo.train.rollouts.sampling import draw
from paizhuo.train.run.state import RunState


def test_each_rule_of_a_mix_meets_each_lineup_of_an_opponent():
    config = tiny("gelin", 'rules=["house", "mini"]', "opponent=random")
    play = RunState(config, Ranks(torch.device("cpu"))).algorithm.play
    play.prepare(np.random.default_rng(0))
    seats = play.position().seat
    assert len({(play.batch.rules_of(row)["mini"], seats[row]) for row in range(4)}) == 4


class Numbered(NamedTuple):
    observation: np.ndarray

    @property
    def decisions(self):
        return self

    def take(self, rows):
        return Numbered(self.observation[rows])


@pytest.mark.parametrize(("steps", "passes"), [(8, 1), (7, 1), (3, 2), (5, 4), (1, 1)])
def test_minibatches_hold_each_example_once_however_many_shards_each_takes_from(steps, passes):
    shards = [Numbered(each) for each in np.split(np.arange(200), [30, 100, 160])]
    dealt = list(dealt_out(shards, steps, passes, np.random.default_rng(0)))
    assert len(dealt) == steps and all(len(parts) >= passes for parts in dealt)
    numbers = np.concatenate([part.observation for parts in dealt for part in parts])
    assert sorted(numbers) == list(range(200))


def test_a_minibatch_is_copied_only_when_it_is_needed():
    copied = []

    class Watched(Numbered):
        def take(self, rows):
            copied.extend(rows)
            return super().take(rows)

    next(dealt_out([Watched(np.arange(200))], 8, 1, np.random.default_rng(0)))
    assert len(copied) == 25


def test_actions_are_drawn_by_their_probabilities():
    logits, random = np.array([0, 1, -1e9, 2], np.float32), np.random.default_rng(0)
    draws = draw(np.tile(logits, 20_000), np.arange(20_001) * 4, random)
    probs = np.exp(log_softmax(logits))
    assert np.bincount(draws.choices) / 20_000 == pytest.approx(probs, abs=0.012)
    assert 2 not in draws.choices and draws.log_probs[:4] == pytest.approx(log_softmax(logits))
    gradient = np.eye(4)[draws.choices[0]] - probs
    assert draws.gradient_norms[0] == pytest.approx(np.linalg.norm(gradient), abs=1e-6)


def test_a_norm_is_the_length_of_the_policy_gradient():
    logits = torch.tensor([[2.0, 0, -1], [9, 0, 0]], requires_grad=True)
    choices, _, norms = draw(
        logits.detach().numpy().ravel(), np.array([0, 3, 6]), np.random.default_rng(4)
    )
    logits.log_softmax(1)[[0, 1], choices].sum().backward()
    assert norms == pytest.approx(logits.grad.norm(dim=1).numpy(), abs=1e-3)
