"""Evaluations that line up, and learning curves over seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.run_folders import logged, tiny

from paizhuo import envs
from paizhuo.arena import plots
from paizhuo.train import load_config, train


@pytest.fixture
def write(tmp_path):
    def run(seed, figures, pace=100, more=""):
        """`figures` are by update."""
        folder = tmp_path / f"run-{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        (folder / "config.toml").write_text(f'game = "gelin"\nseed = {seed}\n{more}')
        updates = np.arange(1, max(figures) + 1)
        mean = pd.Series(updates).map(figures)
        parts = {"mean": mean, "low": mean - 9, "high": mean + 9}
        clock = {"update": updates, "decisions": pace * updates, "seconds": (seed + 1) * updates}
        columns = clock | {f"vs_heuristic/{part}": each for part, each in parts.items()}
        pd.DataFrame(columns).to_csv(folder / "metrics.csv", index=False)
        return folder

    return run


def labels(runs):
    texts = plots.learning_curves(runs).axes[0].get_legend().get_texts()
    return [text.get_text().replace("\n", " ") for text in texts]


def test_evaluation_by_updates_is_at_their_multiples_even_after_resuming(tmp_path):
    settings = ["evaluation.updates=2", 'evaluation.opponents=["random"]']
    train(tiny("gelin", *settings, "updates=3"), tmp_path)
    train(tiny("gelin", *settings, "updates=5"), tmp_path, resume=True)
    assert [row["update"] for row in logged(tmp_path) if row["vs_random/mean"]] == list("2345")
    again = load_config(tmp_path / "config.toml", ["evaluation.seconds=5"]).evaluation
    assert (again.seconds, again.updates) == (5, None)


def test_one_schedule_of_evaluations_replaces_a_files_and_two_are_refused():
    assert load_config("shengji", ["evaluation.updates=3"]).evaluation.seconds is None
    with pytest.raises(envs.InputError, match="only one"):
        load_config("shengji", ["evaluation.updates=3", "evaluation.seconds=180"])


def test_a_group_is_drawn_with_its_interval_over_seeds_and_the_table_matches(write):
    finals = [1.0, 2.0, 4.0]
    runs = {
        "a": [write(seed, {2: seed, 4: final}) for seed, final in enumerate(finals)],
        "b": write(0, {2: 0.0, 4: 1.0}),
    }
    table, axes = plots.learning_table(runs), plots.learning_curves(runs).axes[0]
    a, b = (table[table["name"] == name] for name in "ab")
    interval = stats.ttest_1samp(finals, 0).confidence_interval()
    assert list(a.iloc[-1][["mean", "low", "high"]]) == pytest.approx([7 / 3, *interval])
    assert list(a["decisions"]) == [200, 400] and set(table["lined_up"]) == {"exact"}
    assert b["low"].isna().all() and list(table["runs"]) == [3, 3, 1, 1]
    (band,) = axes.collections
    assert set(band.get_paths()[0].vertices[:, 1]) == {*a["low"], *a["high"]}
    assert list(axes.lines[0].get_ydata()) == list(a["mean"]) and "over seeds" in axes.get_title()
    assert labels(runs) == ["a (3 seeds; house)", "b (1 seed, so no interval; house)"]


def test_a_lone_run_keeps_its_interval_over_deals(write):
    table = plots.learning_table(write(0, {2: 1.0}))
    assert list(table.iloc[0][["low", "high", "over"]]) == [-8, 10, "deals"]


def test_runs_line_up_by_update_though_their_clocks_and_decisions_differ(write):
    runs = [write(0, {2: 1, 3: 9, 4: 2, 6: 9}, pace=100), write(2, {2: 3, 4: 4}, pace=110)]
    table = plots.learning_table(runs)
    assert list(table["decisions"]) == [210, 420] and list(table["mean"]) == [2, 3]
    assert list(plots.learning_table(runs, across="minutes")["minutes"] * 60) == [4, 8]
    assert "as far as the shortest run" in labels(runs)[0]


def test_runs_that_do_not_line_up_say_what_was_done_and_are_never_extrapolated(write):
    runs = [write(0, {1: 1, 5: 5, 9: 9}), write(1, {2: 4, 8: 16})]
    table = plots.learning_table(runs, across="updates")
    assert list(table["updates"]) == [2, 5, 8] and list(table["mean"]) == [3, 7.5, 12]
    assert set(table["lined_up"]) == {"interpolated"} and "interpolated" in labels(runs)[0]
    apart = [write(0, {3: 1}), write(1, {5: 2})]
    (row,) = plots.learning_table(apart).to_dict("records")
    assert (row["decisions"], row["mean"], row["lined_up"]) == (400, 1.5, "ends")
    assert "last figures" in labels(apart)[0]


def test_runs_that_are_not_seeds_of_one_experiment_are_pointed_out(write):
    one, other = (write(0, {2: 1}, more=f"[ppo]\nclip = {clip}") for clip in (0.1, 0.2))
    twice, unlike = labels({"twice": [one, str(one)], "unlike": [one, other]})
    assert "1 seed" in twice and "counts once" in twice
    assert "differ in ppo.clip" in unlike and "a seed repeats" in unlike


@pytest.mark.parametrize("runs", [{}, [], {"a": []}, {"a": [3]}, {"a": ["nowhere"]}, None])
def test_what_is_not_runs_is_refused(runs):
    with pytest.raises(envs.InputError):
        plots.learning_curves(runs)
