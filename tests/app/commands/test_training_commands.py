"""`paizhuo train` and `demo`."""

import json

import pytest
from support import SETTINGS

from paizhuo import envs


def test_train_makes_a_new_folder_each_time_and_resumes_the_latest(paizhuo):
    def train(*arguments):
        return json.loads(paizhuo("train", *arguments, "--json")[1])

    first = train("gelin", *SETTINGS, "--set=updates=1", "--rules=mini", "--seed=4")
    second = train("gelin", *SETTINGS, "--set=updates=1")
    resumed = train("gelin", "--resume", "--set=updates=3")
    by_folder = train("runs/gelin", "--resume", "--set=updates=2", "--rules=mini")
    assert [(each["run"], each["updates"]) for each in (first, second, resumed, by_folder)] == [
        ("runs/gelin", 1),
        ("runs/gelin-2", 1),
        ("runs/gelin-2", 3),
        ("runs/gelin", 2),
    ]
    assert "has used its budget" in paizhuo("train", "gelin", "--resume")[1]
    assert (
        "is of gelin, not of shengji"
        in paizhuo("train", "shengji", "--out=runs/gelin", "--resume")[0]
    )


def test_rules_on_the_command_line_replace_the_configs_preset(paizhuo, tmp_path):
    paizhuo("train", "shengji", "--rules=standard", *SETTINGS, "--set=updates=1", "--out=a")
    assert "throws = true" in (tmp_path / "a" / "config.toml").read_text()
    code, _ = paizhuo("train", "a/config.toml", "--rules=house", "--out=b")
    assert code == 0 and "throws = false" in (tmp_path / "b" / "config.toml").read_text()
    assert "cannot be resumed" in paizhuo("train", "a", "--resume", "--rules=house")[0]


@pytest.mark.parametrize("key", ["opponent", "evaluation.opponents"])
def test_a_config_file_runs_a_function_only_when_the_user_says_so(paizhuo, tmp_path, key):
    module = f"theirs_{len(key)}"
    (tmp_path / f"{module}.py").write_text(
        "open('imported', 'w').close()\ndef policy(observation, mask): return mask.argmax(1)"
    )
    setting = f"{key} = {f'{module}:policy' if key == 'opponent' else [f'{module}:policy']!r}"
    (tmp_path / "theirs.toml").write_text(f'game = "gelin"\nupdates = 1\n{setting}')
    for command in ("train", "demo"):
        assert f"function {module}:policy" in paizhuo(command, "theirs.toml")[0]
    assert not (tmp_path / "imported").exists() and not (tmp_path / "runs").exists()
    assert paizhuo("train", "theirs.toml", *SETTINGS, "--allow-code")[0] == 0
    assert (tmp_path / "imported").exists()
    assert "--allow-code" in paizhuo("train", "runs/theirs", "--resume")[0]
    assert paizhuo("train", "runs/theirs", "--resume", "--set", setting)[0] == 0


def test_demo(paizhuo, tmp_path):
    code, text = paizhuo("demo", "--minutes=0.01", "--deals=20")
    assert code == 0
    assert "against random" in text and "against heuristic" in text and "returns" in text
    assert envs.Table.from_record(envs.load_record("runs/demo-banzipao/deal.json")).over
