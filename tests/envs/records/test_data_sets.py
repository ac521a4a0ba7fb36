"""Recording deals, reading them back as decisions, and their facts."""

import json
import re

import numpy as np
import pytest
from support import ROOT, deals_and_matches, every_game, every_variant, finished, random_walk
from typer.testing import CliRunner

from paizhuo import agents, arena, envs
from paizhuo.app.cli import app
from paizhuo.envs.records.files import pick_record
from paizhuo.envs.records.index import RecordIndex


def joined(source, **settings):
    batches = list(envs.read_decisions(source, 100_000, **settings))
    assert len(batches) == 1
    return batches[0]


def tables_of(record):
    """The table before each action, and that action, by the slow and checked way."""
    entries = record.get("deals", [record])
    tables = envs.Table.replay(record)
    for entry in entries:
        table = next(tables)
        for move in entry["moves"]:
            for action in table.actions_of(move):
                yield table.copy(), action
                table.step(action)
            table = next(tables)


def assert_read_as_played(record):
    batch, expected = joined(record), list(tables_of(record))
    assert batch.action.tolist() == [action for _, action in expected]
    assert batch.seat.tolist() == [table.seat for table, _ in expected]
    for row in range(0, len(expected), 3):
        view, state = expected[row][0].view(), expected[row][0].state()
        assert np.array_equal(np.append(batch.observation[row], batch.hidden[row]), state)
        assert np.array_equal(batch.action_mask[row], view.action_mask)
        assert np.array_equal(batch.history[row, : batch.lengths[row]], view.history)
        assert np.array_equal(batch.rules[row], view.rule_inputs)
    assert np.array_equal(
        batch.returns, np.array(envs.Table.from_record(record).returns)[batch.seat]
    )


@every_variant
def test_decisions_are_what_the_seats_saw(game, rules):
    assert_read_as_played(finished(envs.Table(game, 1, rules=rules), 1).record())


@pytest.mark.parametrize("game", ["shengji", "gelin"])
def test_a_match_has_the_returns_of_each_deal_and_of_the_whole(game):
    table = finished(envs.Table(game, 2, match=True, max_deals=2))
    assert_read_as_played(table.record())
    by_deal = [table.facts(deal)["returns"] for deal in range(len(table.record()["deals"]))]
    read = joined(table.record()).deal_returns
    assert [read[0].tolist(), read[-1].tolist()] == [by_deal[0], by_deal[-1]]


def test_what_was_not_finished_has_no_return():
    for table in random_walk(envs.Table("shengji", 0, rules="standard", match=True)):
        if len(deals := table.record()["deals"]) == 2 and len(deals[1]["moves"]) == 2:
            break
    batch = joined(table.record())
    assert np.isnan(batch.returns).all() and np.isnan(batch.deal_returns[-2:]).all()
    assert (batch.deal_returns[:-2] == table.facts()["returns"]).all()


class LastSuits(agents.Player):
    """Names other suits than its actions would."""

    def play(self, view):
        move = next(move for move in view.legal_moves() if move != "solo")
        for card in reversed(view.hand):
            if len(move) == 2 and card[0] == move[0]:
                return card
        return next((card for card in reversed(view.hand) if is_legal(view, card)), move)


def is_legal(view, move):
    try:
        return bool(view.actions_of(move))
    except envs.IllegalMove:
        return False


def test_a_players_own_suits_are_recorded_and_read(tmp_path):
    arena.record("banzipao", LastSuits, tmp_path / "deals.jsonl", 1)
    (record,) = envs.read_records(tmp_path)
    table, player = envs.Table("banzipao", 0), agents.load(LastSuits, "banzipao")
    while not table.over:
        table.play(player.move(table))
    assert record == table.record()
    assert_read_as_played(record)


@deals_and_matches
@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_batch_hands_over_the_episode_that_just_ended(game, settings, skip_forced):
    rules = ["club", "house"] if game == "shengji" else None
    batch = envs.Batch(game, 2, 3, rules, skip_forced=skip_forced, **settings)
    batch.reset()
    tables, checked = [batch.table(row) for row in range(2)], 0
    while checked < 3:
        step = batch.step(actions := batch.sample())
        for row, table in enumerate(tables):
            table.advance(actions[row])
            while skip_forced and table.action_mask.sum() == 1:
                table.advance(table.action_mask.argmax())
            if step.done[row]:
                assert batch.final_record(row) == table.record()
                tables[row], checked = batch.table(row), checked + 1
    batch.step(batch.sample())
    with pytest.raises(envs.InputError, match="did not end an episode"):
        batch.final_record(int(step.done.argmax()))


def test_a_batch_hands_over_a_given_deal():
    deal, batch = envs.Table("gelin", 9).record()["deal"], envs.Batch("gelin", 1, 0)
    step = batch.reset([deal])
    with pytest.raises(envs.InputError, match="did not end"):
        batch.final_record(0)
    while not step.done[0]:
        step = batch.step(batch.sample())
    record = batch.final_record(0)
    assert record["deal"] == deal
    assert envs.Table.from_record(record).returns == step.rewards[0].tolist()


def test_the_command_writes_training_deals_and_never_overwrites(tmp_path):
    path = tmp_path / "new" / "deals.jsonl"
    words = ["record", "gelin", "random", "--deals", "3", "--seed", "4", "--rules", "mini"]
    assert "Wrote 3 deals" in CliRunner().invoke(app, [*words, "--out", str(path)]).output
    written = path.read_bytes()
    records = [json.loads(line) for line in written.splitlines()]
    dealt = [envs.Table("gelin", 4, rules="mini", number=k).record()["deal"] for k in range(3)]
    assert [record["deal"] for record in records] == dealt
    assert all(envs.Table.from_record(record).over for record in records)
    assert "exists" in str(CliRunner().invoke(app, [*words, "--out", str(path)]).exception)
    assert path.read_bytes() == written
    arena.record("gelin", "random", tmp_path / "again.jsonl", 3, 4, "mini")
    assert (tmp_path / "again.jsonl").read_bytes() == written


def test_a_recording_that_fails_keeps_its_whole_lines_and_no_empty_file(tmp_path, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr("paizhuo.arena.recorder.MATCHES_AT_ONCE", 2)
    with pytest.raises(KeyboardInterrupt):
        arena.record(
            "gelin", "random", tmp_path / "a.jsonl", 9, match=True, progress=interrupt, workers=1
        )
    assert ["deals" in record for record in envs.read_records(tmp_path)] == [True, True]
    with pytest.raises(envs.PolicyError):
        arena.record("gelin", lambda observation, mask: 1 / 0, tmp_path / "b.jsonl", 2)
    assert not (tmp_path / "b.jsonl").exists()


@pytest.mark.parametrize("long", [10**9, pytest.param(0, marks=pytest.mark.slow)])
def test_threads_and_processes_record_the_same_file(tmp_path, monkeypatch, long):
    monkeypatch.setattr("paizhuo.arena.recorder.DEALS_AT_ONCE", 4)
    monkeypatch.setattr("paizhuo.arena.recorder.LONG", long)
    for workers in (1, 2):
        arena.record("gelin", "random", tmp_path / str(workers), 18, workers=workers)
    lines = (tmp_path / "2").read_text().splitlines()
    assert len({*lines}) == 18 and lines == (tmp_path / "1").read_text().splitlines()
    with pytest.raises(envs.InputError, match="workers"):
        arena.record("gelin", "random", tmp_path / "0", 18, workers=0)
    assert not (tmp_path / "0").exists()


SEEN, LAST = [], []


def until_the_last_decision(observation, mask):
    SEEN.append(len(mask))
    if [len(SEEN)] == LAST:
        raise KeyboardInterrupt
    return mask.argmax(axis=1)


def test_an_interrupted_recording_has_every_deal_that_had_ended(tmp_path):
    arena.record("banzipao", until_the_last_decision, whole := tmp_path / "whole.jsonl", 12)
    LAST.append(2 * len(SEEN))
    with pytest.raises(KeyboardInterrupt):
        arena.record("banzipao", until_the_last_decision, cut := tmp_path / "cut.jsonl", 12)
    kept = cut.read_text().splitlines()
    assert len(kept) == 12 - SEEN[-1] > 0
    assert kept == [line for line in whole.read_text().splitlines() if line in kept]


def test_ctrl_c_while_records_are_made_loses_none(tmp_path, monkeypatch):
    arena.record("gelin", "random", whole := tmp_path / "whole.jsonl", 9)
    final_record, once = envs.Batch.final_record, [KeyboardInterrupt]

    def interrupted(batch, row):
        if row == 5 and once:
            raise once.pop()
        return final_record(batch, row)

    monkeypatch.setattr(envs.Batch, "final_record", interrupted)
    (cut := tmp_path / "cut.jsonl").touch()  # as an earlier kill left it
    with pytest.raises(KeyboardInterrupt):
        arena.record("gelin", "random", cut, 9, workers=1)
    assert cut.read_text() == whole.read_text()


@pytest.fixture
def records():
    return [finished(envs.Table("gelin", seed), seed).record() for seed in range(3)]


def test_files_and_folders_give_the_same_batches_as_their_records(records, tmp_path):
    envs.save_record(records[0], tmp_path / "a.json")
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, records[1:]))
    (tmp_path / "b.jsonl").write_text(lines, encoding="utf-8")
    whole, batches = joined(records), list(envs.read_decisions(tmp_path, 7))
    assert {len(batch.action) for batch in batches[:-1]} == {7}
    for name in ("observation", "action", "returns", "lengths", "record"):
        parts = [getattr(batch, name) for batch in batches]
        assert np.array_equal(np.concatenate(parts), getattr(whole, name))
    assert set(whole.record) == {0, 1, 2}


@pytest.mark.parametrize("name", ["deals.jsonl", "牌局.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_data_set_reads_as_people_save_it(records, tmp_path, name, encoding, newline):
    lines = [json.dumps(record, separators=("，", "：")) for record in records]
    (tmp_path / name).write_text("\n\ufeff".join(lines), encoding, newline=newline)
    assert list(envs.read_records(tmp_path / name)) == records


def test_what_takes_one_record_opens_it_or_says_what_it_was_given(records, tmp_path):
    envs.save_record(records[0], path := tmp_path / "deals.jsonl")
    assert [envs.load_record(path)] == list(envs.read_records(path)) == records[:1]
    path.write_text("\n".join(map(json.dumps, records))[:-9])  # its writer is not done
    assert pick_record(path, 1) == (records[1], 3)
    with pytest.raises(envs.InputError, match="a data set of 3 records"):
        envs.load_record(path)
    for takes_a_record in (envs.Replay, envs.Table.from_record, envs.View.from_record):
        with pytest.raises(envs.InputError, match="load_record reads"):
            takes_a_record(path)


def test_an_index_gives_the_records_as_they_were_indexed(records, tmp_path):
    (path := tmp_path / "deals.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-16")
    index = RecordIndex(path, lambda engine: None)
    path.write_text("\n".join(map(json.dumps, records[::-1])), "utf-16")
    drawn = sorted(index.sample(3, np.random.default_rng(0)), key=lambda each: each.line)
    assert drawn == [(record, path, line) for line, record in enumerate(records, 1)]


def test_only_some_seats_free_decisions_are_read():
    record = finished(envs.Table("banzipao", 1), 1).record()
    whole, some = joined(record), joined(record, seats=[1, 2], skip_forced=True, history=False)
    of_seats = np.isin(whole.seat, [1, 2])
    wanted = of_seats & (whole.action_mask.sum(axis=1) > 1)
    assert 0 < wanted.sum() < of_seats.sum() and some.history is None
    assert np.array_equal(some.observation, whole.observation[wanted])


def test_reading_does_not_run_ahead(records):
    source = iter(records)
    next(envs.read_decisions(source, 5))
    assert next(source) is records[1]


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda record: json.dumps(record)[:-9], "not a JSON record"),
        (lambda record: "[]", "a record is an object"),
        (lambda record: json.dumps(record | {"moves": ["raise"]}), "move 1: seat . cannot play"),
        (lambda record: json.dumps(record | {"moves": [*record["moves"], "check"]}), "is over"),
        (lambda record: json.dumps(record | {"rules": {"mni": True}}), "did you mean 'mini'"),
        (lambda record: json.dumps(envs.Table("banzipao", 0).record()), "of banzipao"),
        (lambda record: json.dumps(envs.Table("gelin", 0).view().record()), "one seat's"),
    ],
)
def test_a_bad_line_is_named_by_its_number(records, tmp_path, spoil, fault):
    path = tmp_path / "deals.jsonl"
    path.write_text(f"{json.dumps(records[0])}\n\n{spoil(records[1])}\n")
    with pytest.raises(envs.InputError, match=f"deals.jsonl, line 3.*{fault}"):
        list(envs.read_decisions(path))


def test_a_matchs_moves_cannot_run_on_into_its_next_deal():
    record = finished(envs.Table("gelin", 0, match=True, max_deals=2)).record()
    first, second = record["deals"]
    first["moves"].append(second["moves"][0])
    with pytest.raises(envs.IllegalMove, match=r"deal 1, move \d+: the deal is over"):
        joined(record)


def test_a_source_without_records_is_refused(tmp_path):
    (tmp_path / "empty.txt").touch()
    faults = {
        tmp_path: "holds no",
        tmp_path / "empty.txt": "empty",
        "absent": "cannot read",
        3: "3",
    }
    for source, fault in faults.items():
        with pytest.raises(envs.InputError, match=fault):
            list(envs.read_decisions(source))


def keys_in(data):
    if isinstance(data, dict):
        return set(data) | keys_in(list(data.values()))
    return set().union(*map(keys_in, data)) if isinstance(data, list) else set()


@every_game
def test_facts_are_json_and_documented_and_wait_for_the_end(game):
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "data.md").read_text("utf-8")))
    table = envs.Table(game, 1, rules="club" if game == "shengji" else None)
    with pytest.raises(envs.InputError, match="no deal is finished"):
        table.facts()
    facts = finished(table, 1).facts()
    assert json.loads(json.dumps(facts)) == facts and keys_in(facts) <= documented
    assert facts["returns"] == table.returns
    assert envs.Table.from_record(table.record()).facts() == facts


def test_shengjis_facts_add_up():
    failures = 0
    for seed in range(4):
        table = finished(envs.Table("shengji", seed, rules="club,throw_fine=10"), seed)
        facts, moves = table.facts(), table.record()["moves"]
        tricks, banker = facts["tricks"], facts["banker"]
        assert sum(trick["points"] for trick in tricks) + facts["kitty_points"] == 200
        assert [each["winner"] for each in tricks[:-1]] == [each["leader"] for each in tricks[1:]]
        taken = sum(trick["points"] for trick in tricks if (trick["winner"] - banker) % 2)
        fines = sum(10 * (-1) ** (each["seat"] - banker) for each in facts["failed_throws"])
        kitty = facts["kitty_points"] * facts["kitty_multiplier"]
        assert facts["attacker_points"] == taken + fines + kitty
        assert all(moves[bid["turn"]] == f"bid {bid['cards']}" for bid in facts["bids"])
        for throw in facts["failed_throws"]:
            lead = tricks[throw["trick"]]["plays"][0]
            assert (
                lead == {"seat": throw["seat"], "cards": throw["led"]} and throw["tried"] in moves
            )
            failures += 1
    assert failures


def test_a_void_deal_has_facts_too():
    table = envs.Table("shengji", 0)
    while not table.over:
        table.play("pass")
    facts = table.facts()
    assert facts["void"] and (facts["banker"], facts["tricks"], facts["bids"]) == (None, [], [])


def test_the_other_games_facts_add_up():
    for seed in range(4):
        facts = finished(envs.Table("banzipao", seed), seed).facts()
        for seat, captured in enumerate(facts["captured"]):
            won = [trick["plays"] for trick in facts["tricks"] if trick["winner"] == seat]
            assert captured == sum(len(play["cards"].split()) for plays in won for play in plays)
        facts = finished(envs.Table("gelin", seed), seed).facts()
        kings = sum(king["won"] * (-1) ** king["seat"] for king in facts["kings"])
        assert facts["returns"][0] == kings + sum(
            duel["sides"][0]["won"] for duel in facts["duels"]
        )
