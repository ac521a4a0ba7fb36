"""What a run is given is used or refused, and what is refused is refused before any training."""

import json
import shutil

import pytest
import torch
from support import ROOT, SETTINGS, TINY, every_variant
from support.run_folders import assert_same_run, logged, tiny

from paizhuo import arena, envs
from paizhuo.train import RunFolder, response_config, train
from paizhuo.train.distributed import memory
from paizhuo.train.run import warm_start
from paizhuo.train.run.state import RunState

OLD = ROOT / "tests" / "fixtures" / "0.3.0"
MINE = 'game = "gelin"\nupdates = 1\nevaluation.opponents = []\n' + "\n".join(TINY[:-2]) + "\n"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.*") if path.name != ".lock"}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_resuming_uses_the_config_file_or_refuses_it(paizhuo, tmp_path):
    (file := tmp_path / "my.toml").write_text(MINE + "ppo.clip = 0.1")
    command = ["train", "my.toml", "--out=r", "--json"]
    assert paizhuo(*command)[0] == 0
    edit(file, "updates = 1", "updates = 3")
    assert json.loads(paizhuo(*command, "--resume")[1])["updates"] == 3
    before = contents(tmp_path / "r")
    for text, key in [
        (MINE + 'ppo.clip = 0.1\nrules = "mini"', "rules.mini = False"),
        (MINE.replace("ppo.critic_width=16", 'algorithm = "dmc"'), "algorithm = 'ppo'"),
        (MINE, "ppo.clip = 0.1"),
    ]:
        file.write_text(text)
        assert f"has {key}, and cannot be resumed" in paizhuo(*command, "--resume")[0]
    assert "algorithm = 'ppo'" in paizhuo("train", "gelin-dmc", "--out=r", "--resume")[0]
    assert "cannot be resumed" in paizhuo("train", "gelin-mini", "--out=r", "--resume")[0]
    assert contents(tmp_path / "r") == before
    assert paizhuo("train", "gelin", "--out=r", "--resume", "--set=updates=4")[0] == 0


@pytest.mark.parametrize(
    ("run", "old", "new", "message"),
    [
        (None, "two_bombs = false", "two_bombs = true", "with rules.two_bombs = False"),
        (None, "clip = 0.2", "clip = 0.3", "with ppo.clip = 0.2"),
        (None, "seed = 0", "seed = 1", "with seed = 0"),
        ("shengji-standard", "throws = true", "throws = false", "with rules.throws = True"),
        ("gelin-against-best", "cutoff = 0.0", "cutoff = 0.5", "with network.cutoff = 0.0"),
        ("shengji-standard", '"adam"', '"soap"', "with optimiser = 'adam'"),
        ("banzipao-dmc", "games = 8", "games = 9", "with games = 8"),
        ("banzipao-dmc", '"dmc"', '"ppo"', "not a checkpoint of this run"),
    ],
)
def test_an_edited_config_cannot_relabel_a_runs_weights(tiny_run, tmp_path, run, old, new, message):
    folder = RunFolder(shutil.copytree(OLD / run if run else tiny_run, tmp_path / "run"))
    edit(folder.config, old, new)
    before = folder.weights.read_bytes(), folder.checkpoint.read_bytes()
    with pytest.raises(envs.InputError, match=message):
        train(folder.saved_config(["updates=9"]), folder.path, resume=True)
    assert (folder.weights.read_bytes(), folder.checkpoint.read_bytes()) == before


def test_an_edited_config_may_raise_the_budget(tiny_run, tmp_path):
    folder = RunFolder(shutil.copytree(tiny_run, tmp_path / "run"))
    edit(folder.config, "\nupdates = 2", "\nupdates = 3")
    assert train(folder.saved_config(), folder.path, resume=True).updates == 3


def test_shengji_standard_trains_a_plain_network(tmp_path):
    config = tiny("shengji-standard", "network.kind=plain", "ppo.avoid={}", "updates=1")
    assert train(config, tmp_path).updates == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train gelin --minutes 1 --set minutes=2", "--minutes and --set both give minutes"),
        ("train gelin --seed 1 --set seed=2", "--seed and --set both give seed"),
        ("train gelin --rules mini --set rules=house", "--rules and --set both give rules"),
        ("train gelin --rules house,mini", "preset twice"),
        ("train gelin --rules betting=true,betting=false", "betting twice"),
        ("train gelin --set evaluation.deals=1000000000", "evaluation.deals"),
        ("train gelin --set evaluation.opponents=['random','random']", "repeats a name"),
        ("train gelin --set evaluation.opponents=['nobody']", "unknown agent"),
        ("train gelin --set best=best-9", "unknown best"),
        ("train gelin --set start_from=nowhere", "there is no nowhere"),
        ("train gelin --set games=65536 --set steps=4096", "games × steps need at least"),
        ("train gelin --set network.width=4096 --set network.blocks=32", "network needs at least"),
        ("train gelin --out banzipao/run", "no run in banzipao/run"),
        ("train banzipao", "both a shipped config and a file"),
        ("demo gelin --deals 1000000000", "deals must be"),
        ("exploit gelin random --deals 1000000000", "deals must be"),
    ],
)
def test_it_is_refused_before_training(paizhuo, tmp_path, monkeypatch, arguments, message):
    (tmp_path / "banzipao").write_text(MINE)
    monkeypatch.setattr(memory, "_memory", lambda: 2**33)
    monkeypatch.setattr(RunState, "update", lambda _: pytest.fail("it trained"))
    assert message in paizhuo(*arguments.split())[0]
    assert [path.name for path in tmp_path.iterdir()] == ["banzipao"]


def test_memory_that_runs_out_later_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(RunState, "update", lambda _: torch.zeros(2**60, dtype=torch.int8))
    with pytest.raises(envs.InputError, match=r"ran out of memory.*games \(32\)"):
        train(tiny("gelin"), tmp_path)


def test_a_config_that_a_program_has_changed_is_checked_again(tmp_path):
    config = tiny("gelin", "updates=1")
    config.rules = "mini"
    train(config, tmp_path / "run")
    assert train(config, tmp_path / "run", resume=True).updates == 1
    config.steps = 0
    with pytest.raises(envs.InputError, match="steps"):
        train(config, tmp_path / "other")


def test_an_old_response_resumes_with_its_own_best_and_budget(paizhuo, tmp_path, monkeypatch):
    monkeypatch.setattr("paizhuo.agents.search.response.WORLDS", 8)
    (run := tmp_path / "run").mkdir()
    shutil.copy(OLD / "configs" / "exploit.toml", run / "config.toml")
    edit(run / "config.toml", "games = 1024", "games = 16")
    edit(run / "config.toml", "deals = 1000", "deals = 4")
    command = ["exploit", "banzipao", "--out=run", "--resume", "--deals=4", "--json"]
    result = json.loads(paizhuo(*command, "best")[1])
    assert result["agent"] == "best-0.3" and RunFolder(run).saved_config().minutes == 0.001
    assert "not a response to random" in paizhuo(*command, "random")[0]
    assert "other rules" in paizhuo(*command, "best", "--rules=two_bombs=true")[0]
    assert "seed = 0" in paizhuo(*command, "best", "--seed=1")[0]


def test_a_mix_of_rules_is_evaluated_under_each_and_resumes_exactly(paizhuo, tmp_path):
    first = ["train", "gelin", '--rules=["house", "house", "betting=false"]', *SETTINGS]
    assert paizhuo(*first, "--out=whole", "--set=updates=3")[0] == 0
    assert paizhuo(*first, "--out=parts", "--set=updates=1")[0] == 0
    assert paizhuo(*first, "--out=parts", "--set=updates=2", "--resume")[0] == 0
    assert paizhuo("train", "parts", "--set=updates=3", "--resume")[0] == 0
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    for other in ("house", '["house", "betting=false"]'):
        assert "cannot be resumed" in paizhuo("train", "parts", "--resume", "--rules", other)[0]

    last = logged(tmp_path / "whole")[-1]
    means = []
    for seed, rules in enumerate(["house", "house,betting=false"]):
        alone = arena.compare(
            "gelin", tmp_path / "whole", "random", 4, seed, rules, stream="tuning"
        )
        means.append(float(last[f"vs_random/{rules}/mean"]))
        assert means[-1] == pytest.approx(alone.mean)
    assert float(last["vs_random/mean"]) == pytest.approx((2 * means[0] + means[1]) / 3, abs=1e-4)


def test_the_demo_measures_a_mix_under_each_of_its_rules(paizhuo, tmp_path):
    (tmp_path / "mix.toml").write_text(MINE + 'rules = ["house", "betting=false"]')
    code, text = paizhuo("demo", "mix.toml", "--deals=4")
    assert code == 0 and text.count("against heuristic") == 2
    assert "gelin (house)," in text and "gelin (house,betting=false)," in text


@every_variant
def test_a_response_can_start_from_best_under_any_rules(game, rules):
    config = response_config(game, "heuristic", rules)
    assert warm_start.started_from(config, warm_start.read_start(config)).game.name == game
