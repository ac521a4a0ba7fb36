"""An agent plays by the rules of its table, or by those that bare arrays show."""

import warnings

import gymnasium
import numpy as np
import pytest

from paizhuo import agents, arena, envs
from paizhuo.agents import shipped

GELIN, MINI_BETTING = envs.get_game("gelin"), "mini,betting=true"


def in_gymnasium(agent, rules):
    env = gymnasium.make("paizhuo/gelin-v0", opponent=agent, rules=rules).unwrapped
    env.reset(seed=0)
    while not env.table.over:
        env.step(env.action_masks().argmax())
    return env.table.record()


def in_vector_gymnasium(agent, rules):
    env = gymnasium.make_vec("paizhuo/gelin-v0", 4, opponent=agent, rules=rules)
    _, info = env.reset(seed=0)
    for _ in range(4):
        observation, *_, info = env.step(info["action_mask"].argmax(1))
    return observation.tolist()


def by_moves(agent, rules, seen=lambda table: table):
    agent.reseed(0)
    table = envs.Table("gelin", 0, rules=rules)
    while not table.over:
        table.play(agent.move(seen(table)))
    return table.record()


def by_arrays(agent, rules):
    step = envs.Batch("gelin", 8, 0, rules).reset()
    return agent.probabilities(step.observation, step.action_mask).tolist()


ENTRANCES = {
    "compare": lambda agent, rules: arena.compare("gelin", agent, "random", 3, 0, rules).mean,
    "tournament": lambda agent, rules: (
        arena.tournament("gelin", [agent, "random"], 3, 0, rules, progress=None)
        .payoffs["mean"]
        .tolist()
    ),
    "skills": lambda agent, rules: arena.skills("gelin", agent, 2, 0, rules, progress=None)[
        "mean"
    ].tolist(),
    "gymnasium": in_gymnasium,
    "vector": in_vector_gymnasium,
    "table": by_moves,
    "view": lambda agent, rules: by_moves(agent, rules, envs.Table.view),
    "arrays": by_arrays,
}


every_entrance = pytest.mark.parametrize("enter", ENTRANCES.values(), ids=list(ENTRANCES))


@every_entrance
def test_best_follows_the_rules_of_its_table(enter):
    with warnings.catch_warnings(action="error"):
        exact = agents.load(shipped.weights_of("best", GELIN, "mini"), "gelin")
        assert enter(agents.load("best", "gelin", "house"), "mini") == enter(exact, "mini")


@pytest.mark.parametrize("rules", ["mini", MINI_BETTING])
def test_so_does_search(rules):
    exact = agents.load(f"search@8={shipped.weights_of('best', GELIN, rules)}", "gelin")
    assert by_moves(agents.load("search@8", "gelin"), rules) == by_moves(exact, rules)


@every_entrance
def test_other_weights_warn_and_a_table_refuses(enter):
    network, table = (shipped.weights_of("best-0.3", GELIN, rules) for rules in ("house", "mini"))
    with pytest.warns(UserWarning, match="trained under the rules house, not mini"):
        enter(agents.load(network, "gelin"), "mini")
    with pytest.raises(envs.InputError, match="trained under the rules mini, not"):
        enter(agents.load(table, "gelin"), MINI_BETTING)


@pytest.mark.parametrize(
    ("game", "mix"),
    [("gelin", ["house", "mini", MINI_BETTING]), ("shengji", ["house", "standard"])],
)
def test_each_row_of_a_mix_gets_the_best_of_its_own_rules(game, mix):
    batch, best = envs.Batch(game, 6, 0, mix), agents.load("best", game)
    step = batch.reset()
    for _ in range(8):
        step = batch.step(batch.sample())
    seen = step.observation, step.action_mask, batch.history(), batch.rule_inputs()
    chances = best.probabilities(*seen, soft=True)
    for first, rules in enumerate(mix):
        exact, rows = (
            agents.load(shipped.weights_of("best", batch.game, rules), game),
            slice(first, None, len(mix)),
        )
        own = exact.probabilities(seen[0][rows], seen[1][rows], seen[2][0][rows], rules, soft=True)
        assert chances[rows] == pytest.approx(own, abs=1e-5)
    assert ((chances > 0) & (chances < 1)).any()


def assert_bare_arrays_play_as_told(agent, mix, steps=(0, 140)):
    batch = envs.Batch("shengji", 2 * len(mix), 0, mix)
    step = batch.reset()
    for number in range(max(steps) + 1):
        if number in steps:
            seen = step.observation, step.action_mask
            told = agent.probabilities(*seen, rules=batch.rule_inputs(), soft=True)
            assert np.array_equal(agent.probabilities(*seen, soft=True), told)
        step = batch.step(batch.sample())


@pytest.mark.parametrize(
    ("loaded_with", "mix"),
    [
        (None, ["house"]),
        (None, ["house", "club", "house,decks=1", "club,decks=1"]),
        ("club", ["house"]),
        ("standard", ["standard", "house"]),
        (["house,must_play=true", "standard"], ["standard", "house,must_play=true"]),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:.*was trained under")
def test_bare_arrays_are_played_under_the_rules_that_they_show(loaded_with, mix):
    file = shipped.weights_of("best", envs.get_game("shengji"), None)
    assert_bare_arrays_play_as_told(agents.load("best", "shengji", loaded_with), mix)
    weights = agents.load(file, "shengji", loaded_with or "club")
    assert_bare_arrays_play_as_told(weights, mix)


def test_an_observation_shows_that_cards_are_still_being_drawn():
    best = agents.load("best", "shengji")
    assert_bare_arrays_play_as_told(best, ["house,live_bids=true"], steps=[40])
    step = envs.Batch("shengji", 1, 0, "club").reset()
    with pytest.raises(envs.InputError, match="not the rules that the observation shows"):
        best.act(step.observation, step.action_mask, rules="standard")


def test_a_loaded_best_scores_as_its_name_does_under_other_rules():
    loaded = agents.load("best", "shengji")
    with warnings.catch_warnings(action="error"):
        first, second = (
            arena.compare("shengji", each, "heuristic", 20, rules="standard")
            for each in (loaded, "best")
        )
    assert first == second


def test_best_says_when_it_was_trained_for_other_rules():
    with pytest.warns(
        UserWarning, match="0.3 was trained under the rules standard, not standard,decks=1"
    ):
        agents.load("best-0.3", "shengji", {"preset": "standard", "decks": 1})
