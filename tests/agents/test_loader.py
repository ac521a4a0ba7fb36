"""What `agents.load` makes of names, paths and budgets, and what it refuses."""

import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
from support import python
from typer.testing import CliRunner

from paizhuo import agents, arena, envs
from paizhuo.agents import shipped
from paizhuo.agents.core.names import with_budget
from paizhuo.agents.weights import files
from paizhuo.app.cli import app
from paizhuo.train import load_config, train

GELIN, MINI_BETTING = envs.get_game("gelin"), "mini,betting=true"


def test_an_unknown_agent_suggests_the_nearest():
    with pytest.raises(envs.InputError, match="did you mean 'heuristic'"):
        agents.load("heuristik", "banzipao")


def test_a_users_function_by_name(tmp_path, monkeypatch):
    (tmp_path / "my_policies.py").write_text(
        "def first(observation, mask): return mask.argmax(1)\n"
        "def crash(observation, mask): return 1 / 0\n"
        "def scalar(observation, mask): return 0\n"
        "def huge(observation, mask): return [999] * len(mask)\n"
        "def claims(observation, mask): return [1] * len(mask)\n"
    )
    monkeypatch.chdir(tmp_path)
    assert agents.load("my_policies:first", "banzipao").move(envs.Table("banzipao", 0)) == "pass"
    for name, message in [
        ("crash", "raised ZeroDivisionError"),
        ("scalar", "must return"),
        ("huge", "chose 999"),
        ("claims", "broke a rule: .*'solo' or 'pass'"),
        ("absent", "has no attribute"),
    ]:
        with pytest.raises(envs.InputError, match=f"my_policies:{name}.*{message}"):
            arena.compare("banzipao", f"my_policies:{name}", "random", 8)


def test_budgets(tiny_run):
    assert (
        agents.load("search", "gelin", budget=16).budget == agents.load("search@16", "gelin").budget
    )
    for spec, budget, message in [
        ("rollout", 1, "budget must be"),
        ("best", 64, "only rollout and search"),
        (f"search={tiny_run}", None, "no beliefs"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            agents.load(spec, "banzipao", budget=budget)


def test_a_budget_is_used_or_refused():
    with pytest.raises(envs.InputError, match="names its own budget"):
        agents.load("rollout@16", "gelin", budget=32)
    with pytest.raises(envs.InputError, match="not used"):
        with_budget(["rollout@16", "random"], 32)
    assert with_budget(["search=best-0.3", "rollout@8"], 32) == ["search@32=best-0.3", "rollout@8"]


@pytest.mark.parametrize("name", ["best", "heuristic", "best-0.3", "search"])
def test_a_run_with_a_built_in_name_is_never_passed_over(name, tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).mkdir()
    assert agents.load(name, "banzipao").trained_rules is None  # any other folder is no rival
    shutil.copytree(tiny_run, name, dirs_exist_ok=True)
    with pytest.raises(envs.InputError, match=f"write ./{name} for those, or paizhuo:{name} for"):
        agents.load(name, "banzipao")
    assert agents.load(f"paizhuo:{name}", "banzipao").name == name
    for spec in (Path(name), f"./{name}"):
        run = agents.load(spec, "banzipao")
        assert run.name == f"./{name}" and run.trained_rules


def test_such_a_run_is_rated_beside_the_built_in_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shipped.weights_of("best", GELIN, "house"), "best")
    names = arena.ladder("gelin", Path("best"), 2, progress=None).names
    assert names == ["./best", "random", "heuristic", "best-0.3", "best"]


def test_a_run_named_best_is_not_passed_over_by_search_or_by_training(
    tiny_run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_run, "best")
    with pytest.raises(envs.InputError, match="names both"):
        agents.load("search=best", "banzipao")
    for key in ("start_from", "opponent"):
        with pytest.raises(envs.InputError, match="names both"):
            train(load_config("banzipao", ["updates=1", f"{key}=best"]), "run")


def test_every_command_that_loads_weights_can_allow_their_code(tmp_path, monkeypatch):
    for command in ("train", "arena", "skills", "exploit", "play", "replay", "advise", "demo"):
        assert "allow-code" in CliRunner().invoke(app, [command, "--help"]).output
    (tmp_path / "far_model.py").write_text(
        "import torch\nfrom paizhuo.agents import models\n"
        "class Line(models.Model):\n"
        "    def __init__(self, game):\n"
        "        super().__init__(game)\n"
        "        self.line = torch.nn.Linear(game.observation.size, game.actions)\n"
        "    def forward(self, inputs):\n"
        "        return self.line(inputs.observation)\n"
    )
    monkeypatch.chdir(tmp_path)
    agent = agents.load("far_model:Line", "gelin")
    (tmp_path / "line.safetensors").write_bytes(files.serialise(agent))
    command = ["arena", "gelin", "line.safetensors", "random", "--deals", "2", "--json"]
    for _ in range(2):  # the permission ends with the command
        del sys.modules["far_model"]
        assert "--allow-code" in str(CliRunner().invoke(app, command).exception)
        assert "far_model" not in sys.modules
        assert json.loads(CliRunner().invoke(app, [*command, "--allow-code"]).stdout)["deals"] == 2
    del sys.modules["far_model"]
    assert agents.load("line.safetensors", "gelin", allow_code=True).name == "line.safetensors"


def test_weights_load_in_a_new_process_and_play_the_same(tiny_run):
    script = (
        "import sys; from paizhuo import arena;"
        "print(repr(arena.compare('banzipao', sys.argv[1], 'heuristic', 50).mean))"
    )
    here = arena.compare("banzipao", tiny_run, "heuristic", 50).mean
    assert float(python("-c", script, tiny_run / "checkpoint.safetensors")) == here


def test_loading_leaves_torchs_generator_alone_and_the_agent_pickles(tiny_run):
    state = torch.get_rng_state()
    agent, table = agents.load(tiny_run, "banzipao"), envs.Table("banzipao", 0)
    assert torch.equal(state, torch.get_rng_state())
    assert pickle.loads(pickle.dumps(agent)).move(table) == agent.move(table)


def test_weights_that_do_not_fit_are_refused_by_name(tiny_run, tmp_path):
    with pytest.raises(envs.InputError, match="trained for banzipao, not for shengji"):
        agents.load(tiny_run, "shengji")
    with pytest.warns(UserWarning, match="trained under the rules house, not house,two_bombs=true"):
        agents.load(tiny_run, "banzipao", {"two_bombs": True})
    with pytest.raises(envs.InputError, match="not a run's folder"):
        agents.load(tmp_path, "banzipao")
    file = shutil.copy(tiny_run / "weights.safetensors", tmp_path / "w.safetensors")
    tensors = safetensors.torch.load(file.read_bytes())
    with safetensors.safe_open(file, "pt") as opened:
        label = opened.metadata()
    assert (label["game"], label["rules"]) == ("banzipao", '{"two_bombs": false}')
    for content, message in [
        (file.read_bytes()[:-9], "cannot read"),
        (pickle.dumps(tensors), "cannot read"),
        (safetensors.torch.save(tensors), "no valid label"),
        (safetensors.torch.save(tensors, label | {"encoding_version": "7"}), "versions"),
        (safetensors.torch.save({"x": torch.zeros(1)}, label), "damaged"),
    ]:
        file.write_bytes(content)
        with pytest.raises(envs.InputError, match=message):
            agents.load(file, "banzipao")
