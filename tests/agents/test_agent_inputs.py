"""What agents are given: a history only if they read it, and the same one at every entrance."""

import json
import sys

import gymnasium
import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from paizhuo import agents, arena, envs
from paizhuo.agents import models
from paizhuo.agents.weights import files
from paizhuo.app.cli import app
from paizhuo.envs.core.worlds import Worlds


class Counter(models.Model):
    """Prefers an action that depends on all of the history."""

    needs = {"history"}  # noqa: RUF012

    def __init__(self, game):
        super().__init__(game)
        self.sharpness = torch.nn.Parameter(torch.tensor(1e4))

    def forward(self, inputs):
        total = inputs.history.sum((1, 2))[:, None]
        return self.sharpness * ((torch.arange(self.game.actions) * 7 + total) % 211).float()


class CountingPlayer(agents.Player):
    def play(self, view):
        actions = np.flatnonzero(view.action_mask)
        return view.table().step(actions[((actions * 7 + view.history.sum()) % 211).argmax()])


def test_a_model_is_an_agent_and_reads_the_history_that_a_view_has():
    def outcomes(spec):
        env = gymnasium.make("paizhuo/gelin-v0", opponent=spec).unwrapped
        env.reset(seed=0)
        while not env.table.over:
            env.step(env.action_masks().argmax())
        return arena.compare("gelin", spec, "random", 5).mean, env.table.record()

    expected = outcomes(CountingPlayer)
    assert outcomes(Counter(envs.get_game("gelin"))) == outcomes(f"{__name__}:Counter") == expected


def test_no_history_is_worked_out_for_agents_that_do_not_read_it(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("a history was asked for")

    for kind in (envs.Batch, Worlds, envs.View):
        monkeypatch.setattr(kind, "history", property(refuse))
    arena.compare("gelin", "search@8=best-0.3", "random", 2, rules="house")
    arena.skills("gelin", "best-0.3", 2, progress=None)
    gymnasium.make("paizhuo/gelin-v0", opponent="best-0.3", seat=1).reset(seed=0)
    gymnasium.make_vec("paizhuo/gelin-v0", 4, opponent="best-0.3").reset(seed=0)
    with pytest.raises(AssertionError, match="asked for"):
        arena.compare("gelin", Counter, "random", 2)


@pytest.mark.slow
@pytest.mark.xdist_group("exact")
def test_an_exact_exploit_gives_a_model_its_history():
    game = envs.get_game("gelin")
    blind = agents.load(Counter(game), "gelin").act
    figures = [arena.exploit("gelin", each, "mini").value for each in (Counter(game), blind)]
    assert figures[0] != figures[1]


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
