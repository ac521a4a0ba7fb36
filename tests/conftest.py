import os

# Two test workers share the machine, and small networks gain nothing from more threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from support import TINY

from paizhuo.train import load_config, train


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """The folder of a barely trained Banzipao run. Tests must not change it."""
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    train(load_config("banzipao", [*TINY, "updates=2"]), folder)
    return folder
