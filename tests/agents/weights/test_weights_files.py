"""A weights file says which model and inputs it is of, and gets just those back."""

import copy
import pickle
import shutil
import sys

import pytest
import torch
from support import ROOT, user_code
from support.networks import begun, midgame, network_in, policy, small
from support.run_folders import assert_same_run, saved

from paizhuo import agents, envs
from paizhuo.agents import models
from paizhuo.agents.weights import files
from paizhuo.envs.options import Rulebook
from paizhuo.train import train


@pytest.fixture(scope="module")
def recall_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "recall"
    train(small("banzipao", "test-recall"), folder)
    return folder


@pytest.mark.parametrize("kind", ["borrowed:Recall", "test-borrowed"])
def test_weights_name_their_model_and_import_it_only_if_allowed(kind, tmp_path, monkeypatch):
    source = (
        (ROOT / "tests" / "support" / "user_code.py").read_text().partition("models.register")[0]
    )
    (tmp_path / "borrowed.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(models.MODELS, "_classes", dict(models.MODELS._classes))
    if ":" not in kind:
        models.register(kind, __import__("borrowed").Recall)
    config = small("gelin", kind, network={"kind": kind, "settings": {"width": 4}})
    assert (":" in kind) == (config.functions() == [kind]) == ("borrowed" not in sys.modules)
    train(config, tmp_path / "run")
    del sys.modules["borrowed"]
    models.MODELS._classes.pop(kind, None)
    with pytest.raises(
        envs.InputError, match=f"needs the model '{kind}'.*borrowed:Recall.*--allow"
    ):
        agents.load(tmp_path / "run", "gelin")
    assert "borrowed" not in sys.modules
    assert (
        agents.load(tmp_path / "run", "gelin", allow_code=True).network.model.gru.hidden_size == 4
    )
    del sys.modules["borrowed"]


def test_weights_keep_their_defaults_and_say_when_the_model_has_changed(recall_run, monkeypatch):
    monkeypatch.setattr(user_code.Recall.__init__, "__defaults__", (12,))
    assert network_in(recall_run, "banzipao").model.gru.hidden_size == 8
    monkeypatch.setitem(models.MODELS._classes, "test-recall", type("Other", (models.Plain,), {}))
    with pytest.raises(envs.InputError, match="not of today's test-recall model"):
        agents.load(recall_run, "banzipao")


def test_weights_of_another_version_of_the_history_are_refused(recall_run, monkeypatch):
    monkeypatch.setattr(envs.get_game("banzipao").history, "version", 99)
    with pytest.raises(envs.InputError, match="version 0 of the history; this release has 99"):
        agents.load(recall_run, "banzipao")


@pytest.mark.parametrize("kind", ["test-recall", "sequence"])
def test_a_later_option_breaks_no_weights(kind, tmp_path, monkeypatch):
    game = envs.get_game("shengji")
    fewer = {name: each for name, each in game.rulebook.options.items() if name != "must_trump"}
    config = small("shengji", kind, rules=["house", "standard"], learning_rate={"start": 0.03})
    with monkeypatch.context() as earlier:
        earlier.setitem(vars(game), "rule_inputs", type(game.rule_inputs)(Rulebook(fewer, {})))
        train(config, tmp_path / "old")
        then = policy(network_in(tmp_path / "old", "shengji"), midgame("shengji", config.rules)[1])
        shutil.copytree(tmp_path / "old", tmp_path / "then")
        train(config.model_copy(update={"updates": 2}), tmp_path / "then", resume=True)
    inputs, old = midgame("shengji", config.rules)[1], network_in(tmp_path / "old", "shengji")
    assert old.model.game.rule_inputs.size == game.rule_inputs.size - 1
    for network in (old, copy.deepcopy(old), pickle.loads(pickle.dumps(old))):
        assert torch.equal(policy(network, inputs), then)

    started = config.model_copy(update={"start_from": str(tmp_path / "old")})
    new = begun(started).algorithm.averaged
    assert torch.allclose(policy(new, inputs), then, atol=1e-6)
    assert ("must_trump=True" in new.interface.rule_inputs) == (kind == "sequence")

    train(config.model_copy(update={"updates": 2}), tmp_path / "old", resume=True)
    assert_same_run(tmp_path / "then", tmp_path / "old")


def test_what_is_read_from_a_file_does_not_keep_it_mapped(recall_run, tmp_path):
    file = shutil.copy(recall_run / "checkpoint.safetensors", tmp_path / "copy.safetensors")
    stored, truth = files.read(file, envs.get_game("banzipao")), saved(recall_run)
    with file.open("r+b") as opened:  # in place, which shows through any mapping
        opened.write(bytes(file.stat().st_size))
    assert all(torch.equal(each, truth[name]) for name, each in stored.weights.items())
    assert torch.equal(stored.training["games.actions"], truth["training.games.actions"])
