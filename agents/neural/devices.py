"""Moves arrays to a device and back in whole batches, and sets the precision of products there."""

import contextlib
import itertools
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

ALIGNMENT = 16
"""Bytes. Each array of an upload begins at a multiple, so that it can be read as any type."""

_rounding: list[None] = []


def upload(device: torch.device, *arrays: np.ndarray) -> list[Tensor]:
    """The arrays as tensors on the device. On the CPU they share the arrays' memory."""
    tensors = [torch.from_numpy(each) for each in arrays]
    return tensors if device.type == "cpu" else sent_together(device, tensors)


def sent_together(device: torch.device, tensors: list[Tensor]) -> list[Tensor]:
    """Copies on the device, made in one transfer that nothing waits for."""
    rooms = (-(-each.nbytes // ALIGNMENT) * ALIGNMENT for each in tensors)
    *starts, size = itertools.accumulate(rooms, initial=0)

    def parts_of(buffer: Tensor) -> list[Tensor]:
        return [
            buffer[start : start + each.nbytes].view(each.dtype).view(each.shape)
            for start, each in zip(starts, tensors, strict=True)
        ]

    is_pinned = device.type == "cuda"  # from other memory, a copy waits for the device
    packed = torch.empty(size, dtype=torch.uint8, pin_memory=is_pinned)
    for part, tensor in zip(parts_of(packed), tensors, strict=True):
        part.copy_(tensor)
    return parts_of(packed.to(device, non_blocking=is_pinned))


def download(*tensors: Tensor) -> list[np.ndarray]:
    """The tensors as float32 arrays, with one wait for the device."""
    flat = torch.cat([each.detach().flatten() for each in tensors]).float().cpu().numpy()
    parts = np.split(flat, list(itertools.accumulate(each.numel() for each in tensors[:-1])))
    return [part.reshape(each.shape) for part, each in zip(parts, tensors, strict=True)]


@contextlib.contextmanager
def rounding_on_gpus() -> Iterator[None]:
    """Within this context, the networks' passes on a GPU multiply in bf16, in every thread."""
    _rounding.append(None)
    try:
        yield
    finally:
        _rounding.pop()


def in_set_precision(device: torch.device) -> contextlib.AbstractContextManager[object]:
    """The context for one forward pass. Make its results float32 afterwards."""
    if _rounding and device.type == "cuda":
        return torch.autocast(device.type, torch.bfloat16)
    return contextlib.nullcontext()
