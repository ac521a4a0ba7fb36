"""Green Poker's learned beliefs, and the critic of each action."""

import numpy as np
import pytest
import torch
from support.networks import begun, gelin_positions
from support.run_folders import assert_same_run, logged, tiny

from paizhuo import agents, envs
from paizhuo.agents.gelin.duels import loops
from paizhuo.agents.gelin.duels.beliefs import HABITS
from paizhuo.agents.gelin.duels.clues import EARLY_CLUES
from paizhuo.agents.gelin.features import FEATURES, POINT
from paizhuo.agents.gelin.hindsight import HINDSIGHT
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.agents.neural.features import describer
from paizhuo.arena import insights
from paizhuo.envs.gelin.rules.lines import FACES
from paizhuo.envs.gelin.rules.moves import line_and_card
from paizhuo.envs.gelin.rules.state import CHECK, KING, STAB, SUPPORT
from paizhuo.train import RunFolder, train
from paizhuo.train.algorithms.action_values import action_advantages
from paizhuo.train.rollouts.sampling import draw

GAME = envs.get_game("gelin")
DUELS = ("network.kind=duels", "ppo.action_critic_width=8", "evaluation.opponents=[]")


def by_name(habits):
    return habits.view(HABITS)[..., 0]


def even_habits(decisions):
    return np.ones((len(decisions.counts), 6, loops.HABIT_SIZE), np.float32)


@pytest.mark.parametrize("rules", ["house", "mini,betting=true"])
def test_beliefs_are_chances_that_never_rule_the_truth_out(rules):
    batch, decisions = gelin_positions(rules)
    habits = np.random.default_rng(0).lognormal(size=even_habits(decisions).shape).astype("f4")
    believed, real = loops.believed_and_real(habits, decisions, batch.hidden())
    for part in ("hidden", "support", "rank", "assassin"):
        there = by_name(real)[part].sum(2)
        assert {*there.ravel()} == {0, 1}
        assert by_name(believed)[part].sum(2) == pytest.approx(there, abs=1e-4)
    assert believed[real == 1].min() > 0


def test_replies_are_learned_from_each_stabbed_line_once_the_opponent_is_done():
    batch, decisions = gelin_positions()
    seen, hidden = GAME.observation.split(decisions.observation), batch.hidden()
    believed, real = (
        by_name(each)["reply"]
        for each in loops.believed_and_real(even_habits(decisions), decisions, hidden)
    )
    is_known = (seen["cards_left"][:, 1] == 0) & ~seen["settled"].any((1, 2))
    stabbed = seen["stabbed"][:, 1, FACES] * is_known[:, None]
    supports = GAME.hidden.split(hidden)["support"][:, FACES] % 10 * stabbed
    assert 5 < (supports > 0).sum() < stabbed.sum() - 5
    assert np.array_equal(real["support"] @ np.arange(1, 10), supports)
    assert np.array_equal(real["none"].sum(2), stabbed * (supports == 0))
    assert (believed["none"] + believed["support"]).sum(2) == pytest.approx(stabbed, abs=1e-4)


def test_the_early_clues_stay_from_a_stab_until_the_showdown():
    batch, before, compared = envs.Batch("gelin", 64, 0), {}, 0
    step, random = batch.reset(), np.random.default_rng(0)
    for _ in range(25):
        decisions = Decisions.bare(step.observation, step.action_mask)
        clues = loops.clues_of(decisions)[..., : EARLY_CLUES.size]
        for (row, seat, duel), early in before.items():
            if step.seat[row] == seat:
                assert np.array_equal(clues[row, duel], early)
                compared += 1
        # A king would show cards, so it is made only where nothing else can be.
        liking = random.random(step.action_mask.shape) + (np.arange(GAME.actions) < KING)
        actions = (liking * step.action_mask).argmax(1)
        for row in np.flatnonzero((actions >= STAB) & (actions < SUPPORT)):
            duel = FACES[line_and_card(actions[row])[0]]
            before[row, step.seat[row], duel] = clues[row, duel]
        before = {key: each for key, each in before.items() if not KING <= actions[key[0]] < CHECK}
        step = batch.step(actions)
    assert compared > 500


def test_a_foreseen_support_changes_what_stabs_gain_while_the_opponent_has_cards():
    _, decisions = gelin_positions()
    never = even_habits(decisions)
    by_name(never)["reply"]["none"] = 1e9
    feared, ignored = (
        FEATURES.split(loops.features_under(each, decisions, 1))["gain"]
        for each in (even_habits(decisions), never)
    )
    has_cards = GAME.observation.split(decisions.observation)["cards_left"][decisions.rows, 1] > 0
    can_be_answered = (decisions.actions >= STAB) & (decisions.actions < SUPPORT) & has_cards
    assert (feared != ignored)[can_be_answered].mean() > 0.8
    assert np.array_equal(feared[~can_be_answered], ignored[~can_be_answered])


def test_with_no_habits_the_beliefs_are_near_those_of_counting_the_cards():
    batch, decisions = gelin_positions()
    worlds, counted = [batch.worlds(1, key).hidden() for key in range(0, 200_000, 1000)], 0
    for hidden in worlds:
        believed, real = loops.believed_and_real(even_habits(decisions), decisions, hidden)
        counted += real / len(worlds)
    for part in ("hidden", "support", "assassin"):
        ours, theirs = by_name(believed)[part], by_name(counted)[part]
        assert np.abs(ours - theirs)[ours > 0].mean() < 0.04


def test_the_clues_leave_out_where_the_own_cards_lie():
    batch, decisions = gelin_positions()
    clues, changed = loops.clues_of(decisions), 0
    for row in range(0, batch.size, 5):
        seat = batch.view(row).seat
        other = batch.view(row, 1 - seat).table(row).view(seat)
        redrawn = Decisions.bare(other.observation[None], other.action_mask[None])
        assert np.array_equal(loops.clues_of(redrawn)[0], clues[row])
        changed += not np.array_equal(other.observation, decisions.observation[row])
    assert changed > 30


def test_in_hindsight_a_bet_is_worth_what_its_duel_pays():
    batch, decisions = gelin_positions()
    hindsight = HINDSIGHT.split(describer(GAME).hindsight(decisions, batch.hidden()))
    at_stake = GAME.observation.split(decisions.observation)["line"]
    points = (
        (GAME.hidden.split(batch.hidden())["points"] * at_stake).sum(1).repeat(decisions.counts)
    )
    bets = decisions.actions >= CHECK
    assert len({*points[bets]}) > 4
    assert np.array_equal(hindsight["duel"][bets], POINT * points[bets])


def test_beliefs_change_the_expected_points_and_nothing_that_is_certain():
    _, decisions = gelin_positions()
    sharp = even_habits(decisions)
    by_name(sharp)["rank"][..., -1] = 100  # the opponent makes a Green Rus where it can
    even, feared = (
        FEATURES.split(loops.features_under(each, decisions, 1))
        for each in (even_habits(decisions), sharp)
    )
    assert feared["outlook"].mean() < even["outlook"].mean() - 5
    assert all(np.array_equal(even[name], feared[name]) for name in ("kind", "corners", "digit"))


def test_the_luck_of_a_draw_has_a_mean_of_zero_whatever_the_critic_says():
    algorithm = begun(tiny("gelin", *DUELS)).algorithm
    critic, random = algorithm.action_critic, np.random.default_rng(0)
    torch.nn.init.normal_(critic.values.weight, generator=torch.Generator().manual_seed(0))

    def decide(position):
        starts = position.decisions.starts
        draws = draw(random.normal(size=starts[-1]).astype("f4"), starts, random)
        return draws.choices, draws

    with torch.no_grad():
        turn = algorithm.play.turn(decide)
        judged = [
            action_advantages(critic, turn._replace(choices=np.full_like(turn.choices, choice)))
            for choice in range(6)
        ]
    luck = np.stack([each.luck for each in judged], 1)
    chances = np.exp(turn.notes.log_probs).reshape(-1, 6)
    assert np.abs(luck).mean() > 0.01 and luck.sum(2) == pytest.approx(0, abs=1e-5)
    assert (luck * chances[..., None]).sum(1) == pytest.approx(0, abs=1e-5)
    own = luck[np.arange(len(luck)), :, turn.position.seat]
    assert judged[0].own == pytest.approx(own.ravel(), abs=1e-6)


def test_such_a_run_resumes_exactly(tmp_path):
    train(tiny("gelin", *DUELS, "updates=2"), tmp_path / "whole")
    train(tiny("gelin", *DUELS, "updates=1"), tmp_path / "parts")
    train(RunFolder(tmp_path / "parts").saved_config(["updates=2"]), tmp_path / "parts", True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    assert agents.load(tmp_path / "whole", "gelin").move(envs.Table("gelin", 0)).startswith("hide")


@pytest.mark.slow
def test_the_beliefs_learn_an_opponents_habits(tmp_path):
    settings = ("opponent=heuristic", "games=256", "steps=18", "updates=12")
    train(tiny("gelin", *DUELS, *settings), tmp_path)
    losses = [float(row["learn/side_loss"]) for row in logged(tmp_path)]
    assert losses[-1] < 0.7 * losses[0]


def test_every_stab_of_an_agent_that_does_not_mix_can_be_foreseen():
    table = insights.stab_mix(["heuristic", "random"], deals=100).table.set_index(["agent", "x"])
    assert (table.loc["heuristic", "mean"] == 1).all() and table.loc[("random", 6), "high"] < 0.2


def test_the_beliefs_are_trained_by_imitation_too_and_never_left_untrained(tmp_path):
    taught = ("algorithm=imitate", "imitate.teacher=heuristic", "evaluation.opponents=[]")
    config = tiny("gelin-dmc", "network.kind=duels")
    with pytest.raises(envs.InputError, match="side_loss, which dmc does not train"):
        train(config, tmp_path / "run")
    state = begun(tiny("gelin", "network.kind=duels", *taught))
    before = state.algorithm.network.model.habits.weight.clone()
    assert state.update()["learn/side_loss"] > 0
    assert (state.algorithm.network.model.habits.weight != before).any()


def test_the_model_is_refused_in_other_games(tmp_path):
    with pytest.raises(envs.InputError, match="it is for gelin, not banzipao"):
        train(tiny("banzipao", "network.kind=duels"), tmp_path / "run")
