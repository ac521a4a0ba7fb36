"""Fits trained weights to a larger network, or to newer inputs, so that it computes the same.

As in Net2Net (Chen et al. 2016), a layer is widened by copying each unit. Whatever read the unit
then reads its copies, in random shares that add up to one, so that the copies learn apart. Added
layers and added inputs begin by adding nothing.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ..models import MODELS
from ..models.featured import Featured
from ..neural.critics import ActionCritic
from ..neural.interface import Interface
from ..neural.layers import Block, RuleLayer, Scaled
from ..neural.network import Network
from ..neural.settings import NetworkSettings

GAINING_SIGNALS = ("summary", "signals")
"""A model of the second kind can start from one of the first, which it only adds to."""
FAINT = 1e-4
"""The scale of an added layer that ends in a ReLU. At zero it would have no gradient."""
OPTIONAL_READERS = {"read_signals", "read_action_signals", "read_situation", "read_embedding"}
"""Layers whose output is only added to another's."""


def can_grow(small: NetworkSettings, large: NetworkSettings) -> bool:
    """Whether each width is a multiple of what it was, and no layer is lost."""
    if small.kind != large.kind or large.kind not in MODELS:
        return False
    if not _is_built_in_featured(model := MODELS.find(large.kind)):
        return False
    before, after = small.arguments(model), large.arguments(model)
    return all(
        size % before[name] == 0 if name.endswith("width") else size >= before[name]
        for name, size in after.items()
    )


def _is_built_in_featured(model: type) -> bool:
    """A user's subclass may join its layers in ways that copying would break."""
    return issubclass(model, Featured) and model.__module__.startswith("paizhuo.")


def grown(tensors: Mapping[str, Tensor], module: nn.Module) -> dict[str, Tensor]:
    """The tensors of another size of this module, fitted to it. Layers that it lacks are dropped.

    It computes what they did if no layer is lost and each width is a multiple of what it was.
    """
    fitted, fresh = dict(tensors), module.state_dict()
    if isinstance(module, Featured):
        _make_room_in_trunk(fitted, module)
    fitted = {name: each for name, each in fitted.items() if name in fresh}
    for name in fitted:
        is_matrix = isinstance(module.get_submodule(name.rpartition(".")[0]), nn.Linear)
        fitted[name] = _copied(fitted[name], fresh[name].shape, is_matrix)
    if isinstance(module, Featured):
        _share_worth(fitted, len(fresh["context.bias"]) // len(tensors["context.bias"]))
    return _added_layers(module) | fitted


def _copied(tensor: Tensor, shape: torch.Size, is_matrix: bool) -> Tensor:
    """The tensor in a new shape, with each unit copied as often as that takes."""
    for axis, (old, new) in enumerate(zip(tensor.shape, shape, strict=False)):
        if 0 < old != new:
            units, is_input = torch.arange(new) * old // new, is_matrix and axis == 1
            tensor = _shared(tensor, units) if is_input else tensor.index_select(axis, units)
    return tensor


def _shared(matrix: Tensor, units: Tensor) -> Tensor:
    """The matrix with these columns, where the copies of a column are random and add up to it."""
    noise, copies = torch.randn(len(matrix), len(units)) * matrix.std(), units.bincount()[units]
    means = torch.zeros(matrix.shape).index_add_(1, units, noise)[:, units] / copies
    return (matrix[:, units] + noise - means) / copies


def _share_worth(tensors: dict[str, Tensor], copies: int) -> None:
    """Divide each unit's worth among its copies, since a logit sums over them all."""
    for name in ("context.weight", "context.bias"):
        shift, worth = tensors[name].chunk(2)
        tensors[name] = torch.cat([shift, worth / copies])


def _make_room_in_trunk(tensors: dict[str, Tensor], model: Featured) -> None:
    """Rename the trunk's norm, which comes after any added blocks."""
    last = len(model.trunk) - 1
    for index in range(last):
        for kind in ("weight", "bias"):
            if f"trunk.{index}.{kind}" in tensors:
                tensors[f"trunk.{last}.{kind}"] = tensors.pop(f"trunk.{index}.{kind}")


def _added_layers(module: nn.Module) -> dict[str, Tensor]:
    """Every layer that could have been added, set so that it changes nothing."""
    added = {}
    for path, part in module.named_modules():
        if isinstance(part, Block):
            outer = part.outer.state_dict(prefix=f"{path}.outer.")
            added |= part.state_dict(prefix=f"{path}.")
            added |= {name: torch.zeros_like(each) for name, each in outer.items()}
        elif path.rpartition(".")[2] in OPTIONAL_READERS:
            added |= part.state_dict(prefix=f"{path}.")
            added |= {name: torch.zeros_like(each) for name, each in part.named_parameters(path)}
    if isinstance(module, Featured):
        layers = module.option_layers.state_dict(prefix="option_layers.")
        added |= {name: FAINT * each for name, each in layers.items()}
    return added


def with_new_inputs(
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
    usual = new.game.rule_vector(old_rules)[new.interface.rule_indices(new.game)]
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
    """Give no weight to newer features, which always come at the end."""
    scale = tensors[f"{prefix}described.scale"].float()
    added = described.scale[len(scale) :].cpu()
    tensors[f"{prefix}described.scale"] = torch.cat([scale, added])
    for name in (f"{prefix}read_features.weight", f"{prefix}read_options.weight"):
        if name in tensors:
            tensors[name] = nn.functional.pad(tensors[name], (0, len(added)))
