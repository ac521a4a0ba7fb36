import csv
import io
import json

import numpy as np
import pytest
from PIL import Image
from support import every_game
from support.policies import first_legal, last_legal

from paizhuo import arena, envs
from paizhuo.arena import plots

NAMES = ["=HYPERLINK(1)", "<b>张三</b>", "$x^$"]


@pytest.fixture(scope="module")
def oddly_named():
    entrants = dict(zip(NAMES, ["heuristic", first_legal, last_legal], strict=True))
    return arena.tournament("gelin", entrants, deals=50)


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
    ratings = arena.ladder("gelin", first_legal, deals=100).ratings
    assert set(ratings["agent"][:2]) == {"best", "best-0.3"}
    assert ratings["agent"].iloc[2] == "heuristic" and len(ratings) == 5
    assert ratings.set_index("agent").loc["first_legal", "high"] < 0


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
