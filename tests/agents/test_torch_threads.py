"""Torch's count of threads on Arm, where a library under it keeps a count of its own."""

import ctypes

import pytest
import torch

from paizhuo import agents, envs
from paizhuo.agents.neural.torch_threads import torch_threads

pytestmark = pytest.mark.skipif(
    not torch.backends.mkldnn.is_acl_available(), reason="torch has no Arm Compute Library here"
)


@pytest.fixture
def library():
    return ctypes.CDLL("libarm_compute.so")


def arm_threads(library):
    get = library["_ZN11arm_compute9Scheduler3getEv"]
    get.restype = ctypes.c_void_p
    return library["_ZNK11arm_compute12OMPScheduler11num_threadsEv"](ctypes.c_void_p(get()))


@pytest.mark.parametrize("count", [1, 3])
def test_the_library_keeps_to_the_count(library, count):
    with torch_threads(count):
        assert arm_threads(library) == count and torch.backends.mkldnn.enabled
    assert arm_threads(library) == torch.get_num_threads()


def test_a_scheduler_of_another_class_is_left_alone_and_unused(library):
    before = library["_ZN11arm_compute9Scheduler8get_typeEv"]()
    choose, single_thread = library["_ZN11arm_compute9Scheduler3setENS0_4TypeE"], 0
    choose(single_thread)
    try:
        with torch_threads(3):
            assert not torch.backends.mkldnn.enabled
    finally:
        choose(before)
    assert torch.backends.mkldnn.enabled


def test_a_few_decisions_do_without_one_dnn_unless_a_run_holds_the_settings():
    agent, seen = agents.load("best-0.3", "gelin"), []
    for module in agent.network.children():
        module.register_forward_hook(lambda *_: seen.append(torch.backends.mkldnn.enabled))
    arrays = envs.Table("gelin", 0).look()
    agent.act(*arrays)
    assert {*seen} == {False} and torch.backends.mkldnn.enabled
    with torch_threads(1):
        agent.act(*arrays)
    assert seen[-1]
