"""Batches whose episodes begin at part-played records."""

import itertools
import json

import numpy as np
import pytest
from support import every_game, every_preset, finished, random_walk

from paizhuo import envs
from paizhuo.envs.core import starts


def part_played(game, rules=None, seed=0, share=0.6):
    """A table at the start of a move, this far through a random deal."""
    walk = random_walk(envs.Table(game, seed, rules=rules), seed)
    tables = [table.copy() for table in walk if not table.over and not table.view().picks]
    return tables[int(share * len(tables))]


def without_deal(game, moves, rules="house"):
    return {"format": 1, "game": game, "rules": rules, "moves": moves}


def assert_agrees_with_its_table(batch, step, row):
    table, (events, lengths) = batch.table(row), batch.history()
    assert table.seat == step.seat[row] and (table.action_mask == step.action_mask[row]).all()
    assert (table.observe(table.seat) == step.observation[row]).all()
    assert (table.state() == batch.state()[row]).all()
    assert np.array_equal(table.view().history, events[row, : lengths[row]])
    assert table.view().record() == batch.view(row).record()


def episodes(batch, step, count):
    """Play at random, and yield the row, the step and the record of each episode that ends."""
    while count > 0:
        step = batch.step(batch.sample())
        for row in np.flatnonzero(step.done):
            count -= 1
            yield row, step, batch.final_record(row)


@every_game
def test_each_row_begins_at_its_record_again_and_again(game):
    records = [part_played(game, seed=seed, share=0.8).record() for seed in range(3)]
    batch = envs.Batch(game, 3, 0, skip_forced=True, first=7)
    step = batch.reset(records=records)
    assert [batch.table(row).record() for row in range(3)] == records
    for row, step, ended in episodes(batch, batch.look(), 6):
        begun = records[row]
        assert ended["deal"] == begun["deal"]
        assert ended["moves"][: len(begun["moves"])] == begun["moves"]
        table = envs.Table.from_record(ended)
        assert table.over and table.returns == step.rewards[row].tolist()
        assert (table.state() == batch.final_state([row])[0]).all()
        assert batch.table(row).record() == begun
        assert_agrees_with_its_table(batch, step, row)
    batch.reset()
    assert batch.table(0).record()["moves"] == []


@every_preset
def test_a_position_has_its_unseen_cards_dealt_afresh_for_each_episode(game, rules):
    table = part_played(game, rules, seed=2, share=0.5)
    seat = (table.seat + (rules == "house")) % table.game.seats  # it need not be the one to move
    position, batch = table.view(seat).record(), envs.Batch(game, 8, 0, rules)
    batch.reset(records=[position])
    batch.keep_history()
    seen = [json.dumps(batch.table(row).record()) for row in range(8)]
    for row, step, ended in itertools.islice(episodes(batch, batch.look(), 3), 3):
        assert envs.Table.from_record(ended).returns == step.rewards[row].tolist()
        assert batch.view(row, seat).record() == position
        assert_agrees_with_its_table(batch, step, row)
        seen.append(json.dumps(batch.table(row).record()))
    assert len(set(seen)) > (1 if rules == "mini" else 9)


def test_a_position_may_lie_in_the_middle_of_a_move():
    table = next(each for each in random_walk(envs.Table("shengji", 1)) if each.view().picks)
    batch = envs.Batch("shengji", 2, 0)
    step = batch.reset(records=[table.view().record()])
    assert (step.observation == table.observe(table.seat)).all()
    for _ in range(10):
        assert_agrees_with_its_table(batch, step, 1)
        step = batch.step(batch.sample())


@pytest.mark.parametrize(
    ("game", "rules", "moves"),
    [
        ("banzipao", "house", ["pass", "pass", "pass", "pass", "call 2H"]),
        ("shengji", "house,level=5", ["pass", "bid 5S", "pass", "pass", "pass"]),
        ("gelin", "house", ["hide B3"]),
        ("gelin", "house", []),
    ],
)
def test_a_record_without_a_deal_has_a_new_one_each_time_that_fits_its_moves(game, rules, moves):
    batch, deals = envs.Batch(game, 4, 0, rules), []
    batch.reset(records=[without_deal(game, moves, rules)])
    for row, step, ended in episodes(batch, batch.look(), 5):
        assert ended["moves"][: len(moves)] == batch.table(row).record()["moves"] == moves
        assert envs.Table.from_record(ended).returns == step.rewards[row].tolist()
        assert_agrees_with_its_table(batch, step, row)
        deals.append(json.dumps(ended["deal"]))
    assert len(set(deals)) == len(deals)


def test_the_seed_decides_all_and_a_stored_position_goes_on_alike(tmp_path):
    records = [part_played("banzipao", seed=seed).view().record() for seed in range(3)]
    records.append(without_deal("banzipao", ["solo"]))
    file = tmp_path / "starts.jsonl"
    file.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, records)), encoding="utf-8")

    def begun(seed, source, threads=1):
        batch = envs.Batch("banzipao", 16, seed, threads=threads, skip_forced=True)
        batch.reset(records=source, shuffle=True)
        return batch

    one, twin, resumed = begun(0, records), begun(0, file, threads=2), begun(0, file)
    assert (one.state() != begun(1, records).state()).any()
    assert len({len(one.table(row).record()["moves"]) for row in range(16)}) > 2
    for turn in range(60):
        actions = one.sample()
        if turn == 30:
            resumed.restore(**one.position())
        for each in (one, twin, resumed)[: 2 + (turn >= 30)]:
            each.step(actions)
    assert one.numbers().min() > 15
    assert (one.state() == twin.state()).all() and (one.state() == resumed.state()).all()
    assert np.array_equal(one.history()[0], resumed.history()[0])


def test_more_records_than_rows_are_taken_in_turn_and_each_under_its_own_rules():
    mix = ["house", "mini"]
    records = [part_played("gelin", mix[seed % 2], seed).record() for seed in range(6)]
    batch = envs.Batch("gelin", 2, 0, mix)
    batch.reset(records=records)
    for first in (0, 2, 4, 0):
        assert [batch.table(row).record() for row in range(2)] == records[first : first + 2]
        batch.abandon([0, 1])


def test_what_is_no_start_is_refused_with_the_reason_and_changes_nothing(monkeypatch):
    good, match = part_played("banzipao").record(), envs.Table("gelin", 0, match=True)
    batch = envs.Batch("banzipao", 2, 0)
    batch.reset(records=[good])
    monkeypatch.setattr(starts, "DEALS_TRIED", 64)
    monkeypatch.setattr(starts, "MOST_STARTS", 3)
    lead = ["solo", "pass", "3S"]
    for records, reason in [
        ([], "from 1 to 3 records"),
        ([good] * 4, "from 1 to 3 records"),
        ([good, finished(envs.Table("banzipao", 0)).record()], "record 2: this deal is over"),
        ([good | {"moves": ["pass", "3S"]}], "record 1: move 2"),
        ([good | {"rules": {"two_bombs": True}}], "its rules are house,two_bombs=true, but"),
        ([part_played("gelin").record()], "a record of gelin, not banzipao"),
        ([match.record()], "the record of a match"),
        ([match.view().record()], "this position has a 'match'"),
        ([without_deal("banzipao", ["pass", "fly"])], "fit none of 64; in one, move 2"),
        ([without_deal("banzipao", lead)], "move 3: '3S' depends on the deal"),
        ([5], "a file, a folder or a dict"),
    ]:
        with pytest.raises(envs.InputError, match=reason):
            batch.reset(records=records)
    with pytest.raises(envs.InputError, match="not both"):
        batch.reset([good["deal"]] * 2, records=[good])
    with pytest.raises(envs.InputError, match="needs records"):
        batch.reset(shuffle=True)
    assert batch.numbers().tolist() == [0, 1] and batch.table(1).record() == good
    with pytest.raises(envs.InputError, match="batch of matches"):
        envs.Batch("gelin", 2, 0, match=True).reset(records=[match.record()])
    with pytest.raises(envs.InputError, match="under mini, and none of the starts is"):
        envs.Batch("gelin", 2, 0, ["house", "mini"]).reset(records=[part_played("gelin").record()])
