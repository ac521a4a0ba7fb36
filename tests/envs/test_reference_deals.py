"""Whole deals on which two separate implementations of the rules agree, and the rules' pages."""

import re

import pytest
from support import ROOT, cases, every_game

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
        refusals = case["refused"].get(str(index), [])
        before = refusals and (table.state().tobytes(), table.record())
        for refused in refusals:
            with pytest.raises(envs.IllegalMove, match=r"cannot play .*: .{10,}"):
                table.play(refused)
            assert (table.state().tobytes(), table.record()) == before
        table.play(move)
    assert table.over
    assert table.returns == case["returns"]
    assert table.record()["rules"] == record["rules"]
    assert envs.Table.from_record(record).returns == case["returns"]


@every_game
def test_each_rule_that_a_kernel_names_is_a_paragraph_of_the_games_page(game):
    code = "".join(
        path.read_text("utf-8") for path in (ROOT / "envs" / game).glob("rules/?[!_]*.py")
    )
    cited = re.findall(r'Rules? "([^"]+)"(?: and "([^"]+)")?', code)
    page = (ROOT / "docs" / f"{game}.md").read_text("utf-8")
    paragraphs = re.findall(r"^\*\*([\w' ]+?)(?: \(.*?\))?\.?\*\*", page, re.MULTILINE)
    assert cited and {name for names in cited for name in names if name} <= set(paragraphs)
