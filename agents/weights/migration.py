"""Makes older weights fit: their labels, and their inputs for `start_from`."""

import json
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ..models import MODELS
from ..models.featured import Featured
from ..models.settings import parameters
from ..neural.action_critic import ActionCritic
from ..neural.interface import Interface
from ..neural.layers import RuleLayer, Scaled
from ..neural.network import Network

_FIRST_SETTINGS = {"width": 128, "blocks": 1, "option_width": 48, "option_blocks": 0}
_FIRST_KINDS = ("options", "summary", "plain", "table")
GAINING_SIGNALS = ("summary", "signals")
"""A model of the second kind can start from one of the first, which it only adds to."""


def label_of_format_1(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """Those weights are of a built-in model, and read neither rules nor a history."""
    network = json.loads(metadata["network"])
    kind, settings = network.get("kind", "options"), _FIRST_SETTINGS | network
    if kind not in _FIRST_KINDS:
        raise ValueError(kind)
    kept = {name: settings[name] for name in parameters(MODELS.find(kind))}
    interface = {
        "rule_inputs": [],
        "history_version": None,
        "features": tensors.get("described.scale", torch.zeros(0)).numel(),
        "embedding": kept.get("width"),
    }
    parts = {
        "network": {"kind": kind, "cutoff": network.get("cutoff", 0.0), "settings": kept},
        "heads": network.get("guide"),
        "interface": interface,
        "rule_sets": [json.loads(metadata["rules"])],
    }
    return {**metadata, "source": ""} | {name: json.dumps(part) for name, part in parts.items()}


def widened(
    tensors: Mapping[str, Tensor],
    old: Interface,
    old_rules: Mapping[str, Any],
    module: nn.Module,
    new: Network,
) -> dict[str, Tensor]:
    """Tensors for the `old` inputs, fitted to a module that takes `new`'s.

    There is no weight on what is added, so the module computes what it did before.
    """
    fitted, columns = dict(tensors), new.interface.rule_inputs
    shared = [name for name in old.rule_inputs if name in columns]
    before = [old.rule_inputs.index(name) for name in shared]
    now = [columns.index(name) for name in shared]
    usual = new.game.rule_vector(old_rules)[new.interface.rule_places(new.game)]
    for path, part in module.named_modules(remove_duplicate=False):
        prefix = f"{path}." if path else ""
        if isinstance(part, RuleLayer) and part.size:
            width = fitted.get(prefix + "weight", part.weight).shape[-1]  # it may have yet to grow
            blank = {"weight": torch.zeros(part.size, width), "usual": torch.tensor(usual).float()}
            for name, tensor in blank.items():
                stored = fitted.get(prefix + name)
                if stored is not None and stored.shape[1:] == tensor.shape[1:]:
                    tensor[now] = stored[before].float()
                fitted[prefix + name] = tensor
        elif isinstance(part, Featured | ActionCritic):
            _add_features(fitted, prefix, part.described)
    return fitted


def _add_features(tensors: dict[str, Tensor], prefix: str, described: Scaled) -> None:
    """A new version of the features only adds some at the end."""
    scale = tensors[f"{prefix}described.scale"].float()
    added = described.scale[len(scale) :].cpu()
    tensors[f"{prefix}described.scale"] = torch.cat([scale, added])
    for name in (f"{prefix}read_features.weight", f"{prefix}read_options.weight"):
        if name in tensors:
            tensors[name] = nn.functional.pad(tensors[name], (0, len(added)))
