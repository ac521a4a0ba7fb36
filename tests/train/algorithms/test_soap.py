import numpy as np
import pytest
import torch

from paizhuo.train.algorithms.soap import Soap
from paizhuo.train.algorithms.subsampling import chances_to_keep, gradient_sizes
from paizhuo.train.rollouts.sampling import draw


def test_a_norm_is_the_length_of_the_policy_gradient():
    logits = torch.tensor([[2.0, 0, -1], [9, 0, 0]], requires_grad=True)
    choices, _, norms = draw(
        logits.detach().numpy().ravel(), np.array([0, 3, 6]), np.random.default_rng(4)
    )
    logits.log_softmax(1)[[0, 1], choices].sum().backward()
    assert norms == pytest.approx(logits.grad.norm(dim=1).numpy(), abs=1e-3)


@pytest.mark.parametrize("share", [0.1, 0.3, 1])
def test_thinning_keeps_its_share_and_gives_every_decision_a_chance(share):
    random = np.random.default_rng(0)
    advantage = random.standard_t(3, 10_000) * (random.random(10_000) < 0.8)
    sizes = gradient_sizes(advantage, random.random(10_000))
    chances = chances_to_keep(sizes, share)
    assert chances.mean() == pytest.approx(share, rel=0.02)
    assert chances.min() > 0.02 * share and chances.max() <= 1
    assert (np.diff(chances[sizes.argsort()]) >= 0).all()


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
