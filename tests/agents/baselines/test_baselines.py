"""`random`, `heuristic` and `rollout`: how they play, and that their moves are frozen."""

import json

import numpy as np
import pytest
from support import ROOT, every_game, every_preset, every_variant, fields, random_walk
from support.stacking import banzipao, shengji

from paizhuo import agents, arena, envs
from paizhuo.agents.shengji import heuristic as shengji_heuristic
from paizhuo.agents.shengji.analysis.situation import read_situation
from paizhuo.envs.kernels.compiling import compile_loop
from paizhuo.envs.shengji.rules.piles import contains

GOLDEN = json.loads((ROOT / "tests" / "fixtures" / "baselines.json").read_text())
ALL_PASS = ["pass"] * 4


def self_play(name, game, rules, number):
    table = envs.Table(game, 0, rules=rules, stream="tuning", number=number)
    agent = agents.load(name, game, seed=number)
    while not table.over:
        table.play(agent.move(table))
    return ", ".join(table.record()["moves"])


@pytest.mark.parametrize("case", GOLDEN)
def test_the_baselines_are_frozen(case):
    """Published figures depend on them. A better baseline gets a new name."""
    assert [self_play(*case.split(), number) for number in range(len(GOLDEN[case]))] == GOLDEN[case]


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


def test_rollout_beats_the_heuristic_at_a_small_game():
    assert arena.compare("gelin", "rollout", "heuristic", 400, 0, "mini", stream="tuning").low > 0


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


def heuristic_move(table):
    return agents.load("heuristic", table.game.name).move(table)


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
