import pickle
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
from support import every_game, every_preset, every_variant, fields, python, random_walk
from support.stacking import banzipao, shengji

from paizhuo import agents, arena, envs
from paizhuo.agents.models import Plain
from paizhuo.agents.neural.agent import NetworkAgent
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.agents.neural.features import describer
from paizhuo.agents.neural.network import new_network
from paizhuo.agents.neural.settings import NetworkSettings
from paizhuo.agents.shengji import heuristic as shengji_heuristic
from paizhuo.agents.shengji.analysis.situation import read_situation
from paizhuo.envs.kernels.compiling import compile_loop
from paizhuo.envs.shengji.rules.piles import contains

ALL_PASS = ["pass"] * 4


def heuristic_move(table):
    return agents.load("heuristic", table.game.name).move(table)


@every_variant
def test_the_heuristic_plays_thousands_of_deals_in_every_seat_and_beats_random(game, rules):
    # The arena stops at any illegal action, and random opponents make the rare patterns.
    assert arena.compare(game, "heuristic", "random", 1000, rules=rules, both_ways=False).low > 1


@pytest.mark.parametrize("rules", ["house", "standard", {"decks": 1, "throws": True}], ids=str)
def test_the_shengji_heuristic_always_carries_out_its_own_plan(rules):
    plan = shengji_heuristic.plan

    def on_plan(views, results):
        for i in range(len(views)):
            view = read_situation(views[i])
            results[i] = views[i].phase[0] or contains(plan(views[i], view), view.picked)

    batch = envs.Batch("shengji", 256, 0, rules)
    on_plan = compile_loop(on_plan, "shengji")
    heuristic, step = agents.load("heuristic", "shengji"), batch.reset()
    for _ in range(600):
        mine = step.seat % 2 == np.arange(256) % 2
        results = np.zeros(mine.sum(), bool)
        on_plan(batch.game.observation.records(step.observation[mine]), results)
        assert results.all()
        actions = batch.sample()
        actions[mine] = heuristic.act(step.observation[mine], step.action_mask[mine])
        step = batch.step(actions)


@every_preset
def test_the_heuristics_move_ignores_hidden_cards_and_leaves_the_table(game, rules):
    for step, table in enumerate(random_walk(envs.Table(game, 1, rules=rules))):
        if not table.over and step % 3 == 0:
            before = table.state().tobytes()
            move = heuristic_move(table)
            assert heuristic_move(table.resample(table.seat, step)) == move
            assert table.state().tobytes() == before
            table.copy().play(move)


def test_the_banzipao_heuristic_goes_solo_only_on_a_strong_hand():
    assert heuristic_move(banzipao("3S 4H 5D 6C 2S 2H 2C AS AH AC KS KH")) == "solo"
    assert heuristic_move(banzipao("3S 3H 4H 6D 6C 9S 9H TD QC QS KH 4D")) == "pass"


def test_the_banzipao_heuristic_keeps_a_bomb_for_a_trick_worth_taking():
    hand = "8S 8H 8C 3D 4D 6D 6H 9D 9C JD JC KD 3C"
    small = banzipao("2S", hand, "2H", moves=[*ALL_PASS, "call 2H", "2S"])
    assert heuristic_move(small) == "pass"
    long = "3S 4S 5S 6S 7S 8D 9S TS JS QS KS"
    assert (
        heuristic_move(
            banzipao(long.replace("7S", ""), hand, "2H", moves=[*ALL_PASS, "call 2H", long])
        )
        == "8S 8H 8C"
    )


def test_the_banzipao_heuristic_spares_a_known_partner_but_not_a_rival():
    hand = "2H 2C AD 3D 3C 4D 6D 6H 9D 9C JD JC 8H"
    partner = banzipao("KS", "", hand, moves=[*ALL_PASS, "call AD", "KS", "pass"])
    rival = banzipao("KS", "AH", hand, moves=["solo", "pass", "KS", "pass"])
    assert heuristic_move(partner)[0] != "2" and heuristic_move(rival) != "pass"


def test_the_shengji_heuristic_feeds_a_winning_partner_and_not_an_opponent():
    hands = ("AS AS 3S", "4S 4S KS KS 6S 6S", "KC TS 7S 8S", "")
    fed = shengji(*hands, moves=["AS", "4S"])
    assert heuristic_move(fed) in ("TS", "5S")
    assert heuristic_move(shengji(*hands, moves=["AS"]))[0] not in "5TK"


def test_the_shengji_heuristic_makes_voids_ruffs_and_throws_only_safely():
    batch, heuristic = (
        envs.Batch("shengji", 256, 0, "standard"),
        agents.load("heuristic", "shengji"),
    )
    step, finals, chances, ruffs = batch.reset(), [], 0, 0
    for _ in range(300):
        actions = heuristic.act(step.observation, step.action_mask)
        seen = batch.game.observation.split(step.observation)
        can_ruff = step.action_mask[:, 36:54].any(1) & step.action_mask[:, :36].any(1)
        worth_it = (
            (seen["trick_points"] >= 2) & (seen["winning"][:, 2] == 0) & (seen["move_size"] == 1)
        )
        unruffed = seen["trick"][:, :, 36:].sum(axis=(1, 2)) == 0
        rows = can_ruff & worth_it & unruffed
        chances, ruffs = chances + rows.sum(), ruffs + (actions[rows] >= 36).sum()
        step = batch.step(actions)
        finals.append(batch.finals(step.done))
    statistics = batch.game.statistics(np.concatenate(finals))
    assert statistics["voids_made"].mean() > 0.4  # random burials make under 0.01
    assert statistics["throws"].mean() > 1 and not statistics["throw_failed"].any()
    assert chances > 100 and ruffs > 0.9 * chances


def test_the_gelin_heuristic_raises_when_ahead():
    won = {"raise": [], "check": []}
    for seed in range(40):
        table = envs.Table("gelin", seed)
        while not table.over:
            seat, move, net = table.seat, heuristic_move(table), fields(table, table.seat)["net"]
            second = not fields(table, seat)["first"]
            table.play(move)
            if move in won and second:
                won[move].append(np.sign(fields(table, seat)["net"] - net))
    assert np.mean(won["raise"]) > 0.15 and np.mean(won["check"]) < -0.15


@every_game
def test_random_is_uniform_and_seeded(game):
    table = envs.Table(game, 0)
    while table.action_mask.sum() < 5:
        table.step(np.flatnonzero(table.action_mask)[-1])
    seen, mask = (
        np.tile(table.observe(table.seat), (8000, 1)),
        np.tile(table.action_mask, (8000, 1)),
    )
    actions = agents.load("random", game, seed=1).act(seen, mask)
    assert np.array_equal(actions, agents.load("random", game, seed=1).act(seen, mask))
    shares = np.bincount(actions, minlength=table.game.actions) / 8000
    assert shares == pytest.approx(table.action_mask / table.action_mask.sum(), abs=0.02)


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


@every_variant
def test_features_vary_and_never_wrap_around(game, rules):
    batch = envs.Batch(game, 64, 0, rules)
    step, describe = batch.reset(), describer(batch.game)
    layout, found = describe.layout, []
    for _ in range(200):
        found.append(describe.features(Decisions.bare(step.observation, step.action_mask)))
        step = batch.step(batch.sample())
    features = np.concatenate(found)
    assert (features >= layout.low).all()
    varies = features.min(axis=0) < features.max(axis=0)
    by_field = layout.split(varies.astype(np.int8))
    assert np.mean([each.any() for each in by_field.values()]) > 0.7
    # The mini deck has no high numbers or corner sums, so most of their flags are never set.
    assert varies.mean() > 0.7 or batch.table(0).rules.get("mini")


def test_a_users_function_by_name(tmp_path, monkeypatch):
    (tmp_path / "my_policies.py").write_text(
        "def first(observation, mask): return mask.argmax(1)\n"
        "def crash(observation, mask): return 1 / 0\n"
        "def scalar(observation, mask): return 0\n"
        "def huge(observation, mask): return [999] * len(mask)\n"
        "def claims(observation, mask): return [1] * len(mask)\n"
    )
    monkeypatch.chdir(tmp_path)
    assert agents.load("my_policies:first", "banzipao").move(envs.Table("banzipao", 0)) == "pass"
    for name, message in [
        ("crash", "raised ZeroDivisionError"),
        ("scalar", "must return"),
        ("huge", "chose 999"),
        ("claims", "broke a rule: .*'solo' or 'pass'"),
        ("absent", "has no attribute"),
    ]:
        with pytest.raises(envs.InputError, match=f"my_policies:{name}.*{message}"):
            arena.compare("banzipao", f"my_policies:{name}", "random", 8)


def test_weights_load_in_a_new_process_and_play_the_same(tiny_run):
    script = (
        "import sys; from paizhuo import arena;"
        "print(repr(arena.compare('banzipao', sys.argv[1], 'heuristic', 50).mean))"
    )
    here = arena.compare("banzipao", tiny_run, "heuristic", 50).mean
    assert float(python("-c", script, tiny_run / "checkpoint.safetensors")) == here


def test_loading_leaves_torchs_generator_alone_and_the_agent_pickles(tiny_run):
    state = torch.get_rng_state()
    agent, table = agents.load(tiny_run, "banzipao"), envs.Table("banzipao", 0)
    assert torch.equal(state, torch.get_rng_state())
    assert pickle.loads(pickle.dumps(agent)).move(table) == agent.move(table)


def test_weights_that_do_not_fit_are_refused_by_name(tiny_run, tmp_path):
    with pytest.raises(envs.InputError, match="trained for banzipao, not for shengji"):
        agents.load(tiny_run, "shengji")
    with pytest.warns(UserWarning, match="trained under the rules house, not house,two_bombs=true"):
        agents.load(tiny_run, "banzipao", {"two_bombs": True})
    with pytest.raises(envs.InputError, match="not a run's folder"):
        agents.load(tmp_path, "banzipao")
    file = shutil.copy(tiny_run / "weights.safetensors", tmp_path / "w.safetensors")
    tensors = safetensors.torch.load(file.read_bytes())
    with safetensors.safe_open(file, "pt") as opened:
        label = opened.metadata()
    assert (label["game"], label["rules"]) == ("banzipao", '{"two_bombs": false}')
    for content, message in [
        (file.read_bytes()[:-9], "cannot read"),
        (pickle.dumps(tensors), "cannot read"),
        (safetensors.torch.save(tensors), "no valid label"),
        (safetensors.torch.save(tensors, label | {"encoding_version": "7"}), "versions"),
        (safetensors.torch.save({"x": torch.zeros(1)}, label), "damaged"),
    ]:
        file.write_bytes(content)
        with pytest.raises(envs.InputError, match=message):
            agents.load(file, "banzipao")


@pytest.mark.parametrize(("cutoff", "kept"), [(0.0, 3), (0.02, 2)])
def test_a_mixed_network_samples_its_policy_above_the_cutoff(cutoff, kept):
    table = envs.Table("gelin", 0)
    network = new_network(Plain, table.game, NetworkSettings(cutoff=cutoff), [table.rules])
    legal, weights = np.flatnonzero(table.action_mask), np.array([3, 1, 0.05, 1e-9, 1e-9, 1e-9])
    with torch.no_grad():
        network.model.head.weight.zero_()
        network.model.head.bias[legal] = torch.tensor(weights).log().float()
    agent, seen = NetworkAgent("it", network, {}, True, 0), table.observe(table.seat)
    expected = np.zeros(table.game.actions)
    expected[legal[:kept]] = weights[:kept] / weights[:kept].sum()
    assert agent.probabilities(seen, table.action_mask) == pytest.approx(expected, abs=1e-6)
    actions = agent.act(np.tile(seen, (8000, 1)), np.tile(table.action_mask, (8000, 1)))
    assert set(actions) == set(legal[:kept])
    assert (actions == legal[0]).mean() == pytest.approx(expected[legal[0]], abs=0.02)


def test_an_unknown_agent_suggests_the_nearest():
    with pytest.raises(envs.InputError, match="did you mean 'heuristic'"):
        agents.load("heuristik", "banzipao")
