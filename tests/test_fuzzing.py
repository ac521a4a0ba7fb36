"""Whatever a reader is given, it ends with a result or an `InputError`, and never crashes.

For a longer search, with new examples each time: `pytest tests/test_fuzzing.py
--hypothesis-profile=long`.
"""

import copy
import functools
import json

import pytest
import safetensors
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import MATCH_GAMES, ROOT, cases, every_game, finished

from paizhuo import agents, envs
from paizhuo.app.common.options import read_rules
from paizhuo.envs.system.dotted_keys import flattened
from paizhuo.train import load_config
from paizhuo.train.config.load import shipped_configs

LONGEST_MESSAGE = 2000
ODD_WORDS = ["", "10", "红桃", "大王", "{}", *" ，♠黑ß１-\n\0\ud800"]
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 70),
    st.integers(),
    st.just(10**400),
    st.floats(),
    st.text(max_size=8),
    st.sampled_from([*ODD_WORDS, *envs.GAMES, "house", "mini", "standard", "T"]),
)
values = scalars | st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=6), inner, max_size=3)
    ),
    max_leaves=6,
)


def result_of(read, *arguments):
    """None if the input was refused."""
    try:
        return read(*arguments)
    except envs.InputError as error:
        assert 10 < len(str(error)) < LONGEST_MESSAGE
        return None


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "file"


@functools.cache
def records(game):
    """The reference deals, which hold the rare positions, and a match."""
    match = (
        [finished(envs.Table(game, 0, match=True, max_deals=2)).record()]
        if game in MATCH_GAMES
        else []
    )
    return [case["record"] for case in cases(game)[::4]] + 8 * match


@functools.cache
def positions(game):
    return [table for record in records(game) for table in envs.Table.replay(record)]


@functools.cache
def vocabulary(game):
    moves = (table.last_move or "" for table in positions(game))
    return sorted({word for move in moves for word in move.split()})


def any_of(options):
    """By index, since Hypothesis would hash a long list at every draw."""
    return st.integers(0, len(options) - 1).map(lambda index: options[index])


def typed(game):
    word = any_of(vocabulary(game)) | st.sampled_from(ODD_WORDS) | st.text(max_size=3)
    return st.builds(str.join, st.sampled_from([" ", "，", ""]), st.lists(word, max_size=9))


def spoil(data, value, replacements):
    """The value with one part, at any depth, replaced, removed or repeated."""
    if isinstance(value, str) and value.strip() and data.draw(st.booleans()):
        return " ".join(map(str, spoil_member(data, value.split(), replacements)))
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(replacements)
    return spoil_member(data, copy.copy(value), replacements)


def spoil_member(data, nest, replacements):
    key = data.draw(any_of(list(nest) if isinstance(nest, dict) else range(len(nest))))
    fate = data.draw(st.sampled_from(["spoilt"] * 6 + ["removed", "repeated"]))
    if fate == "removed":
        del nest[key]
    elif fate == "repeated" and isinstance(nest, list):
        nest.insert(key, nest[key])
    else:
        nest[key] = spoil(data, nest[key], replacements)
    return nest


def spoil_bytes(data, content):
    start = data.draw(st.integers(0, len(content)))
    marks = st.sampled_from([each.encode() for each in "\"'\\[]{},.=#\r\n-e9，\ufeff"])
    inserted = data.draw(st.binary(max_size=4) | st.lists(marks, max_size=4).map(b"".join))
    return (
        content[:start] + inserted + content[start + data.draw(st.sampled_from([0, 1, 5, 10**9])) :]
    )


def check_record(record):
    if (table := result_of(envs.Table.from_record, record)) is not None:
        table.render()
        again = envs.Table.from_record(json.loads(json.dumps(table.record())))
        assert (again.record(), again.returns) == (table.record(), table.returns)


@every_game
@given(data=st.data())
def test_any_text_is_a_move_or_is_refused_and_changes_nothing(game, data):
    place = data.draw(st.integers(0, len(positions(game)) - 2))
    table, after = positions(game)[place].copy(), positions(game)[place + 1]
    near_miss = str(spoil(data, after.last_move or "pass", typed(game)))
    before, move = table.copy(), data.draw(st.just(near_miss) | typed(game) | st.text())
    try:
        table.play(move)
    except envs.IllegalMove as error:
        assert table.record() == before.record() and (table.state() == before.state()).all()
        assert table.over or len(error.reason) > 10
    else:
        before.play(table.last_move)
        assert table.record() == before.record()


@every_game
@given(data=st.data())
def test_a_spoilt_record_replays_or_is_refused(game, data):
    record = data.draw(any_of(records(game)))
    for _ in range(data.draw(st.integers(1, 2))):
        record = spoil(data, record, values | typed(game))
    check_record(record)


@every_game
@given(data=st.data())
def test_a_spoilt_record_file_replays_or_is_refused(file, game, data):
    content = json.dumps(data.draw(any_of(records(game)))).encode()
    file.write_bytes(spoil_bytes(data, content))
    check_record(result_of(envs.load_record, file))


def check_config(file, config):
    if config is not None:
        file.write_text(config.to_toml(), "utf-8")
        assert load_config(file) == config


@given(data=st.data())
def test_a_spoilt_config_file_loads_or_is_refused(file, data):
    name = data.draw(st.sampled_from(sorted(shipped_configs())))
    file.write_bytes(spoil_bytes(data, shipped_configs()[name].read_bytes()))
    check_config(file, result_of(load_config, file))


KEYS = [*flattened(load_config("shengji").model_dump()), "rules", "rules.preset", "ppo", "network"]
written = (
    values.map(json.dumps)
    | st.text(max_size=8)
    | st.sampled_from(["nan", "inf", "1e999", "{}", "{a=1}", "2026-12-31"])
)


@given(st.lists(st.builds("{}={}".format, st.sampled_from(KEYS), written), min_size=1, max_size=2))
def test_any_setting_is_taken_or_refused(file, settings):
    check_config(file, result_of(load_config, "shengji", settings))


@every_game
@given(text=st.text() | st.text("{}\"',=:，＝ 1housemindck") | values.map(json.dumps))
def test_any_rules_on_the_command_line_are_taken_or_refused(game, text):
    rules = result_of(lambda: envs.get_game(game).rulebook.resolve(read_rules(text)))
    assert rules is None or not envs.Table(game, 0, rules=rules).over


@given(data=st.data())
@pytest.mark.filterwarnings("ignore:.*trained under")
def test_spoilt_weights_play_or_are_refused(file, data):
    run = data.draw(st.sampled_from(["0.1.0/gelin", "0.2.0/gelin-guide"]))
    source = ROOT / "tests" / "fixtures" / run / "weights.safetensors"
    with safetensors.safe_open(source, "pt") as opened:
        label, tensors = opened.metadata(), safetensors.torch.load(source.read_bytes())
    if (part := data.draw(st.sampled_from(["label", "tensor", "bytes"]))) == "label":
        key = data.draw(st.sampled_from(sorted(label)))
        parsed = label[key] if key == "game" else json.loads(label[key])
        label[key] = json.dumps(spoil(data, parsed, values | st.sampled_from(["table", "plain"])))
    elif part == "tensor":
        name = data.draw(st.sampled_from(sorted(tensors)))
        kinds = [torch.float64, torch.bfloat16, torch.int8, torch.bool, torch.float8_e4m3fn]
        shape = data.draw(st.sampled_from([tensors[name].shape, (), (0,), (2, 2), (1, 1, 9)]))
        tensors[name] = torch.ones(shape).to(data.draw(st.sampled_from(kinds)))
    content = safetensors.torch.save(tensors, label)
    file.unlink(missing_ok=True)  # the last example's may still be mapped
    file.write_bytes(
        spoil_bytes(data, content[:3000]) + content[3000:] if part == "bytes" else content
    )
    if (agent := result_of(agents.load, file, "gelin")) is not None:
        table = envs.Table("gelin", 0)
        table.play(agent.move(table))
