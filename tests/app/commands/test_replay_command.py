"""`paizhuo replay`, into a pipe."""

import re

import pytest
from support import cases, deals_and_matches, finished

from paizhuo import arena, envs


@deals_and_matches
def test_replay_shows_every_move_and_the_result(paizhuo, game, settings):
    record = finished(envs.Table(game, 0, **settings)).record()
    envs.save_record(record, "deal.json")
    code, text = paizhuo("replay", "deal.json", "--text", *["--agent=heuristic"] * bool(settings))
    deals = record.get("deals", [record])
    moves = [move for deal in deals for move in deal["moves"]]
    shown = [line.split(": ", 1)[1] for line in text.splitlines() if line.startswith("seat ")]
    assert code == 0 and [line.split(" (")[0] for line in shown] == moves
    assert text.count("  returns ") == len(deals)


def test_replay_folds_the_passes_of_a_draw(paizhuo):
    table = envs.Table("shengji", 3, rules="club")
    while len(moves := table.record()["moves"]) < 40 or table.action_mask.sum() == 1:
        table.play("pass")
    bid = next(move for move in table.view().legal_moves() if move != "pass")
    envs.save_record(table.follow([bid, *["pass"] * (99 - len(moves))]).record(), "deal.json")
    text = paizhuo("replay", "deal.json", "--text", "--agent=random")[1]
    before, made, after = re.findall(r"^(?:seat \d: .*|\d+ passes)", text, re.MULTILINE)
    assert (before, after) == (f"{len(moves)} passes", f"{99 - len(moves)} passes") and bid in made


@pytest.mark.parametrize("match", [False, True])
def test_replay_opens_any_record_of_a_data_set(paizhuo, match):
    arena.record("gelin", "random", "deals.jsonl", 3, rules="mini", match=match)
    shown = []
    for number, record in enumerate(envs.read_records("deals.jsonl")):
        envs.save_record(record, "alone.json")
        shown.append(paizhuo("replay", "alone.json", "--agent=random"))
        assert paizhuo("replay", "deals.jsonl", "--agent=random", "--deal", number) == shown[-1]
    assert len(set(shown)) == 3 and shown[0][0] == 0
    assert paizhuo("replay", "deals.jsonl", "--agent=random") == shown[0]
    for file, number in [("deals.jsonl", 3), ("deals.jsonl", -1), ("alone.json", 1)]:
        assert f"has no record {number}" in paizhuo("replay", file, f"--deal={number}")[0]
    assert "a data set of 3 records" in paizhuo("advise", "deals.jsonl")[0]


def test_replay_from_a_seat_hides_what_it_did_not_see(paizhuo):
    record = cases("gelin")[0]["record"]
    envs.save_record(record | {"moves": record["moves"][:12]}, "deal.json")
    text = paizhuo("replay", "deal.json", "--seat=1")[1]
    assert "seat 0: hide ??" in text and "seat 1: hide B6" in text and "seat 0: hide B" not in text
