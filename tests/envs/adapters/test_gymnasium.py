"""The single-agent environments: Gymnasium's, its vector form, and Stable-Baselines3's."""

import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_checker import check_env as check_sb3_env
from stable_baselines3.common.vec_env import SubprocVecEnv
from support import deals_and_matches, every_game
from support.environments import last_legal, make, make_vec

from paizhuo import agents, envs
from paizhuo.agents.gym import make_env
from paizhuo.envs.adapters.vector import SeatVectorEnv
from paizhuo.train.sb3 import CardVecEnv


@deals_and_matches
@pytest.mark.parametrize("opponent", ["random", "heuristic"])
def test_both_libraries_checkers_pass(game, settings, opponent):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", "an illegal action forfeited")
        check_env(make(game, opponent=opponent, **settings).unwrapped)
        check_sb3_env(make(game, opponent=opponent, **settings))


@every_game
def test_the_learner_sees_its_own_seat_and_gets_its_return(game):
    env, seats = make(game, opponent="random"), set()
    _, info = env.reset(seed=0)
    for _ in range(20):
        observation, info = env.reset()
        table, over = env.unwrapped.table, False
        seats.add(info["seat"])
        while not over:
            assert table.seat == info["seat"]
            assert np.array_equal(observation, table.observe(table.seat))
            assert np.array_equal(info["action_mask"], env.unwrapped.action_masks())
            observation, reward, over, _, info = env.step(
                env.action_space.sample(info["action_mask"])
            )
            assert reward == table.returns[info["seat"]]
    assert seats == set(range(table.game.seats))
    assert {make(game, seat=1).reset(seed=seed)[1]["seat"] for seed in range(5)} == {1}


def test_a_deal_in_which_the_learner_never_moves_is_dealt_again():
    # These opponents go solo and counter at once, which leaves half of the seats watching.
    env, vector = (
        make("banzipao", opponent=last_legal),
        make_vec("banzipao", 64, opponent=last_legal),
    )
    env.reset(seed=0)
    for _ in range(20):
        _, info = env.reset()
        assert env.unwrapped.table.seat == info["seat"] and not env.unwrapped.table.over
    _, info = vector.reset(seed=0)
    assert np.array_equal(vector.batch.look().seat, info["seat"])
    assert (vector.batch.numbers() >= 64).sum() > 10


@pytest.mark.parametrize("vector", [False, True])
def test_a_shengji_partner_is_set_apart(vector):
    def mean_return(**players):
        env = make_vec(
            "shengji", 4, vectorization_mode="vector_entry_point" if vector else "sync", **players
        )
        learner, (seen, info), returns = agents.load("heuristic", "shengji"), env.reset(seed=0), []
        while len(returns) < 40:
            seen, rewards, ended, _, info = env.step(learner.act(seen, info["action_mask"]))
            returns += rewards[ended].tolist()
        return np.mean(returns)

    assert mean_return(opponent="random", partner="heuristic") > 1.5
    assert mean_return(opponent="heuristic", partner="random") < -0.3
    with pytest.raises(envs.InputError, match="no fixed partners"):
        make("banzipao", partner="random")


@deals_and_matches
def test_an_illegal_action_forfeits_at_the_lowest_return_and_is_reported(game, settings):
    lowest = -1 if settings else envs.get_game(game).returns[0]
    env, vector = make(game, **settings), make_vec(game, 3, **settings)
    _, info = env.reset(seed=0)
    for action in (-1, env.action_space.n, 1.5, None):
        with pytest.raises(envs.IllegalMove):
            env.unwrapped.step(action)
    with pytest.warns(UserWarning, match="masking"):
        _, *result, info = env.step(info["action_mask"].argmin())
    assert (*result, info["illegal_action"]) == (lowest, True, False, True)

    masks = vector.reset(seed=0)[1]["action_mask"]
    actions = last_legal(None, masks)
    actions[1] = masks[1].argmin()
    with pytest.warns(UserWarning, match="masking"):
        _, rewards, terminated, _, info = vector.step(actions)
    assert (rewards[1], terminated[1], info["illegal_action"].tolist()) == (lowest, True, [0, 1, 0])

    env, vector = make(game, strict=True, **settings), make_vec(game, 3, strict=True, **settings)
    with pytest.raises(envs.IllegalMove):
        env.step(env.reset(seed=0)[1]["action_mask"].argmin())
    vector.reset(seed=0)
    before = vector.batch.state()
    with pytest.raises(envs.IllegalMove, match="row 1"):
        vector.step(actions)
    assert np.array_equal(vector.batch.state(), before)


@deals_and_matches
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_environment_matches_gymnasiums_own(game, settings, mode):
    native = make_vec(game, 1, autoreset_mode=mode, **settings)
    plain = make_vec(
        game, 1, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings
    )
    assert isinstance(native, SeatVectorEnv) and native.metadata["autoreset_mode"] is mode
    ours, theirs, endings = native.reset(seed=3), plain.reset(seed=3), 0
    while endings < 3:
        assert all(np.array_equal(a, b) for a, b in zip(ours[:-1], theirs[:-1], strict=True))
        assert ours[-1].keys() == theirs[-1].keys()
        for key in ("action_mask", "seat"):
            assert np.array_equal(ours[-1][key], theirs[-1][key])
        if "final_obs" in theirs[-1]:
            assert np.array_equal(ours[-1]["final_obs"][0], theirs[-1]["final_obs"][0])
        actions = last_legal(None, ours[-1]["action_mask"])
        ours, theirs = native.step(actions), plain.step(actions)
        endings += ours[2][0] | ours[3][0]


@every_game
def test_the_vec_env_keeps_sb3s_contract(game):
    env, twin = CardVecEnv(game, 8, "random"), CardVecEnv(game, 8, "random")
    twin.reset()
    env.seed(5), twin.seed(5)
    assert env.has_attr("action_masks") and not env.has_attr("nonsense")
    observations, ended = env.reset(), 0
    assert np.array_equal(observations, twin.reset())
    for _ in range(120):
        kept, actions = (
            observations.copy(),
            last_legal(None, np.stack(env.env_method("action_masks"))),
        )
        following, rewards, dones, infos = env.step(actions)
        assert np.array_equal(observations, kept)
        assert np.array_equal(rewards, twin.step(actions)[1])
        for row in np.flatnonzero(dones):
            assert infos[row]["terminal_observation"].shape == following[row].shape
            assert infos[row]["TimeLimit.truncated"] is False
            assert infos[row]["episode"]["r"] == rewards[row]
        observations, ended = following, ended + dones.sum()
    assert ended > 8


def test_the_vec_env_flags_a_truncated_match():
    env = CardVecEnv("shengji", 1, match=True, max_deals=1, seed=0)
    env.reset()
    dones = [False]
    while not dones[0]:
        _, _, dones, infos = env.step(last_legal(None, env.action_masks()))
    assert infos[0]["TimeLimit.truncated"] is True


@pytest.mark.filterwarnings("error:an illegal action")
def test_maskable_ppo_learns_in_a_worker_process_against_a_network(tiny_run):
    env = SubprocVecEnv([lambda: make_env("banzipao", str(tiny_run))], start_method="spawn")
    try:
        model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=32, n_epochs=1, seed=0)
        before = model.policy.parameters_to_vector()
        model.learn(64)
    finally:
        env.close()
    assert not np.array_equal(before, model.policy.parameters_to_vector())
    returns, _ = evaluate_policy(model, CardVecEnv("banzipao", 2), 4, return_episode_rewards=True)
    assert len(returns) == 4
    single = make("banzipao")
    observation, _ = single.reset(seed=0)
    single.step(model.predict(observation, action_masks=single.unwrapped.action_masks())[0])
