"""A result says its rules and how many games were not played out, and is never lost."""

import dataclasses
import errno
import json
import sys

import numpy as np
import pandas as pd
import pytest

from paizhuo import agents, arena, envs
from paizhuo.arena import insights, plots
from paizhuo.arena.contests import standings
from paizhuo.arena.exploitability import exact
from paizhuo.arena.play import duplicate
from paizhuo.envs.shengji.rules.state import PASS

RULES = "standard,decks=1"
HEURISTIC = agents.load("heuristic", "shengji")


def shy(observation, mask):
    """The heuristic, but it never bids."""
    bidding = HEURISTIC.game.observation.records(observation)["phase"][:, 0] == 1
    return np.where(bidding, PASS, HEURISTIC.act(observation, mask))


def shyer(observation, mask):
    return shy(observation, mask)


def texts(figure):
    axes = figure.axes[0]
    return " ".join([axes.get_title(), *(each.get_text() for each in axes.texts)])


def test_void_deals_are_counted_as_their_records_show():
    result = arena.tournament("shengji", [shy, "heuristic"], 20, rules=RULES)
    moves = [result.record("shy", "heuristic", *game)["moves"] for game in np.ndindex(20, 2)]
    void = np.mean([set(each) == {"pass"} for each in moves])
    pair = arena.compare("shengji", shy, "heuristic", 20, rules=RULES)
    assert 0 < void == pair.void_rate < 1 and list(result.payoffs["void_rate"]) == [void, void]
    assert pair.win_rate + pair.loss_rate + void == pytest.approx(1)
    assert f"in shengji ({RULES}) ({100 * void:.3g}% void)" in str(pair)


def test_every_form_of_a_tournament_has_its_rules_and_void_deals(tmp_path):
    result = arena.tournament("shengji", [shy, shyer], 4, rules=RULES)
    drawn = texts(plots.payoffs(result)), texts(plots.ratings(result))
    for text in (str(result), result._repr_html_(), *drawn):
        assert RULES in text and "100% void" in text
    result.save(tmp_path)
    saved = json.loads((tmp_path / "tournament.json").read_text())
    assert saved["rules"] == result.rules and result.rules["decks"] == 1
    tables = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in standings.TABLES}
    assert all(set(table["rules"]) == {RULES} for table in tables.values())
    for name in ("payoffs", "ratings"):
        assert (
            list(tables[name]["void_rate"]) == [row["void_rate"] for row in saved[name]] == [1, 1]
        )


@pytest.mark.parametrize(
    "command", [["arena", "shengji", f"{__name__}:shyer"], ["skills", "shengji"]], ids=str
)
def test_the_commands_print_the_rules_and_void_deals(paizhuo, command):
    arguments = [*command, f"{__name__}:shy", "--deals=3", f"--rules={RULES}"]
    _, text = paizhuo(*arguments)
    assert RULES in text and "100% void" in text
    _, text = paizhuo(*arguments, "--json")
    assert '"void_rate": 1.0' in text and json.loads(text)["rules"]["decks"] == 1


def test_skills_and_insights_are_drawn_with_their_rules():
    title = texts(plots.skills(arena.skills("shengji", shy, 3, rules=RULES)))
    assert RULES in title and "100% void" in title
    assert RULES in texts(insights.bid_rate(["heuristic"], 200, RULES).figure)
    assert "mini" in texts(insights.stab_map("random", 20, "mini").figure)


def test_a_learning_curve_names_its_rules_and_void_deals(tmp_path):
    (tmp_path / "config.toml").write_text('game = "shengji"\nrules = "standard"\n')
    figures = {f"vs_heuristic/{part}": [0.25] for part in ("mean", "low", "high", "void_rate")}
    pd.DataFrame({"decisions": [1], **figures}).to_csv(tmp_path / "metrics.csv")
    (label,) = plots.learning_curves({"run": tmp_path}).axes[0].get_legend().get_texts()
    assert label.get_text() == "run (standard; 25% void at the end)"


def test_truncated_matches_are_reported(monkeypatch):
    short = dataclasses.replace(envs.get_game("shengji"), max_deals=2)
    vars(short)["loops"] = envs.get_game("shengji").loops
    monkeypatch.setitem(envs.GAMES, "shengji", short)
    pair = arena.compare("shengji", shy, shyer, 3, match=True)
    assert (pair.truncated_rate, pair.void_rate) == (1, 0) and "100% truncated" in str(pair)
    assert "100% truncated" in str(arena.tournament("shengji", [shy, shyer], 3, match=True))


def test_results_are_saved_though_nobody_reads_the_output(paizhuo, tmp_path, monkeypatch):
    def closed_pipe(text):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", closed_pipe)
        patch.setattr(sys, "stdout", sys.stdout)  # typer replaces both after a broken pipe
        patch.setattr(sys, "stderr", sys.stderr)
        paizhuo(
            "arena", "gelin", "random", "heuristic", "--deals=4", "--save-deal=1", "--out", tmp_path
        )
    assert (tmp_path / "tournament.json").exists() and len(list(tmp_path.glob("deal-1-*"))) == 4


def test_results_are_printed_though_they_cannot_be_saved(paizhuo, tmp_path, monkeypatch):
    def full_disk(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(standings, "write_whole", full_disk)
    error, text = paizhuo("arena", "gelin", "random", "heuristic", "--deals=4", "--out", tmp_path)
    assert "No space left" in error and "against heuristic" in text


@pytest.mark.parametrize(
    "command", ["arena gelin random heuristic", "solve gelin --rules=mini", "exploit gelin random"]
)
@pytest.mark.parametrize("out", ["file/results", "x" * 300, "/proc/results"], ids=lambda x: x[:12])
def test_an_impossible_out_is_refused_before_any_game(paizhuo, tmp_path, monkeypatch, command, out):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    monkeypatch.setattr(duplicate, "play_out", lambda *_: pytest.fail("it played"))
    monkeypatch.setattr(exact, "sequence_form", lambda *_: pytest.fail("it walked the tree"))
    if out.startswith("/proc") and sys.platform != "linux":
        pytest.skip("a folder that even root cannot write to")
    error, _ = paizhuo(*command.split(), "--out", out)
    assert error.startswith("error:") and out in error
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize("option", ["--minutes=1", "--deals=5", "--seed=0", "--out=r", "--resume"])
def test_an_exact_exploit_refuses_the_options_of_a_learned_one(paizhuo, option):
    error, _ = paizhuo("exploit", "gelin", "random", "--rules=mini", option)
    assert f"leave out {option.partition('=')[0]}" in error


@pytest.mark.parametrize("game", ["shengji", "banzipao", "gelin"])
def test_beliefs_are_drawn_with_the_cards_true_places(game):
    table, agent = envs.Table(game, 5), agents.load("heuristic", game)
    while not table.over:
        table.play(agent.move(table))
    first, *later, _ = plots.beliefs(agent, table.record(), seat=1, moments=3).axes
    moved = int(first.get_title("left").split()[2][:-1]) - 1
    then = list(envs.Table.replay(table.record()))[moved]
    cards = [each.get_text() for each in first.get_xticklabels()]
    dotted = {cards[int(x)] for x, y in first.collections[0].get_offsets() if y == 0}
    assert dotted == set(then.view(0).hand) and later
    drawn = first.images[0].get_array()[0]
    assert drawn.tolist() == agent.beliefs(then.view())["seat 0"].tolist()
    with pytest.raises(envs.InputError, match="no turn with unseen cards"):
        plots.beliefs(agent, envs.Table(game, 5).record())
