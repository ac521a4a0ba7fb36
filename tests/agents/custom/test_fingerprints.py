"""A fingerprint follows all that a policy is made of, and nothing else."""

import functools
import threading

import numpy as np
import pytest
import torch
from support.policies import first_legal

from paizhuo import agents
from paizhuo.agents.custom.fingerprints import digest


class Holder:
    def __init__(self, value):
        self.value, self.lock = value, threading.Lock()

    def __call__(self, *_):
        return self.value


def from_source(source):
    exec(source, names := {})
    return names["policy"]


def linear(number):
    torch.nn.init.constant_((layer := torch.nn.Linear(1, 1, bias=False)).weight, number)
    return torch.nn.Sequential(layer)


MAKERS = {
    "code": lambda n: from_source(f"policy = lambda *_: {n}"),
    "closure": lambda n: lambda *_: n,
    "default": lambda n: lambda *_, k=n: k,
    "global": lambda n: from_source(f"K = {n}\npolicy = lambda *_: [K for _ in 'a']"),
    "helper": lambda n: from_source(f"f = lambda: {n}\npolicy = lambda *_: f()"),
    "method": lambda n: from_source(f"class P:\n def __call__(s): return {n}\npolicy = P()"),
    "cached": lambda n: functools.cache(lambda *_: n),
    "partial": lambda n: functools.partial(first_legal, n),
    "attribute": Holder,
    "array": lambda n: Holder(np.full(2000, 1) + n * (np.arange(2000) == 1000)),
    "weights": lambda n: Holder(linear(n)),
    "a library's model": lambda n: linear(n).forward,
    "our agent": lambda n: Holder(agents.load(f"rollout@{8 * n}", "gelin")),
    "our agent's method": lambda n: agents.load(["random", "heuristic"][n - 1], "gelin").act,
    "model's function": lambda n: agents.LanguageModel(lambda _: n, name="model"),
    "model's client": lambda n: agents.LanguageModel(Holder(f"version {n}"), name="model"),
}


@pytest.mark.parametrize("part", MAKERS)
def test_a_fingerprint_changes_with_any_part_of_a_policy_and_not_with_its_identity(part):
    one, again, other = (agents.load(MAKERS[part](n), "gelin").fingerprint() for n in (1, 1, 2))
    assert one == again != other


def test_our_agents_are_known_without_their_insides_which_change_between_releases():
    names = ("random", "heuristic", "rollout", "best", "search")
    assert {digest(agents.load(name, "gelin")) for name in names} == {""}
