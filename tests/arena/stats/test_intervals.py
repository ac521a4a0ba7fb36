"""Intervals must hold for few and lopsided outcomes, and stay Student's for many."""

import json

import numpy as np
import pytest
import scipy.stats

from paizhuo import arena, envs
from paizhuo.arena import Estimate, plots
from paizhuo.arena.insights.self_play import shares_by
from paizhuo.arena.stats.ratings import ELO, rate

SHENGJI = envs.get_game("shengji").returns


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize("count", [2, 10, 20, 100])
def test_matches_and_shares_are_covered_at_every_chance_of_winning(count):
    won = np.arange(count) < np.arange(count + 1)[:, None]
    shares = [Estimate.of_share(each, np.ones(count)) for each in won]
    matches = [Estimate.of_returns(np.where(each, 1.0, -1.0)[:, None], (-1, 1)) for each in won]
    assert all(0 <= each.low < each.high <= 1 for each in shares)
    assert all(-1 <= each.low < each.high <= 1 for each in matches)
    for chance in np.linspace(0.002, 0.998, 250):
        likelihood = scipy.stats.binom.pmf(np.arange(count + 1), count, chance)
        assert likelihood @ [covers(each, chance) for each in shares] > 0.94
        assert likelihood @ [covers(each, 2 * chance - 1) for each in matches] > 0.94


@pytest.mark.parametrize("deals", [3, 10, 30, 100])
@pytest.mark.parametrize(
    ("values", "chances"),
    [
        ([-1, 1], [0.05, 0.95]),
        ([0, -9], [0.96, 0.04]),  # a skill that is seldom called on
        ([-2, 1, 2, 3, 8], [0.03, 0.15, 0.45, 0.35, 0.02]),
    ],
)
def test_few_lopsided_duplicate_deals_are_covered(values, chances, deals):
    random = np.random.default_rng(0)
    luck = random.integers(-4, 5, (600, deals, 1)) * [1, -1]  # it cancels over a deal's playings
    samples = luck + random.choice(values, (600, deals, 2), p=chances)
    truth = np.dot(values, chances)
    assert np.mean([covers(Estimate.of_returns(each, SHENGJI), truth) for each in samples]) > 0.94


def test_a_rare_role_is_covered():
    random, covered = np.random.default_rng(0), []
    for _ in range(600):
        returns = random.choice([9, -9], (60, 4), p=[0.9, 0.1])
        chosen = random.random(returns.shape) < 0.04
        if chosen.any(axis=1).sum() > 1:
            covered.append(covers(Estimate.of_returns(returns, (-30, 30), chosen), 7.2))
    assert len(covered) > 500 and np.mean(covered) > 0.94


def test_many_deals_give_students_interval_however_wide_the_games_range():
    chances = [0.1, 0.3, 0.3, 0.2, 0.099, 0.001]
    returns = np.random.default_rng(0).choice([-2, -1, 1, 2, 3, -12], (10_000, 2), p=chances)
    student = scipy.stats.ttest_1samp(returns.mean(axis=1), 0).confidence_interval()
    estimate = Estimate.of_returns(returns, SHENGJI)
    assert (estimate.low, estimate.high) == pytest.approx(student, abs=3e-4)


def test_a_habit_that_was_never_seen_still_has_an_interval():
    (share,) = shares_by(np.arange(40), np.zeros(40), np.zeros(40)).itertuples()
    exact = scipy.stats.binomtest(0, 40).proportion_ci()
    assert (share.low, share.high) == pytest.approx(exact)


def test_ratings_of_few_lopsided_matches_are_covered():
    count, intervals = 10, []
    for won in range(count + 1):
        edge = np.where(np.arange(count) < won, 1, -1)
        intervals.append(rate(np.array([[0 * edge, -edge], [edge, 0 * edge]]), anchor=0)[1, 1:])
    low, high = np.transpose(intervals)
    for truth in range(-1500, 1501, 10):
        chance = 1 / (1 + np.exp(-truth / ELO))
        likelihood = scipy.stats.binom.pmf(np.arange(count + 1), count, chance)
        assert likelihood @ ((low <= truth) & (truth <= high)) > 0.94


@pytest.mark.parametrize(("deals", "anchor"), [(12, 0), (100, 0), (100, None), (3000, None)])
def test_ratings_of_a_lopsided_field_are_covered(deals, anchor):
    truth, random, covered = np.array([0, 60, -700, 300]), np.random.default_rng(0), []
    truth = truth - (truth.mean() if anchor is None else 0)
    chances = 1 / (1 + np.exp((truth - truth[:, None]) / ELO))
    for _ in range(150):
        upper = np.where(random.random((4, 4, deals)) < chances[..., None], 1, -1)
        upper *= np.triu(np.ones((4, 4), int), 1)[..., None]
        _, low, high = rate(upper - upper.transpose(1, 0, 2), anchor).T
        covered += list(((low <= truth) & (truth <= high))[1:])
    assert np.mean(covered) >= 0.93


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.filterwarnings("error")
def test_a_clean_sweep_bounds_the_losers_rating_only_from_above(tmp_path):
    result = arena.tournament("shengji", ["heuristic", "random"], 20, match=True)
    sweep, loser = result.payoffs.iloc[0], result.ratings.iloc[1]
    assert (sweep["mean"], sweep["high"]) == (1, 1)
    assert sweep["low"] == pytest.approx(2 * scipy.stats.binomtest(20, 20).proportion_ci().low - 1)
    assert loser["low"] == -np.inf and -330 < loser["high"] < -230
    assert f"-645 [at most {loser['high']:+.0f}]" in str(result)
    result.save(tmp_path)
    saved = strict_json((tmp_path / "tournament.json").read_text())
    assert saved["ratings"][1]["low"] is None
    assert "inf" not in (tmp_path / "ratings.csv").read_text()
    figure = plots.ratings(result)
    arrows = [line for line in figure.axes[0].lines if line.get_marker() == "<"]
    assert len(arrows[0].get_xdata()) == 1 and figure._repr_png_()


def test_a_role_that_came_up_in_one_deal_has_no_interval():
    chosen = np.arange(6).reshape(3, 2) < 2
    assert str(Estimate.of_returns(np.ones((3, 2)), SHENGJI, chosen)) == "+1.000 [no interval]"
    result = arena.tournament("banzipao", ["heuristic", "random"], 2)
    rows = strict_json(json.dumps(result.to_json()))["breakdown"]
    assert {row["low"] for row in rows if row["share"] == 1 / 8} == {None}


def test_ratings_find_known_strengths_and_their_intervals_cover_them():
    truth, random, covered = np.array([0, 100, 250]), np.random.default_rng(0), []
    chances = 1 / (1 + np.exp((truth - truth[:, None]) / ELO))
    for _ in range(20):
        upper = np.where(random.random((3, 3, 500)) < chances[..., None], 1, -1)
        upper *= np.triu(np.ones((3, 3), int), 1)[..., None]
        rating, low, high = rate(upper - upper.transpose(1, 0, 2), anchor=0).T
        assert rating == pytest.approx(truth, abs=60) and (high - low).max() < 70
        covered += list(((low <= truth) & (truth <= high))[1:])
    assert np.mean(covered) >= 0.85
