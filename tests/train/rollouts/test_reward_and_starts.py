"""A run's own `reward`, and its `starts`."""

import json
import sys
import types

import numpy as np
import pytest
import torch
from support import every_game, random_walk, user_code  # noqa: F401 (it registers an algorithm)
from support.networks import begun, small
from support.run_folders import assert_resumes_exactly, assert_same_run, tiny

from paizhuo import arena, envs
from paizhuo.train import RunFolder, train

EVERY_ALGORITHM = pytest.mark.parametrize("algorithm", ["ppo", "dmc", "test-reinforce"])


@pytest.fixture
def named(monkeypatch):
    """Gives a function the name by which a config finds it."""

    def name(function):
        monkeypatch.setitem(sys.modules, "my_rewards", types.SimpleNamespace(shaped=function))
        return "my_rewards:shaped"

    return name


def a_wage(rewards, before, after):
    return rewards + 1


def a_fine(rewards, before, after):
    return rewards - 1


def written(folder, records):
    (folder / "starts.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return str(folder / "starts.jsonl")


def positions(game, share=0.7, seeds=(2, 3)):
    for seed in seeds:
        views = [table.view() for table in random_walk(envs.Table(game, seed), seed)]
        yield views[int(share * len(views))].record()


def random_turn(play, random, rows=None):
    return play.turn(lambda position: (random.integers(position.decisions.counts), None), rows)


@every_game
def test_a_reward_sees_each_step_and_the_finished_deal_at_the_last(game, named, tmp_path):
    calls, random = [], np.random.default_rng(0)
    reward = named(lambda *arrays: calls.append(arrays) or arrays[0] + 0.5)
    starts = written(tmp_path, positions(game, 0.85))
    play, ended = begun(small(game, "plain", reward=reward, starts=starts)).algorithm.play, 0
    while ended < 3:
        state = play.batch.state()
        turn = random_turn(play, random)
        ((rewards, before, after),) = calls
        calls.clear()
        assert (before == state).all() and (turn.rewards == rewards + 0.5).all()
        assert (after == play.batch.state())[~turn.done].all() and not rewards[~turn.done].any()
        for row in np.flatnonzero(turn.done):
            table, ended = envs.Table.from_record(play.batch.final_record(row)), ended + 1
            assert (after[row] == table.state()).all() and rewards[row].tolist() == table.returns


@pytest.mark.parametrize(
    "frozen", [{}, {"opponent": "random"}, {"phases": ["bury"], "others": "random"}], ids=str
)
def test_a_return_sums_the_rewards_from_its_decision_on_whoever_moves(frozen, named):
    game = envs.get_game("shengji")

    def cards_left(state):
        return game.observation.split(state[:, : game.observation.size])["cards_left"].sum(1)

    def cards_shed(rewards, before, after):
        return np.tile(cards_left(before) - cards_left(after), (4, 1)).T

    rules = {"decks": 1, "no_bid": "kitty"}
    play = begun(small("shengji", "plain", rules=rules, reward=named(cards_shed), **frozen))
    deals = play.algorithm.play.whole_deals(np.random.default_rng(0))
    assert (deals.returns == cards_left(deals.decisions.observation)).all()
    assert deals.returns.max() >= 48


def test_a_critic_can_learn_rewards_that_do_not_sum_to_zero(named):
    def total_value(**keys):
        ppo = begun(small("gelin", "plain", **keys)).algorithm
        _, decisions, hidden = ppo.play.position()
        return ppo.critic(decisions, ppo.network(decisions).embedding, hidden).sum(1).abs().max()

    assert total_value() < 1e-5 < 1e-3 < total_value(reward=named(a_wage))


@EVERY_ALGORITHM
def test_a_reward_changes_what_is_learned_unless_it_is_the_games_own(algorithm, named):
    def learned(function=None):
        reward = function and named(function)
        state = begun(small("gelin", "plain", algorithm=algorithm, reward=reward))
        state.update()
        return torch.cat([each.flatten() for each in state.algorithm.network.parameters()])

    assert not torch.equal(learned(a_wage), learned(a_fine))
    assert algorithm == "ppo" or torch.equal(learned(lambda rewards, *_: rewards), learned())


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (3, "is no function, but 3"),
        (lambda rewards: rewards, r"called as \(rewards, before, after\), raised TypeError"),
        (lambda rewards, *_: rewards[:, 0], r"here \[8, 2\], but it returned float32 of shape \[8"),
        (lambda *_: None, "but it returned None"),
        (lambda rewards, *_: rewards + np.nan, "not finite"),
    ],
)
def test_a_bad_reward_is_refused_with_the_reason(function, reason, named):
    with pytest.raises(envs.InputError, match=reason):
        begun(small("gelin", "plain", reward=named(function))).update()


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (["gelin", "reward=shaped"], "named as module:name"),
        (["gelin-sb3", "reward=a:b"], "no reward: it has games of its own"),
        (["gelin-sb3", "starts=a"], "no starts: it has games of its own"),
        (["gelin", "rules=mini", "algorithm=descent", "starts=a"], "plays no deals"),
        (["gelin", "algorithm=guide", "start_from=best", "reward=a:b"], "the game's own values"),
        (["gelin", "algorithm=imitate", "imitate.teacher=best", "reward=a:b"], "from moves"),
        (["gelin", "algorithm=imitate", "imitate.records=a", "starts=a"], "take no starts"),
    ],
)
def test_they_are_refused_where_they_mean_nothing(settings, reason):
    with pytest.raises(envs.InputError, match=reason):
        tiny(*settings)


def test_a_reward_in_a_config_file_needs_allow_code(paizhuo, tmp_path):
    stages = "[stages.first]\nupdates = 1\nreward = 'theirs:shaped'"
    (tmp_path / "theirs.toml").write_text(f"game = 'gelin'\n{stages}")
    assert "theirs:shaped" in (said := paizhuo("train", "theirs.toml")[0]) and "allow-code" in said


def test_a_seat_with_no_move_left_in_the_only_start_does_not_stall_its_games(tmp_path):
    table = envs.Table("banzipao", 1).follow(["solo", "counter"])
    config = small(
        "banzipao", "plain", opponent="random", starts=written(tmp_path, [table.record()])
    )
    deals = begun(config).algorithm.play.whole_deals(np.random.default_rng(0))
    assert sum(map(len, deals.finals)) == config.games


def test_starts_that_come_after_the_learned_phases_are_an_error(tmp_path):
    starts = written(tmp_path, positions("banzipao", 0.9))
    config = small("banzipao", "plain", phases=["solo"], others="random", starts=starts, games=256)
    with pytest.raises(envs.InputError, match="no decision: give it other phases, starts"):
        begun(config).update()


def test_repeats_share_their_start_and_their_fresh_cards(tmp_path):
    starts = written(tmp_path, positions("gelin"))
    state = begun(small("gelin", "plain", repeats=4, starts=starts, opponent="random"))
    state.update()
    batch = state.algorithm.batch
    records = [json.dumps(batch.table(row).record()) for row in range(8)]
    assert len(set(records[:4])) == len(set(records[4:])) == 1 < len(set(records))


@EVERY_ALGORITHM
def test_a_run_with_both_resumes_exactly_and_notices_a_change(algorithm, named, tmp_path):
    records = list(positions("banzipao"))
    settings = ["banzipao", f"algorithm={algorithm}", "network.kind=sequence", "opponent=random"]
    settings += [f"reward={named(a_wage)}", f"starts={written(tmp_path, records)}", "games=8"]
    assert_resumes_exactly(settings, tmp_path)
    longer = RunFolder(tmp_path / "parts").saved_config(["updates=4"])
    named(a_fine)
    with pytest.raises(envs.InputError, match="the code of my_rewards:shaped has changed"):
        train(longer, tmp_path / "parts", resume=True)
    named(a_wage)
    written(tmp_path, records[:1])
    with pytest.raises(envs.InputError, match=r"starts\.jsonl' has changed"):
        train(longer, tmp_path / "parts", resume=True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")


def test_evaluations_are_of_whole_deals_in_the_games_own_returns(named, tmp_path):
    settings = {"evaluation": {"opponents": ["random"], "deals": 20}, "reward": named(a_wage)}
    config = small("gelin", "plain", starts=written(tmp_path, positions("gelin")), **settings)
    figures = train(config, tmp_path / "run").figures
    result = arena.compare(
        "gelin", tmp_path / "run", "random", 20, 0, stream="tuning", both_ways=False
    )
    assert figures["vs_random/mean"] == pytest.approx(result.mean)
