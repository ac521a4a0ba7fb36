"""What the networks are told of the history."""

import numpy as np
import pytest
from support.networks import begun
from support.run_folders import tiny

from paizhuo import agents, envs
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.agents.neural.features import describer
from paizhuo.agents.shengji import signals as shengji
from paizhuo.agents.shengji.summary import OF_LED
from paizhuo.arena import insights
from paizhuo.arena.insights import shengji_partners
from paizhuo.envs.core.inputs import Inputs


def played(game, steps, rules=None):
    batch = envs.Batch(game, 64, seed=0, rules=rules, skip_forced=True)
    step, agent = batch.reset(), agents.load("heuristic", game)
    for _ in range(steps):
        step = batch.step(agent.act(step.observation, step.action_mask))
    return batch, step


def signals_of(inputs):
    decisions = Decisions.bare(inputs.observation, inputs.action_mask)
    history = np.ascontiguousarray(inputs.history), inputs.lengths
    return describer(inputs.game).signals(decisions, history)


@pytest.mark.parametrize(("game", "rules"), [("banzipao", None), ("shengji", ["house", "club"])])
def test_signals_are_the_same_in_every_world_that_the_seat_cannot_rule_out(game, rules):
    batch, step = played(game, 30, rules)
    true = signals_of(Inputs.of_batch(batch, np.arange(64), step))
    imagined = signals_of(Inputs.of_worlds(batch.worlds(1, 7, history=True)))
    for ours, theirs in zip(true, imagined, strict=True):
        assert ours.any() and np.array_equal(ours, theirs)


def test_shengjis_signals_count_what_each_seat_has_played():
    batch, step = played("shengji", 45)
    signals = signals_of(Inputs.of_batch(batch, np.arange(64), step))[0]
    habits = shengji.SIGNALS.split(signals)["habits"]
    counted = np.delete(habits[..., shengji.PLAYED], OF_LED, axis=1).sum(axis=1)
    seen = batch.game.observation.split(step.observation)
    in_play = seen["phase"][:, 2:].any(axis=1)
    assert in_play.sum() > 40
    assert np.array_equal(counted[in_play], 25 - seen["cards_left"][in_play])


def test_banzipaos_signals_count_who_passed_on_whom():
    batch, step = played("banzipao", 25)
    signals = signals_of(Inputs.of_batch(batch, np.arange(64), step))[0]
    found = describer(batch.game).signal_layouts[0].split(signals)
    for row, seat in enumerate(step.seat):
        passed, owner = np.zeros((4, 4)), None
        for mover, move in batch.view(row).moves:
            if move == "pass" and owner is not None:
                passed[(mover - seat) % 4, (owner - seat) % 4] += 1
            elif move.split()[0] not in ("pass", "claim", "solo", "counter", "call"):
                owner = mover
        assert np.array_equal(found["let_stand"][row], passed)
    assert found["let_stand"].any() and found["beaten"].any()


def test_a_share_of_the_games_is_trained_without_a_history():
    config = tiny("banzipao", "network.kind=signals", "without_history=0.25", "steps=12")
    state = begun(config)
    state.update()
    known = state.algorithm.play.position().decisions.signals.any(axis=1)
    assert known[:24].sum() > 18 and not known[24:].any()


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        ("gelin network.kind=signals", "has none"),
        ("banzipao without_history=0.1", "reads no history"),
    ],
)
def test_what_would_do_nothing_is_refused(run, reason):
    with pytest.raises(envs.InputError, match=reason):
        begun(tiny(*run.split()))


def test_scrambling_swaps_a_small_card_only_for_another_of_its_suit():
    batch, step = played("shengji", 30)
    inputs, heuristic = (
        Inputs.of_batch(batch, np.arange(64), step),
        agents.load("heuristic", "shengji"),
    )
    meant, chances = heuristic.sample(inputs), shengji_partners.Scrambled(heuristic).policy(inputs)
    rows, actions = np.nonzero(chances)
    assert step.action_mask[rows, actions].all() and chances[np.arange(64), meant].all()
    swapped = actions != meant[rows]
    assert swapped.any() and (actions // 12 == meant[rows] // 12)[swapped].all()
    assert (batch.game.observation.split(step.observation)["move_size"][rows[swapped]] == 1).all()


def test_a_weak_partner_costs_a_team():
    table = insights.partnership(["heuristic", "random"], deals=100).table
    beside = table[table["measure"] == shengji_partners.STRANGER].set_index("agent")
    assert beside.loc["heuristic", "mean"] == 0 and beside.loc["random", "high"] < 0
