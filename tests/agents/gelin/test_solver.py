"""Green Poker's solver, and the `search` that plays by it."""

import itertools
import runpy

import numpy as np
import pytest
from support import ROOT, random_walk

from paizhuo import agents, envs
from paizhuo.agents.gelin.solver import play, solution
from paizhuo.agents.gelin.solver.half import half_seen
from paizhuo.agents.gelin.solver.tree import NONE, half_tree
from paizhuo.arena import insights
from paizhuo.envs.gelin.rules.lines import FACES, NO_CARD
from paizhuo.envs.gelin.rules.scoring import points_won
from paizhuo.envs.tree.sequence_form import sequence_form

GELIN = envs.get_game("gelin")


def seen(view):
    return GELIN.observation.records(view.observation[None])[0]


def solved_chances(view, iterations=8):
    return play.weigh(seen(view)[None], view.action_mask[None], iterations)[0]


@pytest.mark.parametrize("rules", ["house", "mini"])
def test_a_half_has_the_cards_that_the_seats_hold(rules):
    for seed in range(40):
        table = envs.Table("gelin", seed, rules=rules)
        hands = [table.view(seat).hand for seat in (table.seat, 1 - table.seat)]
        for index, colours in enumerate(["BR", "RB"]):
            held = [
                sum(1 << int(card[1]) - 1 for card in hand if card[0] == colour)
                for hand, colour in zip(hands, colours, strict=True)
            ]
            halves = [half_seen(seen(table.view(seat)), index) for seat in (0, 1)]
            assert list(halves[0].numbers) == held and halves[0] == halves[1]


def test_a_duel_pays_in_the_solver_what_it_pays_at_the_table():
    holdings = half_tree(3).holdings.tolist()

    def holding(row, half, side, line):
        seat, bits = row["first"] ^ side, half.numbers[side]
        cards = [9 * (1 - side) + bit for bit in range(9) if bits >> bit & 1]
        laid = row["hidden"][seat, line], row["assassin"][1 - seat, FACES[line]]
        laid += (row["support"][seat, line],)
        return holdings.index([NONE if it == NO_CARD else cards.index(it) for it in laid])

    for seed in range(20):
        table, random = envs.Table("gelin", seed), np.random.default_rng(seed)
        half = half_seen(seen(table.view()), 0)
        while table.view().phase != "bet":
            table.play(random.choice([*filter(is_plain, table.view().legal_moves())]))
        row, points = table._rows[0], solution.points_of(half)
        for line in range(3):
            own, other = holding(row, half, 0, line), holding(row, half, 1, FACES[line])
            won = points_won(row.view(np.recarray), row["first"], line)
            assert points[0, line, other, own] == won == -points[1, line, own, other]


def test_it_stays_in_its_tree_against_any_order_of_plain_moves():
    """Only its last card, and its bets, are left to the network."""
    search = agents.load("search@8", "gelin", seed=0)
    for seed, seat in itertools.product(range(12), range(2)):
        table, random = envs.Table("gelin", 1), np.random.default_rng(seed)
        while (view := table.view()).phase != "bet":
            if table.seat == seat:
                assert solved_chances(view).any() == (len(view.hand) > play.LAST_CARDS)
                table.play(search.move(view))
            else:
                table.play(random.choice([*filter(is_plain, view.legal_moves())]))


def is_plain(move):
    verb, *rest = move.split()
    return verb in ("hide", "support") or (verb == "stab" and rest[0][0] == rest[1][0].lower())


@pytest.mark.parametrize("seed", range(3))
def test_it_answers_anything_legal_from_its_view_alone(seed):
    search, phases = agents.load("search@8", "gelin"), set()
    for walk in range(4):
        for table in random_walk(envs.Table("gelin", seed), walk):
            if table.over:
                break
            views = [table.view(), table.resample(table.seat, 7).view()]
            chances, twins = search.policy(agents.Inputs.of_views(views))
            assert chances == pytest.approx(twins, abs=1e-6) and chances.sum() == pytest.approx(1)
            assert not chances[~table.action_mask].any()
            phases.add(views[0].phase)
    assert phases == set(GELIN.phases)


def test_a_batch_of_deals_is_answered_as_each_is_alone():
    views = [envs.Table("gelin", seed).view() for seed in (0, 1, 0, 2)]
    together = agents.load("search@8", "gelin").policy(agents.Inputs.of_views(views))
    for view, chances in zip(views, together, strict=True):
        assert chances == pytest.approx(solved_chances(view) / solved_chances(view).sum())


def test_working_ahead_finds_the_same_solution_and_reports_its_progress():
    view, search = envs.Table("gelin", 11).view(), agents.load("search@8", "gelin")
    shares = [search.work_ahead(view, 0) for _ in range(10)]
    assert shares == sorted(shares) and shares[0] < 0.2 and shares[-1] == 1
    half = half_seen(seen(view), 0)
    assert np.array_equal(solution.solution_of(half, 8).plan, solution.Solution(half, 8).plan)
    assert agents.load("best", "gelin").work_ahead(view, 0) == 1


def test_an_interrupted_solution_begins_again(monkeypatch):
    half = half_seen(seen(envs.Table("gelin", 0, rules="mini").view()), 0)
    interrupted = solution.Solution(half, 8)
    [interrupted.advance() for _ in range(3)]
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(solution, "_learn", None)
        interrupted.advance()
    assert np.array_equal(interrupted.plan, solution.Solution(half, 8).plan)


@pytest.mark.slow
def test_on_mini_it_finds_an_equilibrium_of_the_game_without_adding_and_king(monkeypatch):
    """The tree that the rules themselves make is the judge."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    mini = runpy.run_path(str(ROOT / "benchmarks" / "solver_on_mini.py"))
    form = sequence_form(GELIN, "mini")
    strategy = mini["solved_strategy"](form)
    plain, adding, free = (form.exploitability(strategy, each) for each in mini["MOVES"].values())
    assert abs(plain) < 0.005 and plain < adding < free


def test_a_solved_deal_mixes_its_stabs_and_the_heuristic_does_not():
    solved, fixed = (insights.stabs_in_one_deal(it).table for it in ("search@8", "heuristic"))
    assert set(fixed.to_numpy().ravel()) == {0, 1}
    assert solved.to_numpy().max() < 0.8 and (solved.sum(axis=1) > 0.3).all()
