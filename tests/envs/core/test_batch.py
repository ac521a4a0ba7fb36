"""What holds for a batch of every game."""

import contextlib
import copy
import multiprocessing
import pickle
import random

import numpy as np
import pytest
from support import MATCH_GAMES, deals_and_matches, every_game, every_variant

from paizhuo import envs


def played(batch, steps):
    steps_seen = [batch.reset()]
    steps_seen += [batch.step(batch.sample()) for _ in range(steps)]
    return steps_seen


def same(a, b):
    return all(np.array_equal(x, y) for x, y in zip(a, b, strict=True))


def all_same(steps, others):
    return all(same(a, b) for a, b in zip(steps, others, strict=True))


@every_variant
def test_random_play_keeps_the_invariants(game, rules):
    batch = envs.Batch(game, 256, 0, rules)
    seen, hidden, (lowest, highest) = batch.game.observation, batch.game.hidden, batch.game.returns
    batch.reset()
    deals = 0
    for turn in range(1100):
        if turn >= 600 and deals > 800:  # only deals with a draw need longer
            break
        step = batch.step(batch.sample())
        assert step.action_mask.any(axis=1).all()
        assert ((seen.low <= step.observation) & (step.observation <= seen.high)).all()
        assert ((hidden.low <= batch.hidden()) & (batch.hidden() <= hidden.high)).all()
        assert not step.rewards.sum(axis=1).any()
        assert not step.rewards[~step.done].any()
        assert lowest <= step.rewards.min() and step.rewards.max() <= highest
        deals += step.done.sum()
    assert deals > 800


@deals_and_matches
def test_a_row_is_the_same_game_as_a_table(game, settings):
    batch = envs.Batch(game, 3, 7, **settings)
    step, numbers = batch.reset(), [0, 1, 2]
    tables = [envs.Table(game, 7, number=number, **settings) for number in numbers]
    while min(numbers) < 3:
        actions = batch.sample()
        for row, table in enumerate(tables):
            assert step.seat[row] == table.seat
            assert np.array_equal(step.observation[row], table.observe(table.seat))
            assert np.array_equal(step.action_mask[row], table.action_mask)
            assert np.array_equal(batch.state()[row], table.state())
            table.step(actions[row])
        step = batch.step(actions)
        for row, table in enumerate(tables):
            assert (step.done[row], step.truncated[row]) == (table.over, table.truncated)
            assert step.rewards[row].tolist() == table.returns
            if table.over:
                assert batch.table(row).record() != table.record()
                numbers[row] += 3
                tables[row] = envs.Table(game, 7, number=numbers[row], **settings)
    assert [batch.table(row).record() for row in range(3)] == [each.record() for each in tables]


@every_game
def test_a_seed_gives_the_same_games_whatever_else_happens(game):
    numpy_state, python_state = np.random.get_state()[1].copy(), random.getstate()
    alone = played(envs.Batch(game, 16, 5), 150)
    assert np.array_equal(np.random.get_state()[1], numpy_state)
    assert random.getstate() == python_state

    batch, other = envs.Batch(game, 16, 5, threads=3), envs.Batch(game, 16, 6)
    disturbed = [batch.reset()]
    other.reset()
    for _ in range(150):
        np.random.random(), random.random(), other.step(other.sample())
        disturbed.append(batch.step(batch.sample()))
    assert all_same(alone, disturbed)


@every_game
def test_seeds_streams_and_numbers_give_different_deals(game):
    states = []
    for seed in (0, 1):
        for stream in ("training", "tuning", "benchmark"):
            batch = envs.Batch(game, 25, seed, stream=stream)
            for _ in range(2):
                batch.reset()
                states += [row.tobytes() for row in batch.state()]
    assert len(set(states)) == 300


@every_game
def test_an_illegal_action_names_its_row_and_changes_no_row(game):
    batch = envs.Batch(game, 8, 0)
    step = batch.reset()
    step.action_mask[:] = True  # what the caller does to its arrays is its own business
    before, masked = batch.state(), np.flatnonzero(~batch.look().action_mask[5])[0]
    for wrong in (masked, -1, batch.game.actions, 1.5, None, 2**70):
        actions = batch.sample().tolist()
        actions[5] = wrong
        with pytest.raises(envs.IllegalMove, match="row 5: "):
            batch.step(actions)
    for wrong in (batch.sample()[:7], batch.sample()[None], batch.sample() + 0.5, 0):
        with pytest.raises(envs.IllegalMove):
            batch.step(wrong)
    for rows in ([1, 1], [2, 1], [-1, 0], [7, 8], [0.0, 1.0]):
        with pytest.raises(envs.InputError, match="rows must be"):
            batch.step([0, 0], rows)
    assert np.array_equal(batch.state(), before)


@every_game
def test_arrays_that_are_handed_out_are_never_overwritten(game):
    batch = envs.Batch(game, 8, 0)
    steps, copies = [], []
    batch.reset()
    for _ in range(200):
        steps.append(batch.step(batch.sample()))
        copies.append(copy.deepcopy(steps[-1]))
    assert all_same(steps, copies)


@every_game
def test_stepping_some_rows_leaves_the_others(game):
    batch, whole = envs.Batch(game, 6, 0), envs.Batch(game, 6, 0)
    before, _ = batch.reset(), whole.reset()
    actions, rows, others = batch.sample(), np.array([1, 4]), np.array([0, 2, 3, 5])
    assert same(batch.step(actions[rows], rows), whole.step(actions).select(rows))
    assert same(batch.look(others), before.select(others))


@every_game
def test_given_deals_are_played_and_recorded(game):
    deals = [envs.Table(game, seed).record()["deal"] for seed in (11, 12)]
    batch = envs.Batch(game, 2, 0)
    step = batch.reset(deals=deals)
    for row, deal in enumerate(deals):
        table = envs.Table(game, deal=deal)
        assert np.array_equal(step.observation[row], table.observe(table.seat))
        assert batch.table(row).record()["deal"] == deal
    with pytest.raises(envs.InputError, match="row 1: "):
        batch.reset(deals=[deals[0], {}])
    with pytest.raises(envs.InputError, match="a list of 2"):
        batch.reset(deals=deals[:1])
    assert same(batch.look(), step)


def test_a_position_keeps_the_suits_that_were_named():
    batch, restored = (envs.Batch("banzipao", 4, 0) for _ in range(2))
    batch.reset()
    for _ in range(20):
        actions = batch.sample()
        for row, action in enumerate(actions):
            view = batch.view(row)
            for move in (card for card in view.hand if view.phase == "play"):
                with contextlib.suppress(envs.IllegalMove):
                    if view.actions_of(move) == [action]:
                        batch.name_move(row, move)
        batch.step(actions)
    assert any(batch.named_moves(row, batch.number(row)) for row in range(4))
    restored.restore(**batch.position())
    assert same(restored.history(), batch.history()) and same(restored.state(), batch.state())
    assert all(restored.table(row).record() == batch.table(row).record() for row in range(4))


@deals_and_matches
def test_a_copy_a_pickle_and_a_restored_position_go_on_alike(game, settings):
    batch, restored = (envs.Batch(game, 4, 0, threads=2, **settings) for _ in range(2))
    played(batch, 170)
    restored.restore(**batch.position())
    twins = [copy.deepcopy(batch), pickle.loads(pickle.dumps(batch)), restored]
    for _ in range(170):
        actions = batch.sample()
        step = batch.step(actions)
        assert all(same(twin.step(actions), step) for twin in twins)


@every_game
def test_skipping_forced_moves_leaves_a_choice_and_a_whole_record(game):
    batch = envs.Batch(game, 64, 0, skip_forced=True)
    for step in played(batch, 150)[1:]:
        assert (step.action_mask.sum(axis=1) > 1).all()
    assert np.array_equal(batch.table(0).state(), batch.state()[0])


@every_game
def test_every_field_varies(game):
    declared = envs.get_game(game)
    settings = [{"rules": preset} for preset in declared.rulebook.presets]
    settings += [
        {"rules": {name: option.choices[choice]}}
        for name, option in declared.rulebook.options.items()
        for choice in (0, 1)
    ]
    settings += [{"match": True}] * (game in MATCH_GAMES)
    values = {field.name: set() for field in declared.observation.fields}
    for each in settings:
        batch = envs.Batch(game, 32, 0, **each)
        for step in played(batch, 200)[::7]:
            for name, value in declared.observation.split(step.observation).items():
                values[name] |= {row.tobytes() for row in value[:4]} | {value.max(0).tobytes()}
        table = batch.table(0)
        for name, value in declared.observation.split(table.observe(int(table.seat == 0))).items():
            values[name].add(value.tobytes())
    assert [name for name, seen in values.items() if len(seen) < 2] == []


@pytest.mark.parametrize("spoilt", ["illegal", "finished"])
def test_a_position_that_does_not_replay_is_refused(spoilt):
    batch, taken = envs.Batch("gelin", 1, 0), []
    step = batch.reset()
    while not step.done[0]:
        taken.append(batch.sample())
        step = batch.step(taken[-1])
    actions = np.array(taken if spoilt == "finished" else [taken[0], [batch.game.actions]]).T
    with pytest.raises(envs.InputError, match="row 0 of the position does not replay"):
        batch.restore(np.array([0]), np.array([actions.size]), actions)


def _step_with_threads():
    played(envs.Batch("banzipao", 8, 0, threads=2), 3)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_in_a_forked_child():
    _step_with_threads()
    child = multiprocessing.get_context("fork").Process(target=_step_with_threads, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
