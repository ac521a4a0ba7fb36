import copy
import pickle
import warnings
from itertools import product

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils import TerminateIllegalWrapper
from support import MATCH_GAMES, every_game, every_preset, random_action

from paizhuo import envs


def make(game, **settings):
    return pettingzoo.make("aec", f"paizhuo/{game}-v0", **settings)


def look(env):
    observation, *rest = env.last()
    return env.agent_selection, {key: each.tobytes() for key, each in observation.items()}, rest


def next_action(env, random):
    observation, _, terminated, truncated, _ = env.last()
    return None if terminated or truncated else random_action(observation["action_mask"], random)


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        (name, {"rules": preset})
        for name, game in envs.GAMES.items()
        for preset in game.rulebook.presets
    ]
    + [
        (name, {"match": True, "max_deals": length}) for name in MATCH_GAMES for length in (1, None)
    ],
    ids=str,
)
def test_pettingzoos_own_tests_pass_without_warnings(game, settings):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        api_test(make(game, **settings), num_cycles=1000)
        seed_test(lambda: make(game, **settings))


@pytest.mark.parametrize(
    ("game", "match"), [*product(envs.GAMES, [False]), *product(MATCH_GAMES, [True])]
)
def test_every_seat_gets_its_return_once_through_last(game, match):
    env = make(game, match=match, max_deals=1000 if match else None)  # long enough to be won
    random, paid = np.random.default_rng(0), 0
    for seed in range(1 if match else 5):
        env.reset(seed=seed)
        totals = dict.fromkeys(env.possible_agents, 0)
        for step, agent in enumerate(env.agent_iter()):
            assert (match and step % 10) or env.state_space.contains(env.state())
            totals[agent] += env.last()[1]
            env.step(next_action(env, random))
        assert list(totals.values()) == env.table.returns
        assert sum(totals.values()) == 0
        paid += any(totals.values())
    assert paid


@pytest.mark.parametrize("game", MATCH_GAMES)
@pytest.mark.parametrize("max_deals", [1, 1000])
def test_a_match_is_won_or_flagged_as_truncated(game, max_deals):
    env, random = make(game, match=True, max_deals=max_deals), np.random.default_rng(0)
    env.reset(seed=1)
    while not env.table.over:
        env.step(next_action(env, random))
    cut_short = max_deals == 1
    assert set(env.truncations.values()) == {cut_short}
    assert set(env.terminations.values()) == {not cut_short}
    assert set(env.rewards.values()) == ({0} if cut_short else {1, -1})


@every_preset
def test_a_copy_and_a_pickle_at_any_step_go_on_alike_through_the_next_reset(game, rules):
    env, random = make(game, rules=rules), np.random.default_rng(0)
    env.reset(seed=3)
    for _ in env.agent_iter():
        twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        action, before = next_action(env, random), look(env)
        for twin in twins:
            twin.step(action)
        assert look(env) == before
        env.step(action)
        if env.agents:
            assert [look(twin) for twin in twins] == [look(env)] * 2
    for each in (env, *twins):
        each.reset()
    assert [twin.table.record() for twin in twins] == [env.table.record()] * 2
    assert env.table.rules == envs.get_game(game).rulebook.presets[rules]


@every_preset
def test_a_used_environment_reseeds_like_a_new_one(game, rules):
    used, new = make(game, rules=rules), make(game, rules=rules)
    used.reset(seed=1)
    used.step(next_action(used, np.random.default_rng(0)))
    for number, seed in enumerate([9, None]):
        used.reset(seed=seed), new.reset(seed=seed)
        expected = envs.Table(game, 9, rules=rules, number=number).record()
        assert used.table.record() == new.table.record() == expected


@every_game
def test_an_illegal_action_is_refused_and_only_the_mover_has_a_mask(game):
    env = make(game)
    env.reset(seed=0)
    before = look(env)
    masked = np.flatnonzero(env.last()[0]["action_mask"] == 0)[0]
    for action in (masked, -1, env.game.actions, 1.5, None):
        with pytest.raises(envs.IllegalMove):
            env.step(action)
    assert look(env) == before
    with_mask = [agent for agent in env.agents if env.observe(agent)["action_mask"].any()]
    assert with_mask == [env.agent_selection]


@every_game
def test_the_wrapper_that_rllibs_check_needs_turns_an_illegal_action_into_a_forfeit(game):
    env = TerminateIllegalWrapper(make(game), -7)
    env.reset(seed=0)
    mover, rewards = env.agent_selection, {}
    env.step(env.last()[0]["action_mask"].argmin())
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == dict.fromkeys(env.possible_agents, 0) | {mover: -7}


@every_game
def test_render_modes_show_the_movers_view(game, capsys):
    ansi, human = make(game, render_mode="ansi"), make(game, render_mode="human")
    ansi.reset(seed=0), human.reset(seed=0)
    assert ansi.render() == ansi.table.render(ansi.table.seat) != ansi.table.render()
    assert capsys.readouterr().out.strip() == ansi.render()
    with pytest.raises(envs.InputError, match="did you mean 'ansi'"):
        make(game, render_mode="ascii")


@every_game
def test_reset_takes_a_deal(game):
    env, deal = make(game), envs.Table(game, 4).record()["deal"]
    env.reset(options={"deal": deal})
    assert env.table.record()["deal"] == deal
