"""Grows trained weights into a larger network that computes the same (Net2Net, Chen et al. 2016).

A layer is widened by copying each unit. Whatever read the unit then reads its copies, in random
shares that add up to one, so that the copies learn apart. Added layers begin by adding nothing.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from .layers import Block
from .models import MODELS
from .models.featured import Featured
from .models.settings import NetworkSettings

FAINT = 1e-4
"""The scale of an added layer that ends in a ReLU. At zero it would have no gradient."""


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
    return issubclass(model, Featured) and model.__module__.startswith(f"{__package__}.")


def grown(tensors: Mapping[str, Tensor], module: nn.Module) -> dict[str, Tensor]:
    """Those of a smaller module of its kind, fitted to this new one as far as they can be."""
    fitted, fresh = dict(tensors), module.state_dict()
    if isinstance(module, Featured):
        _make_room_in_trunk(fitted, module)
    for name in [name for name in fitted if name in fresh]:
        is_matrix = isinstance(module.get_submodule(name.rpartition(".")[0]), nn.Linear)
        fitted[name] = _copied(fitted[name], fresh[name].shape, is_matrix)
    if isinstance(module, Featured):
        _share_worth(fitted, len(fresh["context.bias"]) // len(tensors["context.bias"]))
    return _added_layers(module) | fitted


def _copied(tensor: Tensor, shape: torch.Size, is_matrix: bool) -> Tensor:
    for axis, (old, new) in enumerate(zip(tensor.shape, shape, strict=False)):
        if 0 < old < new and new % old == 0:
            is_input = is_matrix and axis == 1
            copies = new // old
            tensor = _shared(tensor, copies) if is_input else tensor.repeat_interleave(copies, axis)
    return tensor


def _shared(matrix: Tensor, copies: int) -> Tensor:
    """Each column becomes so many, which add up to it."""
    noise = torch.randn(*matrix.shape, copies) * matrix.std()
    return ((matrix[..., None] + noise - noise.mean(2, keepdim=True)) / copies).flatten(1)


def _share_worth(tensors: dict[str, Tensor], copies: int) -> None:
    """A logit sums over the action's units, and so would count each once for every copy."""
    for name in ("context.weight", "context.bias"):
        shift, worth = tensors[name].chunk(2)
        tensors[name] = torch.cat([shift, worth / copies])


def _make_room_in_trunk(tensors: dict[str, Tensor], model: Featured) -> None:
    """Its norm comes last, so added blocks change that one's name."""
    last = len(model.trunk) - 1
    for place in range(last):
        for kind in ("weight", "bias"):
            if f"trunk.{place}.{kind}" in tensors:
                tensors[f"trunk.{last}.{kind}"] = tensors.pop(f"trunk.{place}.{kind}")


def _added_layers(module: nn.Module) -> dict[str, Tensor]:
    """Every layer that could have been added, set so that it changes nothing."""
    added = {}
    for path, part in module.named_modules():
        if isinstance(part, Block):
            outer = part.outer.state_dict(prefix=f"{path}.outer.")
            added |= part.state_dict(prefix=f"{path}.")
            added |= {name: torch.zeros_like(each) for name, each in outer.items()}
    if isinstance(module, Featured):
        layers = module.option_layers.state_dict(prefix="option_layers.")
        added |= {name: FAINT * each for name, each in layers.items()}
    return added
