import hashlib
import json

import pytest

from paizhuo import arena, envs


@pytest.mark.parametrize(
    ("game", "digest"),
    [
        ("banzipao", "e75619efc68b9ca2"),
        ("shengji", "b68acb32df85fee6"),
        ("gelin", "f416cf2ea45be95a"),
    ],
)
def test_the_benchmark_deals_of_this_version_never_change(game, digest):
    numbers = [*range(20), 9_999]
    deals = [
        envs.Table(game, 0, stream="benchmark", number=each).record()["deal"] for each in numbers
    ]
    found = hashlib.sha256(json.dumps(deals).encode()).hexdigest()[:16]
    assert (arena.BENCHMARK_VERSION, found) == (1, digest)
