"""The guide's examples that are a file and some commands, run as they are printed."""

import re
import shlex

import numpy as np
import pytest
from support import ROOT, python, python_blocks, random_walk
from support.run_folders import logged, saved

from paizhuo import arena, envs
from paizhuo.agents import knowledge

GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")


def run_example(name, folder):
    """What its last command prints."""
    pattern = rf"`{name}\.py`:\s+```python\n(.*?)```\s+```\n(.*?)```"
    code, commands = re.search(pattern, GUIDE, re.DOTALL).groups()
    assert len((code + commands).splitlines()) < 30
    (folder / f"{name}.py").write_text(code, encoding="utf-8")
    lines = re.sub(r"(?m)^paizhuo ", "python -m paizhuo.app ", commands).splitlines()
    return [python(*shlex.split(line)[1:], cwd=folder) for line in lines][-1]


@pytest.mark.slow
def test_a_users_gru_is_trained_and_then_rated_in_a_new_process(tmp_path):
    ladder = run_example("recall", tmp_path)
    assert all(name in ladder for name in ("runs/recall", "random", "heuristic", "best"))


@pytest.mark.slow
def test_a_users_algorithm_is_run_and_then_rated_in_a_new_process(tmp_path):
    ladder = run_example("reinforce", tmp_path)
    assert all(name in ladder for name in ("runs/reinforce", "random", "heuristic", "best"))
    assert arena.compare("gelin", tmp_path / "runs" / "reinforce", "random", 300).low > 0


@pytest.mark.slow
def test_a_model_learns_to_predict_its_partners_hand(tmp_path):
    run_example("partner", tmp_path)
    losses = [float(row["learn/side_loss"]) for row in logged(tmp_path / "runs" / "partner")]
    assert losses[-1] < 0.8 * losses[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["points", "endings"])
def test_a_run_takes_a_users_reward_and_starts(name, tmp_path):
    run_example(name, tmp_path)
    assert len(logged(tmp_path / "runs" / name)) == 2


def test_the_guides_reward_pays_the_attackers_for_the_points_that_they_take():
    (code,) = [block for block in python_blocks("docs/guide.md") if "def shaped" in block]
    exec(code, names := {})
    played = envs.Table("shengji", 2)
    states = [table.state() for table in random_walk(played, 2)]
    before, after = np.array(states[:-1]), np.array(states[1:])
    paid, facts = names["shaped"](np.zeros((len(after), 4)), before, after).sum(0), played.facts()
    assert paid[facts["banker"] - 1] == pytest.approx(0.02 * facts["attacker_points"] / 5)
    assert paid[facts["banker"]] == -paid[facts["banker"] - 1] < 0


def test_a_users_bot_is_short_and_beats_random():
    (code,) = [block for block in python_blocks("docs/guide.md") if "class Bot(" in block]
    assert len(code.splitlines()) < 30 and "arena.ladder" in code
    names = {}
    exec(code.partition("ladder =")[0], names)  # the whole of it is run with the other examples
    assert arena.compare("shengji", names["Bot"], "random", 15).mean > 0


def test_the_javascript_bot_is_the_shipped_one():
    assert (ROOT / "recipes" / "bot.js").read_text(encoding="utf-8") in GUIDE


@pytest.mark.slow
def test_a_program_asks_a_served_agent_about_a_real_hand(tmp_path):
    assert run_example("ask", tmp_path) == "pass\n"


def test_a_built_in_games_knowledge_cannot_be_replaced():
    with pytest.raises(envs.InputError, match="has its heuristic already"):
        knowledge.register("gelin", heuristic=lambda observation, mask: 0)
    with pytest.raises(envs.InputError, match="go together"):
        knowledge.register("gelin", describe=lambda *_: None)


@pytest.mark.slow
def test_the_search_prunes_trials_and_each_is_saved_where_it_stopped(tmp_path, monkeypatch, capsys):
    (code,) = [block for block in python_blocks("docs/guide.md") if "import optuna" in block]
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})
    states = re.findall("COMPLETE|PRUNED", capsys.readouterr().out)
    assert set(states) == {"COMPLETE", "PRUNED"}
    for number, state in enumerate(states):
        run = tmp_path / "runs" / f"trial-{number}"
        updates = int(saved(run)["training.updates"])
        assert updates == len(logged(run)) and (updates < 6) == (state == "PRUNED")


@pytest.mark.slow
def test_a_users_own_search_beats_the_heuristic(tmp_path):
    printed = run_example("pimc", tmp_path)
    assert float(re.search(r"([+-]\d\.\d+) \[", printed)[1]) > 0.1
