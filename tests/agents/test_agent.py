"""What every agent does with what it is given: views, tables, arrays and histories."""

import pickle
from itertools import islice

import gymnasium
import numpy as np
import pytest
import torch
from support import (
    every_game,
    every_preset,
    finished,
    random_walk,
)

from paizhuo import agents, arena, envs
from paizhuo.agents import models
from paizhuo.envs.core.table import Worlds

SEARCHERS = [pytest.param(name, marks=pytest.mark.slow) for name in ("rollout@8", "search@8")]


class First(agents.Player):
    def play(self, view):
        return next(view.legal_moves())


@every_game
@pytest.mark.parametrize("spec", ["random", "heuristic", "best", *SEARCHERS, First])
def test_every_agent_moves_from_a_view_as_from_its_table(game, spec):
    agent = agents.load(spec, game)
    for table in islice(random_walk(envs.Table(game, 1)), 3, 22, 6):
        moves = []
        for position in (table, pickle.loads(pickle.dumps(table.view()))):
            agent.reseed(0)
            moves.append(agent.move(position))
        assert moves[0] == moves[1]


def test_a_view_without_a_move_is_refused():
    table, agent = envs.Table("gelin", 0), agents.load("heuristic", "gelin")
    for position, message in [
        (table.view(1 - table.seat), "is to move"),
        (finished(table.copy()).view(0), "is over"),
        (envs.Table("banzipao", 0).view(), "not banzipao"),
        (table.observe(0), "a view or a table"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agent.move(position)


@every_game
def test_what_an_agent_is_given_is_checked(game):
    agent, step = agents.load("heuristic", game), envs.Batch(game, 2, 0).reset()
    seen, mask = step.observation, step.action_mask
    assert np.array_equal(
        agent.act(seen.astype(np.float32), mask.astype(np.int8)), agent.act(seen, mask)
    )
    for arguments, message in [
        ((seen[:, 1:], mask), "shapes"),
        ((seen, mask[:1]), "shapes"),
        ((seen + 100, mask), "values"),
        ((seen * np.nan, mask), "values"),
        ((seen, mask & False), "no legal action"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agent.act(*arguments)


def test_what_comes_beside_the_observation_is_checked():
    agent, batch = agents.load("heuristic", "gelin"), envs.Batch("gelin", 2, 0)
    batch.reset()
    step = batch.step(batch.sample())
    events, lengths = batch.history()
    for more, message in [
        ({"history": events[:1]}, "must have shape"),
        ({"history": events + 100}, "has values"),
        ({"history": (events, lengths + 1)}, "lengths"),
        ({"rules": "clubb"}, "unknown preset"),
        ({"rules": [1, 0, 1]}, "2 rule inputs"),
        ({"rules": "mini"}, "not the rules that the observation shows"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agent.act(step.observation, step.action_mask, **more)


@every_game
def test_an_agent_that_searches_asks_for_a_table(game):
    step = envs.Batch(game, 2, 0).reset()
    with pytest.raises(envs.InputError, match="needs a table"):
        agents.load("rollout", game).act(step.observation, step.action_mask)


@every_preset
@pytest.mark.parametrize("name", ["best", "rollout@8", "search@8"])
def test_deals_that_differ_only_in_hidden_cards_get_the_same_move(game, rules, name):
    agent, differed = agents.load(name, game, rules), 0
    for step, table in enumerate(random_walk(envs.Table(game, 1, rules=rules))):
        if not table.over and step % (7 if game == "shengji" else 2) == 0:
            other, answers = table.resample(table.seat, step), []
            for each in (table, other):
                agent.reseed(step)
                answers.append(
                    (agent.soft_policy(agents.Inputs.of_table(each)).tolist(), agent.move(each))
                )
            assert answers[0] == answers[1]
            differed += not np.array_equal(table.state(), other.state())
    assert differed > 1


@pytest.mark.parametrize("name", ["best", "rollout@8", "search@8"])
def test_green_pokers_draws_change_no_move(name):
    deal, agent, played = envs.Table("gelin", 2).record()["deal"], agents.load(name, "gelin"), []
    for draw in range(4):
        table = envs.Table("gelin", deal=deal | {"draws": [draw] * len(deal["draws"])})
        agent.reseed(0)
        while not table.over and not (table.last_move or "").startswith("king"):
            table.play(agent.move(table))
        played.append(table.record()["moves"])
    assert len(played[0]) > 12 and all(moves == played[0] for moves in played)


class Counter(models.Model):
    """Prefers an action that depends on all of the history."""

    needs = {"history"}  # noqa: RUF012

    def __init__(self, game):
        super().__init__(game)
        self.sharpness = torch.nn.Parameter(torch.tensor(1e4))

    def forward(self, inputs):
        total = inputs.history.sum((1, 2))[:, None]
        return self.sharpness * ((torch.arange(self.game.actions) * 7 + total) % 211).float()


class CountingPlayer(agents.Player):
    def play(self, view):
        actions = np.flatnonzero(view.action_mask)
        return view.table().step(actions[((actions * 7 + view.history.sum()) % 211).argmax()])


def test_a_model_is_an_agent_and_reads_the_history_that_a_view_has():
    def outcomes(spec):
        env = gymnasium.make("paizhuo/gelin-v0", opponent=spec).unwrapped
        env.reset(seed=0)
        while not env.table.over:
            env.step(env.action_masks().argmax())
        return arena.compare("gelin", spec, "random", 5).mean, env.table.record()

    expected = outcomes(CountingPlayer)
    assert outcomes(Counter(envs.get_game("gelin"))) == outcomes(f"{__name__}:Counter") == expected


def test_no_history_is_worked_out_for_agents_that_do_not_read_it(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("a history was asked for")

    for kind in (envs.Batch, Worlds, envs.View):
        monkeypatch.setattr(kind, "history", property(refuse))
    arena.compare("gelin", "search@8=best-0.3", "random", 2, rules="house")
    arena.skills("gelin", "best-0.3", 2, progress=None)
    gymnasium.make("paizhuo/gelin-v0", opponent="best-0.3", seat=1).reset(seed=0)
    gymnasium.make_vec("paizhuo/gelin-v0", 4, opponent="best-0.3").reset(seed=0)
    with pytest.raises(AssertionError, match="asked for"):
        arena.compare("gelin", Counter, "random", 2)


@pytest.mark.slow
@pytest.mark.xdist_group("exact")
def test_an_exact_exploit_gives_a_model_its_history():
    game = envs.get_game("gelin")
    blind = agents.load(Counter(game), "gelin").act
    figures = [arena.exploit("gelin", each, "mini").value for each in (Counter(game), blind)]
    assert figures[0] != figures[1]
