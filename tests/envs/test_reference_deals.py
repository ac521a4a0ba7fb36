"""Whole deals on which two separate implementations of the rules agree."""

import pytest
from support import cases

from paizhuo import envs


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=f"{name}-{line}")
        for name in [*envs.GAMES, "shengji-club"]
        for line, case in enumerate(cases(name), 1)
    ],
)
def test_reference_deal(case):
    record = case["record"]
    table = envs.Table(record["game"], deal=record["deal"], rules=record["rules"])
    for index, (move, seat) in enumerate(zip(record["moves"], case["seats"], strict=True)):
        assert (table.over, table.seat) == (False, seat)
        for refused in case["refused"].get(str(index), []):
            before = table.state().tobytes(), table.record()
            with pytest.raises(envs.IllegalMove, match=r"cannot play .*: .{10,}"):
                table.play(refused)
            assert (table.state().tobytes(), table.record()) == before
        table.play(move)
    assert table.over
    assert table.returns == case["returns"]
    assert table.record()["rules"] == record["rules"]
    assert envs.Table.from_record(record).returns == case["returns"]
