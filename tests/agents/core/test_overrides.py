"""A subclass of `Agent` plays by whichever of the documented methods it has written."""

from collections import Counter

import numpy as np
import pytest

from paizhuo import agents, arena, envs

HEURISTIC = agents.load("heuristic", "gelin")


class Chooses(agents.Agent):
    def choose(self, observation, mask):
        return mask.argmax(axis=1)


class Moves(Chooses):
    def move(self, table):
        return HEURISTIC.move(table)


class Acts(Chooses):
    def act(self, observation, action_mask):
        return HEURISTIC.act(observation, action_mask)


class GivesProbabilities(Chooses):
    def probabilities(self, observation, action_mask):
        return HEURISTIC.probabilities(observation, action_mask)


class Weighs(agents.Agent):
    def weigh(self, observation, mask):
        return HEURISTIC.probabilities(observation, mask)


class HasPolicy(agents.Agent):
    def policy(self, inputs):
        assert inputs.rules.shape == (len(inputs), 2) and len(inputs.history) == len(inputs)
        return HEURISTIC.probabilities(inputs.observation, inputs.action_mask)


@pytest.mark.parametrize("kind", [Moves, Acts, GivesProbabilities, Weighs, HasPolicy])
def test_whichever_method_a_subclass_defines_is_the_one_that_plays(kind):
    agent, table = kind("mine", HEURISTIC.game), envs.Table("gelin", 1)
    expected = arena.compare("gelin", "heuristic", "random", 6).mean
    assert arena.compare("gelin", agent, "random", 6).mean == expected
    assert arena.compare("gelin", Chooses("mine", agent.game), "random", 6).mean != expected
    assert agent.move(table) == HEURISTIC.move(table)


def test_overrides_that_call_the_base_class_play_as_before():
    class Counting(Chooses):
        calls = Counter()  # noqa: RUF012

        def move(self, table):
            self.calls["move"] += 1
            return super().move(table)

        def act(self, observation, action_mask):
            self.calls["act"] += 1
            return super().act(observation, action_mask)

        def probabilities(self, observation, action_mask):
            self.calls["probabilities"] += 1
            return super().probabilities(observation, action_mask)

    scores = [
        arena.compare("gelin", kind("it", HEURISTIC.game), "random", 3)
        for kind in (Counting, Chooses)
    ]
    assert scores[0].mean == scores[1].mean and len(Counting.calls) == 3


def test_an_override_that_takes_the_history_and_the_rules_is_given_them():
    best = agents.load("best", "shengji")

    class Relays(agents.Agent):
        def act(self, observation, action_mask, history=None, rules=None):
            return best.act(observation, action_mask, history, rules)

    relayed, own = (
        arena.tournament("shengji", {"a": each, "b": "heuristic"}, 2, 0, "standard", progress=None)
        for each in (Relays("it", best.game), best)
    )
    assert relayed.record("a", "b", 1) == own.record("a", "b", 1)


def test_a_subclass_that_moves_is_shown_no_true_hidden_card():
    shown = []

    class Peeks(agents.Agent):
        def move(self, table):
            shown.append(table)
            return next(table.view().legal_moves())

    agent, table = (
        agents.load(Peeks("it", envs.get_game("shengji")), "shengji"),
        envs.Table("shengji", 0),
    )
    for each in (table, table.resample(table.seat, 1)):
        agent.reseed(0)
        agent.move(each)
    assert np.array_equal(shown[0].state(), shown[1].state())
    assert not np.array_equal(shown[0].state(), table.state())
