"""Teams: who sits where, how they are named, and what their members may share."""

import threading
from pathlib import Path

import pytest
from support.card_table import advance

from paizhuo import agents, arena, envs, train
from paizhuo.agents.core.names import code_in, frozen, members, with_budget
from paizhuo.app.table.play.lobby import Lobby

SEEN = []


class Noting(agents.Player):
    def __init__(self, label):
        self.label, self.seats = label, set()

    def play(self, view):
        self.seats.add(view.seat)
        SEEN.append((self.label, *self.seats))
        return next(view.legal_moves())


def test_each_member_has_one_seat_of_a_side_and_remembers_no_other():
    SEEN.clear()
    arena.compare("shengji", agents.Team(Noting("a"), Noting("b")), "heuristic", 2, rules="decks=1")
    assert set(SEEN) == {("a", 0), ("a", 1), ("b", 2), ("b", 3)}


def test_a_move_at_a_table_is_the_seats_members():
    team, table = agents.load("heuristic+best", "shengji"), envs.Table("shengji", 1)
    alone = [agents.load(name, "shengji") for name in ("heuristic", "best")]
    for _ in range(16):
        assert team.move(table) == alone[table.seat // 2].move(table)
        table.play(team.move(table))
    with pytest.raises(envs.InputError, match="needs to know the seat"):
        team.act(*table.look())


def test_a_team_of_twins_scores_as_the_agent_does():
    for opponent in ("heuristic", "random"):
        team, alone = (
            arena.compare("shengji", it, opponent, 50) for it in ("random+random", "random")
        )
        assert (team.mean, team.low) == (alone.mean, alone.low)


@pytest.mark.parametrize(
    ("game", "spec", "words"),
    [
        ("gelin", "random+random", "no fixed partners.*against each other"),
        ("banzipao", agents.Team("random", "random"), "no fixed partners.*who sides with whom"),
        ("shengji", "best+heurstic", "did you mean 'heuristic'"),
        ("shengji", "best+", "unknown agent ''"),
        ("shengji", "random+random+random", "two members"),
        ("shengji", agents.Team("random", "random+random"), "two members"),
        ("shengji", "+" * 5000, "unknown agent"),
    ],
    ids=range(7),
)
def test_what_is_no_team_is_refused_with_the_reason(game, spec, words):
    with pytest.raises(envs.InputError, match=words):
        agents.load(spec, game)


@pytest.mark.parametrize(
    "names",
    [
        ["a+b"],
        ["search=a+b"],
        ["best+random"],
        ["a+b", "heuristic"],
        ["search@8=a+b", "a+b"],
        ["mine:Bot", "paizhuo:best"],
        ["exec:node c++/a+b.js 1+1"],
        ["exec:paizhuo serve shengji 'best+heuristic'"],
        ["exec:node a+b.js", "best"],
        ["best", "exec:node a+b.js"],
        ["exec:one", "exec@5:two"],
    ],
    ids=" and ".join,
)
def test_a_plus_in_a_path_or_a_command_stays_there(names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("a+b", "best+random"):
        Path(folder).mkdir()
    assert members("+".join(names)) == names


def test_members_are_pinned_budgeted_and_searched_for_code():
    assert frozen("search+best", "shengji", None, "best-0.3") == "search=best-0.3+best-0.3"
    assert with_budget(["random+rollout", "best"], 8) == ["random+rollout@8", "best"]
    assert agents.load("random+rollout", "shengji", budget=8).name == "random+rollout@8"
    assert code_in("mine:Bot+exec:node") == ["mine:Bot", "exec:node"]


def test_a_config_keeps_a_team_by_its_names():
    team = agents.Team("best", "random")
    config = train.Config(game="shengji", opponent=team, evaluation={"opponents": [team]})
    assert config.agents() == ["best+random"] * 2
    with pytest.raises(ValueError, match="names or paths"):
        train.Config(game="shengji", opponent=agents.Team("best", Noting("a")))


def test_a_language_models_partner_is_asked_by_one_thread_at_a_time():
    busy = threading.Lock()

    def partner(observation, mask):
        assert busy.acquire(blocking=False)
        threading.Event().wait(0.001)
        busy.release()
        return mask.argmax(axis=1)

    team = agents.Team(agents.LanguageModel(lambda _: "?", retries=0), partner)
    assert arena.compare("shengji", team, "heuristic", 2, rules="decks=1").fallback_rate == 1


def test_the_card_table_names_each_seats_member(data_folder):
    lobby = Lobby("shengji", ["heuristic+random"], seed=0)
    advance(session := lobby.sit(lobby.default), 3)
    assert session.names == [None, "heuristic", "random", "random"] and session.has_hints
