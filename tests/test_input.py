"""Files as people save them, the limits on input, and that no file runs code."""

import json
import pickle
import re
import zipfile
from pathlib import Path

import pytest
import safetensors
import safetensors.torch
import torch
from support import TINY, every_game, finished

from paizhuo import agents, envs
from paizhuo.train import RunFolder, load_config, train

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("minuts=3", "did you mean 'minutes'"),
        ("ppo.entropi.start=1", "did you mean 'ppo.entropy"),
        ("ppo.explore.sollo=1", "did you mean 'solo'"),
        ("ppo.avoid.pases=1", "did you mean 'passes'"),
        ("rules.two_bomb=true", "did you mean 'two_bombs'"),
        ("game=shenji", "did you mean 'shengji'"),
        ("minutes=0", "minutes: input should be greater than 0"),
        ("minutes=nan", "minutes: input should be a finite number"),
        ("games=many", "games: input should be a valid integer"),
        ("algorithm=dqn", "choose from ppo, dmc, sb3, guide"),
        ("ppo=3", "is a table"),
        ("minutes", "key=value"),
    ],
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(envs.InputError, match=message):
        load_config("banzipao", [setting])


def test_a_config_reads_as_people_save_it(tmp_path):
    path = tmp_path / "配置.toml"
    path.write_text(
        '# 升级\ngame = "shengji"\nrules = "standard"\nminutes = 3\n', "utf-8-sig", newline="\r\n"
    )
    config = load_config(path, ["rules.decks=1", "learning_rate.end=1e-5", "anneal_decisions=2e6"])
    assert (config.minutes, config.rules["throws"], config.rules["decks"]) == (3, True, 1)
    assert (config.learning_rate.end, config.anneal_decisions) == (1e-5, 2_000_000)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_config_may_have_a_chinese_keyboards_punctuation(tmp_path, encoding):
    clean = """game = "gelin"  # 格林，it's
start_from = "甲，乙：丙"
learning_rate = { start = 1e-3, end = 1e-4 }
[evaluation]
opponents = ['丁，戊', "random"]
"""
    typed = clean.replace(", ", "，").replace(" = ", "\N{IDEOGRAPHIC SPACE}＝")
    (folder := tmp_path / "我的 配置").mkdir()
    (folder / "干净.toml").write_text(clean, "utf-8")
    (folder / "手写.toml").write_text(typed, encoding, newline="\r\n")
    config = load_config(folder / "手写.toml")
    assert config == load_config(folder / "干净.toml")
    assert (config.start_from, config.evaluation.opponents) == ("甲，乙：丙", ["丁，戊", "random"])
    assert load_config("gelin", ['evaluation.opponents＝["a"，"b"]']).evaluation.opponents == [
        "a",
        "b",
    ]


def test_a_config_pasted_from_a_page_may_have_hard_spaces_and_capitals(tmp_path):
    text = 'game = "shengji"\nrules = "Standard"\n'.replace(" ", "\N{NO-BREAK SPACE}")
    (tmp_path / "pasted.toml").write_text(text, "utf-8")
    assert load_config(tmp_path / "pasted.toml").rules == load_config("shengji-standard").rules


def widened(text):
    return "".join(chr(ord(each) + 0xFEE0) if each.isalnum() else each for each in text)


def retyped(value, change):
    if isinstance(value, dict):
        return {key: retyped(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [retyped(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


@every_game
@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "change",
    [
        str.lower,
        str.upper,
        widened,
        lambda text: re.sub(r"\bT(?=[SHCD]\b)", "10", text),
        lambda text: f" {text.lower().replace(' ', '， ')} ",
    ],
    ids=["lower", "upper", "wide", "tens", "commas"],
)
def test_a_record_reads_as_people_save_it(tmp_path, game, encoding, change):
    record = finished(envs.Table(game, 0)).record()
    typed = record | retyped({"deal": record["deal"], "moves": record["moves"]}, change)
    text = json.dumps(typed, indent=1, ensure_ascii=False, separators=("，", "："))
    (tmp_path / "牌局.json").write_text(text, encoding, newline="\r\n")
    assert envs.Table.from_record(envs.load_record(tmp_path / "牌局.json")).record() == record


def test_a_run_may_live_under_a_chinese_name_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    run = "~/实验 一/板子炮，甲"
    train(load_config("banzipao", [*TINY, "updates=1"]), run)
    assert train(load_config(f"{run}/config.toml", ["updates=2"]), run, resume=True).updates == 2
    table = envs.Table("banzipao", 0)
    table.play(agents.load(run, "banzipao").move(table))
    envs.save_record(table.record(), f"{run}/牌局.json")
    assert envs.load_record(f"{run}/牌局.json") == table.record()


BAD_FILES = {
    "large record": (envs.load_record, " " * 2**24 + "1", "the limit is 16,777,216 characters"),
    "large config": (load_config, "\n" * 2**16 + "#", "the limit is 65,536 characters"),
    "deep list": (envs.load_record, "[" * 17 + "]" * 17, "at most 16 deep"),
    "endless list": (envs.load_record, "[" * 10**6, "at most 16 deep"),
    "deep array": (load_config, "a = " + "[\n" * 10**4, "at most 16 deep"),
    "deep key": (load_config, "a." * 16 + "a = 1", "at most 16 deep"),
    "long key": (load_config, "a." * 30_000 + "a = 1", "at most 2,000 characters"),
    "long number": (envs.load_record, "9" * 10**6, "not a JSON record"),
    "open strings": (envs.load_record, "，" + '"\\' * 10**5, "not a JSON record"),
    "repeated key": (envs.load_record, '{"moves": [], "moves": []}', "'moves' is given twice"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_file_beyond_the_limits_is_refused(tmp_path, name):
    load, text, message = BAD_FILES[name]
    (tmp_path / "file").write_text(text, "utf-8")
    with pytest.raises(envs.InputError, match=message):
        load(tmp_path / "file")


def test_what_is_just_within_the_limits_is_read(tmp_path):
    (tmp_path / "file").write_text(("[" * 16 + "]" * 16).ljust(2**24))
    assert envs.load_record(tmp_path / "file")
    (tmp_path / "file").write_text('game = "gelin"'.ljust(2000).ljust(2**16, "\n"))
    assert load_config(tmp_path / "file").game == "gelin"
    envs.Table("banzipao", 0).play("pass".ljust(1000))
    assert not envs.Table("gelin", 0, match=True, max_deals=1000).over


def test_an_endless_file_is_not_read_to_its_end():
    with pytest.raises(envs.InputError, match="too large"):
        envs.load_record("/dev/zero")


def match_of(deals):
    record = envs.Table("gelin", 0, match=True).record()
    return record | {"deals": record["deals"] * deals}


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: envs.Batch("gelin", 2**20 + 1), "from 1 to 1048576"),
        (lambda: envs.Batch("gelin", threads=257), "from 1 to 256"),
        (lambda: envs.Table("gelin", match=True, max_deals=1001), "from 1 to 1000"),
        (lambda: envs.Table.from_record(match_of(1001)), "1 to 1,000 deals"),
        (lambda: envs.Table("shengji", 0).play("3S " * 10**6), "the limit is 1,000"),
        (lambda: envs.Table("x" * 10**6), "unknown game"),
        (lambda: load_config("gelin", ["games=65537"]), "less than or equal to 65536"),
        (lambda: load_config("gelin", ["a." * 2000 + "a=1"]), "at most 16 deep"),
    ],
)
def test_an_argument_beyond_the_limits_gets_a_short_message(attempt, message):
    with pytest.raises(envs.InputError, match=message) as refusal:
        attempt()
    assert len(str(refusal.value)) < 300


def test_a_deal_from_the_wrong_decks_names_only_a_few_cards():
    record = envs.Table("shengji", 0).record() | {"rules": {"decks": 1}}
    with pytest.raises(envs.InputError, match=r"more cards are wrong.*25 cards, not 12") as refusal:
        envs.Table.from_record(record)
    assert str(refusal.value).count("is dealt") == 4


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("name", ["model.pt", "model.zip", "model.pkl", "weights.safetensors"])
def test_a_pickle_is_never_opened(tiny_run, tmp_path, name):
    trap, path = Trap(tmp_path / "sprung"), tmp_path / name
    if name == "model.pt":
        torch.save(trap, path)
    elif name == "model.zip":  # as Stable-Baselines3 saves
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("policy.pth", pickle.dumps(trap))
    else:
        path.write_bytes(pickle.dumps(trap))
    (run := tmp_path / "run").mkdir()
    (run / "config.toml").write_bytes((tiny_run / "config.toml").read_bytes())
    (run / "checkpoint.safetensors").write_bytes(path.read_bytes())
    for attempt in (
        lambda: agents.load(path, "banzipao"),
        lambda: agents.load(f"search={path}", "banzipao"),
        lambda: train(load_config("banzipao", [*TINY, f"start_from='{path}'"]), tmp_path / "new"),
        lambda: train(RunFolder(run).saved_config(), run, resume=True),
        lambda: envs.load_record(path),
        lambda: load_config(path),
    ):
        with pytest.raises(envs.InputError):
            attempt()
    assert not trap.path.exists()
    pickle.loads(pickle.dumps(trap))
    assert trap.path.exists()


def test_a_small_files_label_cannot_ask_for_a_huge_network(tiny_run, tmp_path):
    with safetensors.safe_open(tiny_run / "weights.safetensors", "pt") as file:
        label = file.metadata() | {"network": '{"width": 4096, "blocks": 32}'}
    safetensors.torch.save_file({}, tmp_path / "small.safetensors", label)
    with pytest.raises(envs.InputError, match=r"do not fit its label .*larger than the file"):
        agents.load(tmp_path / "small.safetensors", "banzipao")
