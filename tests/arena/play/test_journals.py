"""A journal belongs to the policies that wrote it, keeps each finished game, and has one writer."""

import json
import os
import shutil

import numpy as np
import pytest
from support import ROOT, python
from support.policies import first_legal, last_legal
from typer.testing import CliRunner

from paizhuo import agents, arena, envs
from paizhuo.app.cli import app


def lost(messages):
    return "no idea"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


def compare(agent, journal, deals=3, **settings):
    return arena.compare("gelin", agent, "random", deals, 0, "mini", journal=journal, **settings)


def games_in(path):
    return path.read_text().count('"actions"')


def test_another_policy_of_the_same_name_is_refused_until_the_user_vouches_for_it(path):
    played = compare(lambda *seen: first_legal(*seen), path)
    saved = path.read_text()
    with pytest.raises(envs.InputError, match="<lambda> had other code or values"):
        compare(lambda *seen: last_legal(*seen), path)
    assert path.read_text() == saved
    path.write_text("".join(it for it in saved.splitlines(True) if '"policies"' not in it))
    assert compare(lambda seen, mask: first_legal(seen, mask), path) == played


SCRIPT = """
import os, sys, time, numpy as np
from paizhuo import agents, arena

WORDS, calls = {"hide", "bet", "stab"}, []

class Client:
    def __init__(self):
        self.model, self.random = "small", np.random.default_rng()

    def complete(self, messages):
        calls.append(time.time())
        return " ".join(sorted(WORDS)) if self.model in {"small", "large"} else os.getpid()

player = agents.LanguageModel(Client().complete, retries=0)
print(arena.compare("gelin", player, "random", 2, 0, "mini", journal=sys.argv[1]), bool(calls))
"""


def test_the_same_script_goes_on_in_a_new_process(path, monkeypatch):
    def run(hashing):
        monkeypatch.setenv("PYTHONHASHSEED", hashing)
        return python("-c", SCRIPT, str(path))

    first = run("1")
    assert "True" in first and run("2") == first.replace("True", "False")


CALLS = []


def counting(observation, mask):
    CALLS.append(len(mask))
    if str(len(CALLS)) == os.environ["FAIL_AT"]:
        raise KeyboardInterrupt
    return mask.argmax(axis=1)


def test_ctrl_c_keeps_each_finished_game_and_a_policy_that_counts_goes_on(path, monkeypatch):
    def play(journal):
        return arena.compare("banzipao", counting, "random", 8, both_ways=False, journal=journal)

    monkeypatch.setenv("FAIL_AT", "never")
    whole = play(None)
    monkeypatch.setenv("FAIL_AT", str(2 * len(CALLS)))
    with pytest.raises(KeyboardInterrupt):
        play(path)
    assert 3 * 8 < games_in(path) < 4 * 8
    assert play(path) == whole and games_in(path) == 4 * 8


def test_a_try_that_finished_no_game_leaves_nothing(tmp_path):
    with pytest.raises(envs.PolicyError):
        compare(lambda *_: 1 / 0, tmp_path / "new" / "games.jsonl")
    assert not list(tmp_path.iterdir())


def test_a_journal_that_is_cut_anywhere_keeps_its_whole_games(path):
    whole = compare(first_legal, path)
    saved = path.read_bytes()
    ends = [at for at, byte in enumerate(saved) if byte == ord("\n")]
    for cut in (5, ends[0], ends[0] + 5, ends[2] - 5, ends[2], ends[-1]):
        path.write_bytes(saved[:cut])
        assert compare(first_legal, path) == whole and path.read_bytes() == saved


def test_a_journal_of_release_0_4_opens_whole_and_then_knows_its_policies(path):
    def play(policy, deals):
        entrants = {"own": policy, "model": agents.LanguageModel(lost), "best": "best-0.4"}
        return arena.tournament("gelin", entrants, deals, rules="mini", journal=path)

    stored = ROOT / "tests" / "fixtures" / "0.4.0" / "gelin-tournament-journal.jsonl"
    shutil.copy(stored, path)
    means = [-2 / 6, -7 / 6, 2 / 6, 4 / 6, 7 / 6, -4 / 6]  # as that release gave them
    assert play(first_legal, 3).payoffs["mean"].tolist() == pytest.approx(means)
    assert path.read_bytes() == stored.read_bytes()
    play(first_legal, 4)
    with pytest.raises(envs.InputError, match="own had other code"):
        play(last_legal, 4)


def test_a_second_writer_is_refused(path, tmp_path):
    def journal(progress=None):
        compare("heuristic", path, progress=progress)

    def recording(progress=None):
        arena.record("gelin", "random", tmp_path / "deals.jsonl", 2, progress=progress)

    for write in (journal, recording):

        def meanwhile(done, total, write=write):
            with pytest.raises(envs.InputError, match=r"being written|exists"):
                write()

        write(meanwhile)
    assert games_in(path) == 6 and len(list(tmp_path.iterdir())) == 2


def test_a_journal_may_lie_in_the_folder_for_the_results(tmp_path):
    words = ["arena", "gelin", "random", "heuristic", "--deals=2", f"--out={tmp_path}"]
    assert CliRunner().invoke(app, [*words, f"--journal={tmp_path}/games.jsonl"]).exit_code == 0
    assert json.loads((tmp_path / "tournament.json").read_text())["deals"] == 2


def test_a_name_changes_no_figure_and_takes_no_anchor():
    def chancy(power):
        class Own(agents.Agent):
            def weigh(self, observation, mask):
                weights = mask * np.arange(1, mask.shape[1] + 1) ** power
                return weights / weights.sum(axis=1, keepdims=True)

        return lambda name: Own(name, envs.get_game("gelin"))

    a, b = chancy(1), chancy(2)
    alike, unlike = (arena.compare("gelin", a("heuristic"), b(it), 9) for it in ("heuristic", "b"))
    rated = arena.tournament("gelin", [a("heuristic"), b("heuristic"), "heuristic"], 9)
    assert rated.names == ["heuristic (1)", "heuristic (2)", "heuristic"]
    assert alike.mean == unlike.mean == pytest.approx(rated.edge(*rated.names[:2]).mean)


@pytest.mark.parametrize(
    "setting", [{"progress": "yes"}, {"journal": True}, {"agents": {"random", "heuristic"}}]
)
def test_an_argument_that_cannot_be_used_is_refused(setting):
    with pytest.raises(envs.InputError):
        arena.tournament(**{"game": "gelin", "agents": ["random"] * 2, "deals": 2} | setting)
