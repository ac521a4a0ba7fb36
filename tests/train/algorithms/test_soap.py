"""The SOAP optimiser."""

import pytest
import torch

from paizhuo.train.algorithms import soap
from paizhuo.train.algorithms.soap import Soap


def test_soap_outruns_adam_where_the_inputs_are_correlated():
    random = torch.Generator().manual_seed(0)
    turned = torch.linalg.qr(torch.randn(16, 16, generator=random))[0]
    inputs = torch.randn(256, 16, generator=random) * torch.logspace(-2, 0, 16) @ turned
    truth, errors = torch.randn(16, 16, generator=random), []
    for kind in (Soap, torch.optim.Adam):
        weights = torch.nn.Parameter(torch.zeros(16, 16))
        optimiser = kind([weights])
        optimiser.param_groups[0]["lr"] = 0.03
        for _ in range(300):
            optimiser.zero_grad()
            (inputs @ (weights - truth).T).square().mean().backward()
            optimiser.step()
        errors.append((weights - truth).norm().item())
    assert errors[0] < errors[1] / 3


def test_soaps_very_first_step_is_along_the_gradients_own_axes():
    """Adam's first step moves every weight by the whole rate, which undoes a trained network."""
    random = torch.Generator().manual_seed(0)
    weights = torch.nn.Parameter(torch.zeros(64, 64))
    weights.grad = torch.randn(64, 1, generator=random) @ torch.randn(1, 64, generator=random)
    optimiser = Soap([weights])
    optimiser.param_groups[0]["lr"] = 1.0
    optimiser.step()
    assert 0.5 < weights.norm() < 64 / 8


def test_soap_finds_its_axes_on_the_cpu_for_a_device_that_cannot():
    class OnApple:
        device, is_cuda = torch.device("meta"), False

        def to(self, device):
            return torch.eye(8) if device == "cpu" else pytest.fail("no eigh there")

    assert soap._principal_axes(OnApple()).device == OnApple.device
