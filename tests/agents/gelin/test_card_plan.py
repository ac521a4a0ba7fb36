"""The best way to share a Green Poker hand among stabs and supports."""

import itertools

import numpy as np
import pytest
from support.networks import gelin_positions

from paizhuo.agents.gelin.analysis.card_plan import plan_losses, target_of
from paizhuo.envs.gelin.rules.moves import line_and_card
from paizhuo.envs.gelin.rules.state import KING, STAB


def test_a_plans_loss_is_that_of_the_best_assignment_by_brute_force():
    batch, decisions = gelin_positions()
    random, seen = np.random.default_rng(0), batch.game.observation.split(decisions.observation)
    turns = np.flatnonzero(seen["phase"][:, 1] & (seen["cards_left"][:, 0] <= 3))
    assert len(turns) > 10
    for row in turns:
        actions, cards = decisions.take(np.array([row])).actions, np.flatnonzero(seen["hand"][row])
        gains, losses = random.normal(size=len(actions)), np.zeros(len(actions))
        plan_losses(int((1 << cards).sum()), actions, gains, np.zeros((6, 6)), losses)
        uses = [
            [None, *(i for i, action in enumerate(actions) if line_and_card(action)[1] == card)]
            for card in cards
        ]
        best, with_each = 0, np.full(len(actions), -np.inf)
        for plan in itertools.product(*uses):
            laid = [i for i in plan if i is not None and actions[i] < KING]
            kings = [i for i in plan if i is not None and i not in laid]
            if len({target_of(actions[i]) for i in laid}) == len(laid) and len(kings) < 2:
                total = gains[laid + kings].sum()
                best = best if kings else max(best, total)
                with_each[kings or laid] = np.maximum(with_each[kings or laid], total)
        assert losses == pytest.approx(best - with_each, abs=1e-4)


def test_a_plan_keeps_a_card_for_a_support_that_may_be_needed_later():
    stabs, reserves, losses = STAB + np.array([0, 1]), np.zeros((6, 6)), np.zeros(2)
    reserves[4, 0] = 0.75
    plan_losses(0b11, stabs, np.array([1.0, 0.5]), reserves, losses)
    assert losses.tolist() == [0.25, 0]
