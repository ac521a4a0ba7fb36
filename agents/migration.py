"""Opens weights and checkpoints from earlier releases."""

from collections.abc import Mapping

import torch
from torch import Tensor

from .choices import Describer
from .layers import Scaled


def with_todays_features(tensors: Mapping[str, Tensor], describer: Describer) -> dict[str, Tensor]:
    """A new version only adds features at the end. With no weight on them, nothing changes."""
    widened, size = dict(tensors), describer.layout.size
    for name, tensor in tensors.items():
        if tensor.ndim == 1 and name.endswith("described.scale"):
            added = Scaled(describer.layout).scale[len(tensor) :]
            widened[name] = torch.cat([tensor.float(), added])
        elif tensor.ndim == 2 and {"read_features", "read_options"} & set(name.split(".")):
            widened[name] = torch.nn.functional.pad(tensor, (0, size - tensor.shape[1]))
    return widened
