"""The matrix of teams, from Python and from the command line."""

import json

import pytest

from paizhuo import agents, arena, envs
from paizhuo.arena import plots

NAMES = ["random", "heuristic"]


def test_each_cell_is_that_teams_comparison_and_is_drawn(tmp_path):
    settings = {"deals": 60, "rules": "club", "journal": tmp_path / "games.jsonl"}
    result = arena.crossplay("shengji", NAMES, **settings)
    assert list(result.table.columns) == ["first", "second", "mean", "low", "high"]
    assert len(result.table) == 4 and list(result.matrix.index) == NAMES
    drawn = [text.get_text() for text in plots.crossplay(result).axes[0].texts]
    for (first, second, *figures), text in zip(result.table.to_numpy(), drawn, strict=True):
        alone = arena.compare("shengji", agents.Team(first, second), "heuristic", 60, rules="club")
        assert figures == [alone.mean, alone.low, alone.high]
        assert result.matrix.loc[first, second] == alone.mean and f"{alone.mean:+.2f}" in text
    assert arena.crossplay("shengji", NAMES, **settings) == result


@pytest.mark.parametrize(
    ("game", "entrants", "words"),
    [
        ("banzipao", NAMES, "no fixed partners"),
        ("gelin", NAMES, "no fixed partners"),
        ("shengji", "random", "crossplay needs a list"),
        ("shengji", ["random", "random+heuristic"], "neither can be a team"),
    ],
)
def test_what_has_no_teams_is_refused(game, entrants, words):
    with pytest.raises(envs.InputError, match=words):
        arena.crossplay(game, entrants)


def test_the_command_prints_the_table_and_saves_the_heat_map(paizhuo, tmp_path):
    command = "crossplay", "shengji", *NAMES, "--opponent=random", "--deals=20"
    result = arena.crossplay("shengji", NAMES, "random", 20)
    assert paizhuo(*command, "--out=teams.svg") == (0, f"{result}\n")
    assert "<svg" in (tmp_path / "teams.svg").read_text()
    assert json.loads(paizhuo(*command, "--json")[1]) == result.to_json()
    assert "unknown ending" in paizhuo(*command, "--out=teams.txt")[0]
