import csv
import hashlib
import io
import json

import numpy as np
import pytest
from PIL import Image
from support import every_game

from paizhuo import agents, arena, envs
from paizhuo.arena import insights, plots
from paizhuo.arena.stats.ratings import ELO, rate

NAMES = ["=HYPERLINK(1)", "<b>张三</b>", "$x^$"]


def first_legal(observation, mask):
    return mask.argmax(axis=1)


def last_legal(observation, mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)


@pytest.fixture(scope="module")
def oddly_named():
    entrants = dict(zip(NAMES, ["heuristic", first_legal, last_legal], strict=True))
    return arena.tournament("gelin", entrants, deals=50)


def test_the_interval_covers_a_known_truth_95_times_in_100():
    # Two copies of one random agent are equal, but only on average.
    results = [arena.compare("gelin", "random", "random", 30, seed, "mini") for seed in range(1000)]
    assert 0.93 < np.mean([each.low <= 0 <= each.high for each in results]) < 0.97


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


@every_game
def test_a_tournament_agrees_with_its_pairs_and_its_records(game):
    result = arena.tournament(game, ["heuristic", first_legal, last_legal], deals=12, seed=2)
    specs = {"heuristic": "heuristic", "first_legal": first_legal, "last_legal": last_legal}
    lineups = envs.get_game(game).lineups
    for figures in result.payoffs.to_dict("records"):
        agent, opponent = figures.pop("agent"), figures.pop("opponent")
        pair = arena.compare(game, specs[agent], specs[opponent], 12, 2)
        assert figures == pytest.approx({name: getattr(pair, name) for name in figures})
        assert {"mean", "low", "high", "win_rate", "loss_rate"} <= set(figures)
        assert result.matrix.loc[agent, opponent] == pytest.approx(pair.mean)
        returns = [
            envs.Table.from_record(result.record(agent, opponent, deal, lineup)).returns[seats[0]]
            for deal in range(12)
            for lineup, seats in enumerate(lineups)
        ]
        assert np.mean(returns) == pytest.approx(pair.mean)
    for (agent, opponent, _), part in result.breakdown.groupby(["agent", "opponent", "by"]):
        assert part["share"].sum() == pytest.approx(1)
        assert part["share"] @ part["mean"] == pytest.approx(result.matrix.loc[agent, opponent])


def test_the_breakdown_names_the_roles_from_each_agents_side():
    result = arena.tournament("gelin", ["heuristic", "random"], deals=400)
    mean = result.breakdown.set_index(["agent", "label"])["mean"]
    assert mean["heuristic", "second"] == -mean["random", "first"] > mean["heuristic", "first"]
    labels = arena.tournament("banzipao", ["heuristic", "random"], deals=100).breakdown["label"]
    assert {"1v3", "1v1", "2v2", "soloist", "partner"} <= set(labels)


def test_one_call_rates_a_function_on_the_ladder():
    ratings = arena.ladder("gelin", first_legal, deals=300).ratings
    assert set(ratings["agent"][:2]) == {"best", "best-0.3"}
    assert ratings["agent"].iloc[2] == "heuristic" and len(ratings) == 5
    assert ratings.set_index("agent").loc["first_legal", "high"] < 0


@pytest.mark.parametrize(
    ("game", "digest"),
    [
        ("banzipao", "e75619efc68b9ca2"),
        ("shengji", "b68acb32df85fee6"),
        ("gelin", "f416cf2ea45be95a"),
    ],
)
def test_the_benchmark_deals_of_this_version_never_change(game, digest):
    numbers = [*range(20), 9_999]
    deals = [
        envs.Table(game, 0, stream="benchmark", number=each).record()["deal"] for each in numbers
    ]
    found = hashlib.sha256(json.dumps(deals).encode()).hexdigest()[:16]
    assert (arena.BENCHMARK_VERSION, found) == (1, digest)


def test_names_stay_text(oddly_named, tmp_path):
    oddly_named.save(tmp_path / "out")
    with (tmp_path / "out" / "ratings.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["agent"] for row in rows} == {f"'{NAMES[0]}", *NAMES[1:]}
    assert sum(float(row["rating"]) for row in rows) == pytest.approx(0, abs=1e-6)
    assert json.loads((tmp_path / "out" / "tournament.json").read_bytes())["agents"] == NAMES
    assert "&lt;b&gt;张三" in oddly_named._repr_html_() and "<b>" not in oddly_named._repr_html_()
    with pytest.raises(envs.InputError, match="in use"):
        oddly_named.save(tmp_path / "out")


@pytest.mark.filterwarnings("error")  # such as a glyph that the fonts lack
def test_plots_have_labels_and_draw_any_name(oddly_named, tiny_run):
    figures = [
        plots.payoffs(oddly_named),
        plots.ratings(oddly_named),
        plots.learning_curves({NAMES[1]: tiny_run}),
        plots.skills(arena.skills("gelin", first_legal, deals=10)),
    ]
    for figure in figures:
        assert all(
            getattr(figure.axes[0], f"get_{part}")() for part in ("xlabel", "ylabel", "title")
        )
        assert Image.open(io.BytesIO(figure._repr_png_())).width > 500


def fails_late(fault):
    layout = envs.get_game("gelin").observation

    def moody(observation, mask):
        betting = layout.split(observation)["phase"][:, 3] == 1
        return fault(mask) if betting.any() else mask.argmax(axis=1)

    return moody


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda mask: 1 / 0, "raised ZeroDivisionError"),
        (lambda mask: mask, "must return"),
        (lambda mask: np.where(mask[:, -1], 0, mask.argmax(axis=1)), "broke a rule"),
    ],
)
def test_a_failing_policy_stops_the_run_with_its_name_and_the_deal(fault, message):
    with pytest.raises(envs.PolicyError, match=f"mine {message}") as caught:
        arena.tournament("gelin", {"mine": fails_late(fault), "other": "random"}, deals=20)
    assert envs.Table.from_record(caught.value.record).phase == "bet"


def test_skills_swap_only_their_own_decisions():
    heuristic, layout = agents.load("heuristic", "gelin"), envs.get_game("gelin").observation

    def never_raises(observation, mask):
        betting = layout.split(observation)["phase"][:, 3] == 1
        return np.where(betting, mask.argmax(axis=1), heuristic.act(observation, mask))

    table = arena.skills("gelin", never_raises, deals=500).set_index(["skill", "measure"])
    for measure in ("over heuristic", "lent to heuristic"):
        assert table.loc[("betting", measure), "high"] < 0
        assert not table.loc[[("hiding", measure), ("assassination", measure)], "mean"].any()
    assert table.loc[("assassination", "over random"), "low"] > 0


def test_insights_read_the_heuristics_known_habits():
    def shares(finding):
        return finding.table.set_index("x")["mean"]

    for insight in (insights.bid_rate, insights.solo_rate):
        rates = shares(insight(["heuristic"], 1500))
        assert rates.iloc[0] < 0.05 and rates.iloc[-1] > 0.9
    buried = shares(insights.buried_cards(["heuristic"], 500))
    assert buried["K"] == 0 and buried["3"] > 0.3 > 0.05 > buried["trump"]
    called = shares(insights.called_cards(["heuristic"], 500))
    assert called.sum() == pytest.approx(1) and called.idxmax() == "2"
    assert insights.stab_map("heuristic", 100).table.to_numpy().sum() == pytest.approx(1)
