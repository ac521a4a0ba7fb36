"""The arena on a Ray cluster of two workers. Its figure must be the one that this process gets."""

import os
from unittest import mock

# Ray reads these as it is imported: listen on the loopback address, and report nothing.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

import joblib
import ray
from ray.util.joblib import register_ray

from paizhuo import arena


def start_ray(cpus):
    """A cluster on this machine that contacts no other. With a real one, call `ray.init()`."""
    # Even with the dashboard off, its process would ask cloud metadata services where it runs.
    with mock.patch("ray._private.node.Node.start_api_server"):
        no_accelerators = {"num_gpus": 0, "resources": {"TPU": 0}}
        ray.init("local", num_cpus=cpus, include_dashboard=False, **no_accelerators)


if __name__ == "__main__":
    start_ray(2)
    register_ray()
    with joblib.parallel_config(backend="ray", n_jobs=2):
        result = arena.compare("shengji", "heuristic", "random", deals=10_000)
    assert result == arena.compare("shengji", "heuristic", "random", deals=10_000, workers=1)
    print(result)
