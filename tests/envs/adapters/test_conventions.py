"""What Gymnasium's and Stable-Baselines3's own environments do, and so what ours must."""

import os
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env as check_sb3_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize
from support import deals_and_matches, every_game, python
from support.environments import last_legal, make, make_vec

from paizhuo import agents, envs
from paizhuo.train.sb3 import CardVecEnv

ALL_INPUTS = {"history": True, "rule_inputs": True}


def own_and_native(game, size, mode=AutoresetMode.NEXT_STEP, **settings):
    sync = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    return (
        make_vec(game, size, **sync, **settings),
        make_vec(game, size, autoreset_mode=mode, **settings),
    )


def rollout(env, steps, **start):
    """All that the environment gives, when the learner takes its last legal action."""
    results = [env.reset(**start)]
    for _ in range(steps):
        results.append(env.step(last_legal(None, np.stack(env.call("action_masks")))))
    return results


def assert_alike(ours, theirs):
    for (*our_arrays, our_info), (*their_arrays, their_info) in zip(ours, theirs, strict=True):
        assert data_equivalence(our_arrays, their_arrays, exact=True)
        assert our_info.keys() == their_info.keys()
        for key in ("action_mask", "seat"):
            assert np.array_equal(our_info[key], their_info[key])
        assert data_equivalence(
            *(list(each.get("final_obs", ())) for each in (our_info, their_info))
        )


def some_deal(game, seed=77):
    return envs.Table(game, seed).record()["deal"]


@deals_and_matches
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_list_of_seeds_gives_the_games_of_single_environments(game, settings, mode):
    own, native = own_and_native(game, 2, mode, **ALL_INPUTS, **settings)
    native.reset(seed=9)
    ours = rollout(native, 110 if game == "shengji" or settings else 30, seed=[1, 2])
    assert_alike(ours, rollout(own, len(ours) - 1, seed=[1, 2]))
    assert all(np.sum([step[2] | step[3] for step in ours[1:]], axis=0) > 0)


def test_a_row_with_its_own_seed_is_unmoved_by_the_others():
    env = make_vec("gelin", 2, opponent="random")
    first, second = (np.array([step[0] for step in rollout(env, 30, seed=[4, n])]) for n in (4, 5))
    assert np.array_equal(first[:, 0], first[:, 1]) and np.array_equal(first[:, 0], second[:, 0])
    assert not np.array_equal(first[:, 1], second[:, 1])


def test_a_seed_given_to_make_vec_seeds_the_opponents_too():
    assert_alike(*(rollout(make_vec("gelin", 8, opponent="random", seed=3), 12) for _ in range(2)))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_max_episode_steps_truncates_as_gymnasiums_wrapper_does(mode):
    own, native = own_and_native("banzipao", 3, mode, max_episode_steps=3, history=True)
    ours = rollout(native, 20, seed=[1, 2, 3])
    assert_alike(ours, rollout(own, 20, seed=[1, 2, 3]))
    assert sum((step[3] & ~step[2]).sum() for step in ours[1:]) > 5


@pytest.mark.parametrize("mask", [[True, False, False], np.array([True, False, False])])
def test_a_reset_mask_deals_only_its_rows_again(mask):
    env = make_vec("banzipao", 3)
    before = rollout(env, 1, seed=0)[-1][0]
    after, _ = env.reset(options={"reset_mask": mask})
    assert (before != after).any(axis=1).tolist() == [True, False, False]


def test_rows_can_be_reset_by_hand_as_they_end():
    own, native = own_and_native("gelin", 3, AutoresetMode.DISABLED)
    own.reset(seed=[1, 2, 3]), native.reset(seed=[1, 2, 3])
    resets = 0
    for _ in range(70):
        actions = last_legal(None, native.action_masks())
        assert_alike([ours := native.step(actions)], [own.step(actions)])
        if ours[2].any():
            with pytest.raises(envs.InputError, match="has ended"):
                native.step(actions)
            seed, resets = 5 if resets % 2 else None, resets + 1
            seen = [
                env.reset(seed=seed, options={"reset_mask": ours[2]})[0] for env in (own, native)
            ]
            assert np.array_equal(*seen)
    assert resets > 2


@every_game
def test_a_given_deal_is_played(game):
    deal, other = some_deal(game), some_deal(game, 78)
    single, vector, sb3 = make(game), make_vec(game, 2, history=True), CardVecEnv(game, 2)
    single.reset(options={"deal": deal})
    assert single.unwrapped.table.record()["deal"] == deal
    seen, _ = vector.reset(seed=0, options={"deal": deal})
    sb3.set_options([{"deal": other}, {"deal": deal}])
    sb3.reset()
    for batch, deals in ((vector.batch, [deal, deal]), (sb3.env.batch, [other, deal])):
        assert [batch.table(row).record()["deal"] for row in range(2)] == deals
    history = vector.batch.table(1).view().history
    assert np.array_equal(seen["history"][1, : len(history)], history)
    sb3.reset()
    assert sb3.env.batch.table(1).record()["deal"] != deal


@pytest.mark.parametrize("vector", [False, True])
def test_a_given_deal_is_never_swapped_for_another(vector):
    # These opponents go solo and counter at once, which leaves two of the seats watching.
    def played(**settings):
        maker = (lambda game, **more: make_vec(game, 1, **more)) if vector else make
        env = maker("banzipao", opponent=last_legal, **settings).unwrapped
        try:
            env.reset(seed=settings.get("seat", 0), options={"deal": deal})
        except envs.InputError as error:
            return str(error)
        return (env.batch.table(0) if vector else env.table).record()["deal"]

    deal = some_deal("banzipao")
    results = [played(seat=seat) for seat in range(4)]
    assert results.count(deal) == 2 == sum("ends before the learner" in each for each in results)
    assert played() == deal


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"options": {"deals": []}}, "did you mean 'deal'"),
        ({"options": {"deal": {}}, "seed": 1}, "deal"),
        ({"seed": [1, 2, 3]}, "seed"),
        ({"seed": [1, -2]}, "seed"),
        ({"options": {"reset_mask": [0, 1]}}, "reset_mask"),
    ],
)
def test_a_bad_reset_is_refused_and_changes_nothing(start, message):
    for env, twin in ([make("gelin"), make("gelin")], [make_vec("gelin", 2) for _ in range(2)]):
        env.reset(seed=0), twin.reset(seed=0)
        with pytest.raises(envs.InputError, match=message):
            env.unwrapped.reset(**start)
        assert np.array_equal(env.reset()[0], twin.reset()[0])


def test_an_unknown_setting_is_named():
    with pytest.raises(envs.InputError, match="did you mean 'history'"):
        make_vec("gelin", 2, histroy=True)


def test_a_vector_environment_takes_a_mix_of_rules():
    mix, game = ["house", "standard"], envs.get_game("shengji")
    expected = [game.rule_vector(game.rulebook.resolve(each)) for each in mix] * 2
    settings = {"rules": mix, "opponent": "best", "rule_inputs": True}
    seen, _ = make_vec("shengji", 4, **settings).reset(seed=[0, 1, 2, 3])
    assert np.array_equal(seen["rules"], expected)
    assert np.array_equal(CardVecEnv("shengji", 4, **settings).reset()["rules"], expected)


@deals_and_matches
def test_the_checkers_pass_with_history(game, settings):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "an illegal action forfeited")
        warnings.filterwarnings("ignore", "Your observation history has an unconventional shape")
        check_env(make(game, **ALL_INPUTS, **settings).unwrapped)
        check_sb3_env(make(game, **ALL_INPUTS, **settings))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of any observation that is a dict
        api_test(pettingzoo.make("aec", f"paizhuo/{game}-v0", **ALL_INPUTS, **settings), 30)


def assert_is_history(padded, view):
    assert np.array_equal(padded[padded.any(axis=1)], view.history)
    assert padded[: len(view.history)].any(axis=1).all()


@every_game
def test_the_history_is_the_seats_own_to_the_end(game):
    aec, single = (
        pettingzoo.make("aec", f"paizhuo/{game}-v0", history=True),
        make(game, history=True),
    )
    aec.reset(seed=0)
    for step, agent in enumerate(aec.agent_iter()):
        seat = step % len(aec.possible_agents)
        assert_is_history(aec.observe(f"player_{seat}")["history"], aec.table.view(seat))
        aec.step(None if aec.table.over else last_legal(None, aec.observe(agent)["action_mask"]))
    (seen, info), over = single.reset(seed=0), False
    while not over:
        seen, _, over, _, info = single.step(last_legal(None, info["action_mask"]))
        assert_is_history(seen["history"], single.unwrapped.table.view(info["seat"]))
    assert seen["history"].any()


def test_maskable_ppo_trains_on_the_history_and_is_given_the_final_one():
    env = CardVecEnv("gelin", 4, history=True, max_episode_steps=4, seed=0)
    MaskablePPO("MultiInputPolicy", env, n_steps=8, batch_size=32, n_epochs=1).learn(32)
    before = env.reset()
    for _ in range(4):
        *_, infos = env.step(last_legal(None, env.action_masks()))
    final = infos[0]["terminal_observation"]
    assert infos[0]["TimeLimit.truncated"] and env.observation_space.contains(final)
    earlier, later = (each[each.any(axis=1)] for each in (before["history"][0], final["history"]))
    assert len(later) >= len(earlier) + 4 and np.array_equal(later[: len(earlier)], earlier)


@pytest.mark.parametrize(
    "maker", [lambda: CardVecEnv("gelin", 2), lambda: make_vec_env("paizhuo/gelin-v0", 2)]
)
def test_normalised_observations_reach_the_learner_whole(maker):
    model = MaskablePPO("MlpPolicy", VecNormalize(maker()), n_steps=8, batch_size=16, n_epochs=1)
    stored = model.learn(16).rollout_buffer.observations
    assert (stored != stored.round()).mean() > 0.1


@pytest.mark.slow
def test_maskable_ppo_learns_through_vec_normalize():
    env = VecNormalize(CardVecEnv("banzipao", 128, "random"), norm_reward=False)
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=512, n_epochs=4, gamma=1, seed=0)
    model.learn(100_000)
    assert np.mean([episode["r"] for episode in model.ep_info_buffer]) > 2.5


def test_a_model_saved_with_an_int8_space_loads_with_the_new_one(tmp_path):
    old, new = CardVecEnv("gelin", 2), CardVecEnv("gelin", 2)
    space = new.observation_space
    old.observation_space = gymnasium.spaces.Box(space.low, space.high, dtype=np.int8)
    MaskablePPO("MlpPolicy", old, n_steps=4, batch_size=8).save(tmp_path / "old")
    model = MaskablePPO.load(tmp_path / "old", new, custom_objects={"observation_space": space})
    assert model.learn(8).rollout_buffer.observations.dtype == np.float32


@every_game
def test_float_observations_are_the_games_own_and_agents_take_them(game):
    env, agent = make(game), agents.load("heuristic", game)
    seen, info = env.reset(seed=0)
    exact = env.unwrapped.table.look()
    assert seen.dtype == np.float32 and np.array_equal(seen, exact[0])
    assert agent.act(seen, info["action_mask"]) == agent.act(*exact)


@pytest.mark.slow
def test_forked_workers_start_after_torch_has_used_its_threads():
    script = """
import gymnasium, torch, paizhuo.envs
assert torch.get_num_threads() == 2
forked = {"context": "fork", "daemon": True}
env = gymnasium.make_vec("paizhuo/banzipao-v0", 2, "async", forked, opponent="best")
env.reset_async(seed=0)
print(env.reset_wait(timeout=150)[0].shape[0], torch.get_num_threads())
"""
    settings = {"env": os.environ | {"OMP_NUM_THREADS": "2"}, "timeout": 300}
    assert python("-c", script, **settings).split() == ["2", "2"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["forkserver", "spawn"])
def test_fresh_workers_know_the_ids_without_a_script_to_import(method):
    script = f"""
import paizhuo.envs
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv
settings = dict(vec_env_cls=SubprocVecEnv, vec_env_kwargs=dict(start_method="{method}"))
print(len(make_vec_env("paizhuo/gelin-v0", 1, **settings).reset()))
"""
    assert python("-c", script, timeout=300).split() == ["1"]


def test_pettingzoo_works_without_its_registry():
    script = """
import pettingzoo
del pettingzoo.register, pettingzoo.make  # as before its release 1.27
from paizhuo.envs.adapters import CardEnv
env = CardEnv("gelin")
env.reset(seed=0)
print(len(env.agents))
"""
    assert python("-c", script).split() == ["2"]
