"""Weights and configs that name a model's class where an earlier release had it."""

import json
import shutil

import pytest
import safetensors.torch
import torch
from support import ROOT
from support.networks import begun, midgame, network_in, policy, small

from paizhuo.agents.migrations.classes import KINDS, SOURCES
from paizhuo.agents.models import MODELS
from paizhuo.agents.weights.label import source_of
from paizhuo.agents.weights.run_folder import metadata_of
from paizhuo.train import RunFolder, train

STORED = ROOT / "tests" / "fixtures" / "0.4.0" / "gelin-duels"
THEN = "paizhuo.agents.models.duels:Duels"


@pytest.fixture
def named_by_class(tmp_path):
    """The stored run, as it would be if its config had given the class as its `network.kind`."""
    run = shutil.copytree(STORED, tmp_path / "run")
    config = run / "config.toml"
    config.write_text(text := config.read_text().replace('kind = "duels"', f'kind = "{THEN}"'))
    assert THEN in text
    for file in run.glob("*.safetensors"):
        label, tensors = metadata_of(file), safetensors.torch.load(file.read_bytes())
        label["network"] = json.dumps(json.loads(label["network"]) | {"kind": THEN})
        file.write_bytes(safetensors.torch.save(tensors, label | {"config": text}))
    return run


def test_each_moved_class_is_a_built_in_model():
    assert {then: source_of(MODELS.find(kind)) for then, kind in KINDS.items()} == SOURCES


@pytest.mark.parametrize("kind", ["duels", SOURCES[THEN]])
def test_a_run_starts_from_weights_of_a_moved_class(kind):
    assert metadata_of(STORED / "weights.safetensors")["source"] == THEN
    started, inputs = begun(small("gelin", kind, start_from=str(STORED))), midgame("gelin")[1]
    before = policy(network_in(STORED, "gelin"), inputs)
    assert torch.allclose(policy(started.algorithm.network, inputs), before, atol=1e-6)


def test_a_run_whose_kind_is_a_moved_class_loads_and_resumes(named_by_class):
    inputs, folder = midgame("gelin")[1], RunFolder(named_by_class)
    stored, named = (policy(network_in(run, "gelin"), inputs) for run in (STORED, named_by_class))
    assert torch.equal(stored, named)
    updates = folder.saved_config().updates + 1
    config = folder.saved_config([f"updates={updates}", "precision=fp32"])
    assert config.network.kind == "duels"
    assert train(config, named_by_class, resume=True).updates == updates
