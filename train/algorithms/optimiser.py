"""Turns gradients into steps: averaged over the ranks, clipped, and taken by Adam and SOAP."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ...agents.neural.devices import download
from ...agents.weights.files import under
from ..distributed.ranks import Ranks
from ..settings import RunSettings
from .soap import Soap, hidden_matrices

DIVERGED = "training diverged, and its last checkpoint is kept; try a lower learning_rate"


class Optimiser:
    """With `optimiser = "soap"`, SOAP moves the weight matrices and Adam the rest.

    SOAP's step costs the same however few games a rank has, so each matrix is one rank's to move.
    """

    def __init__(self, module: nn.Module, config: RunSettings, ranks: Ranks) -> None:
        self._module, self._config, self._ranks = module, config, ranks
        self.parameters = learning = [each for each in module.parameters() if each.requires_grad]
        matrices = hidden_matrices(module) if config.optimiser == "soap" else []
        others = [each for each in learning if all(each is not matrix for matrix in matrices)]
        self.adam = torch.optim.Adam([{"params": others}], betas=(0.9, 0.99), eps=1e-12, fused=True)
        self._soap = Soap(matrices) if matrices else None
        self._optimisers = [self.adam, self._soap] if self._soap else [self.adam]
        # Adam's are taken from rank 0, since unlike machines round differently.
        self._owners = owners = dict.fromkeys(others, 0) | _shared_out(matrices, ranks.count)
        self._not_own = [each for each in matrices if owners[each] != ranks.rank]
        self._optimisers[-1].register_step_post_hook(lambda *_: ranks.take_from_owners(owners))
        self._sum_of_losses = torch.zeros((), device=ranks.device)

    def zero_grad(self) -> None:
        for each in self.parameters:
            each.grad = None

    def step(self, loss: Tensor, fraction: float) -> None:
        """Follow the parameters' gradients, which are those of `loss`."""
        for each in self.parameters:
            if each.grad is not None and each.grad.is_sparse:
                each.grad = each.grad.to_dense()
            elif each.grad is None and self._ranks.count > 1:
                each.grad = torch.zeros_like(each)  # another rank's decisions may have used it
        self._ranks.average_gradients(self.parameters)
        norm = nn.utils.clip_grad_norm_(self.parameters, self._config.max_grad_norm)
        # It is checked once an update, since to look now would wait for the device.
        self._sum_of_losses = self._sum_of_losses + norm + loss.reshape(())
        for each in self._not_own:
            each.grad = None
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._config.learning_rate.at(fraction)
            optimiser.step()

    @torch.no_grad()
    def finish_update(self) -> None:
        """Do what has to wait for the device: look for divergence, and find SOAP's axes."""
        sums = [self._sum_of_losses, *(each.sum() for each in self.parameters)]
        check_finite(*download(torch.stack(sums)))
        self._sum_of_losses = torch.zeros_like(self._sum_of_losses)
        if self._soap is not None:
            self._soap.find_axes()

    def gather(self) -> None:
        """Bring all moments to rank 0, for its `state`. Every rank must call this."""
        ranks = self._ranks
        for rank in range(1, ranks.count):
            own = self.state(rank) if rank == ranks.rank else {}
            tensors = {name: each.cpu().contiguous() for name, each in own.items()}
            data = ranks.broadcast_bytes(safetensors.torch.save(tensors), rank)
            if ranks.writes:
                self.restore(safetensors.torch.load(data), rank)

    def state(self, owner: int | None = None) -> dict[str, Tensor]:
        return {
            f"optimiser.{name}.{kind}": tensor
            for name, parameter, optimiser in self._named(owner)
            for kind, tensor in optimiser.state.get(parameter, {}).items()
        }

    def restore(self, state: Mapping[str, Tensor], owner: int | None = None) -> None:
        for name, parameter, optimiser in self._named(owner):
            moments = under(f"optimiser.{name}.", state)
            optimiser.state[parameter] = {
                kind: tensor.to(self._ranks.device, copy=True) for kind, tensor in moments.items()
            }
            if optimiser is self._soap and moments:  # it counts its steps without the device
                optimiser.state[parameter]["step"] = moments["step"].clone()

    def _named(self, owner: int | None) -> Iterator[tuple[str, Tensor, torch.optim.Optimizer]]:
        """All parameters, or one rank's."""
        names = {parameter: name for name, parameter in self._module.named_parameters()}
        for optimiser in self._optimisers:
            for parameter in optimiser.param_groups[0]["params"]:
                if owner in (None, self._owners[parameter]):
                    yield names[parameter], parameter, optimiser


def _shared_out(matrices: Sequence[Tensor], ranks: int) -> dict[Tensor, int]:
    """Each one's rank, so that all ranks have about as much to multiply."""
    costs = {each: each.numel() * sum(each.shape) for each in matrices}
    loads, owners = [0] * ranks, {}
    for matrix in sorted(matrices, key=costs.__getitem__, reverse=True):
        owners[matrix] = rank = loads.index(min(loads))
        loads[rank] += costs[matrix]
    return owners


def check_finite(values: Tensor | np.ndarray) -> None:
    is_finite = values.isfinite() if isinstance(values, Tensor) else np.isfinite(values)
    if not is_finite.all():
        raise FloatingPointError(DIVERGED)
