"""One config in stages, each of which starts from the one before."""

import pytest
from support.run_folders import assert_same_run, logged, stop_at

from paizhuo import agents, arena, envs
from paizhuo.arena.stats.curves import learning_table, read_metrics
from paizhuo.train import RunFolder, load_config, train

STAGED = """
game = "gelin"
games = 16
steps = 4
precision = "fp32"
network = { width = 16, option_width = 8 }
ppo = { critic_width = 16, gae_lambda = 0.5 }
evaluation = { opponents = [] }

[stages.copy]
algorithm = "imitate"
imitate = { teacher = "heuristic", critic_width = 16 }
updates = 2

[stages.play]
updates = 3
ppo = { entropy = { start = 0.2 } }

[stages.beliefs]
algorithm = "guide"
updates = 2
"""
NAMES = ("copy", "play", "beliefs")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "staged.toml").write_text(STAGED)
    return tmp_path / "staged.toml"


def test_a_stage_changes_only_what_it_names(file):
    copy, play, beliefs = load_config(file, ["ppo.clip=0.3", "stages.play.seed=4"]).stage_configs()
    assert (play.ppo.clip, play.ppo.gae_lambda, play.ppo.entropy.start) == (0.3, 0.5, 0.2)
    assert [each.seed for each in (copy, play, beliefs)] == [0, 4, 0]
    assert [each.start_from for each in (copy, play, beliefs)] == [None, "copy", "play"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """Its folder, and its reports."""
    (file := tmp_path_factory.mktemp("stages") / "staged.toml").write_text(STAGED)
    reports = []
    train(load_config(file), file.parent / "whole", on_update=reports.append)
    return file.parent / "whole", reports


@pytest.mark.parametrize("updates", [1, 2, 4])
def test_stages_resume_exactly_from_anywhere_even_after_a_move(file, unbroken, tmp_path, updates):
    whole, reports = unbroken
    assert [each.updates for each in reports] == [*range(1, 8)] and reports[-1].fraction == 1
    stopped = train(load_config(file), tmp_path / "begun", on_update=stop_at(updates))
    assert (stopped.updates, stopped.fraction) == (updates, updates / 7)
    assert agents.load(tmp_path / "begun", "gelin")
    moved = (tmp_path / "begun").rename(tmp_path / "moved")
    assert train(RunFolder(moved).saved_config(), moved, resume=True)[:2] == reports[-1][:2]
    for name in NAMES:
        assert_same_run(whole / "stages" / name, moved / "stages" / name)
    last = agents.load(moved / "stages" / "beliefs", "gelin").fingerprint()
    assert agents.load(f"search={moved}", "gelin").base.fingerprint() == last


def test_a_run_in_stages_reads_as_an_ordinary_one_at_every_moment(file, tmp_path):
    run, loaded = tmp_path / "run", []

    def load(report):  # what a kill now would leave
        stage = run / "stages" / NAMES[(report.updates > 2) + (report.updates > 5)]
        loaded.append({agents.load(each, "gelin").fingerprint() for each in (run, stage)})

    whole = train(load_config(file, ["checkpoint_seconds=1e-9"]), run, on_update=load)
    assert [len(each) for each in loaded] == [1] * 7
    assert RunFolder(run).checkpoint == run / "stages/beliefs/checkpoint.safetensors"
    files = arena.snapshot_files(run)
    assert list(files) == [*range(8)]
    assert files[4] == run / "stages/play/snapshots/update-2.safetensors"
    assert arena.snapshots(run, deals=4, most=2, progress=False).updates == [0, 7]
    metrics = read_metrics(run)
    assert list(metrics["update"]) == [*range(1, 8)]
    assert list(metrics["stage"]) == ["copy"] * 2 + ["play"] * 3 + ["beliefs"] * 2
    curve = learning_table(run, "learn/value_loss")
    assert curve["decisions"].iloc[-1] == whole.decisions


def test_minutes_are_for_the_whole_run(file, tmp_path):
    brief = train(load_config(file, ["minutes=1e-9"]), tmp_path / "run")
    assert (brief.updates, brief.fraction) == (1, 1)
    assert train(load_config(file), tmp_path / "run", resume=True).updates == 7
    assert not train(load_config(file), tmp_path / "run", resume=True).figures
    latest = (tmp_path / "run" / "weights.safetensors").read_bytes()
    train(load_config(file, ["minutes=1e-9"]), tmp_path / "run", resume=True)
    assert (tmp_path / "run" / "weights.safetensors").read_bytes() == latest


def test_only_the_stages_that_have_not_begun_may_change(file, tmp_path):
    train(load_config(file), run := tmp_path / "run", on_update=stop_at(3))
    before = (run / "config.toml").read_text()
    refusals = {"stages.play.seed=1": "stages.play.seed", "stages.copy.updates=3": "copy.updates"}
    for change, named in (refusals | {"games=8": "games"}).items():
        with pytest.raises(envs.InputError, match=named):
            train(load_config(file, [change]), run, resume=True)
    file.write_text(STAGED.replace("stages.copy", "stages.first"))
    with pytest.raises(envs.InputError, match="must keep its stages copy, play"):
        train(load_config(file), run, resume=True)
    assert (run / "config.toml").read_text() == before
    changes = ["stages.play.updates=4", "stages.beliefs.seed=1", "stages.more.updates=1"]
    assert train(RunFolder(run).saved_config(changes), run, resume=True).updates == 9
    assert len(logged(run / "stages" / "play")) == 4


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("updates=3", "each stage has its own updates"),
        ("stages.more.seed=1", "stage more needs updates"),
        ("stages.play.gaems=1", "in stage play: unknown config key 'gaems'"),
        ("stages.play.network.width=24", "share one model"),
        ("stages.play.network.width=32", "stage beliefs may only"),
        ("stages.play.start_from=best", "for the whole run"),
        ("stages.a/b.updates=1", "a stage's name"),
        ("stages.PLAY.updates=1", "only in their case"),
        ("stages={}", "at least 1"),
    ],
)
def test_bad_stages_are_refused_before_anything_is_trained(file, change, reason):
    with pytest.raises(envs.InputError, match=reason):
        load_config(file, [change])


def test_a_change_that_every_stage_would_override_is_refused(file):
    with pytest.raises(envs.InputError, match=r"set stages\.NAME\.seed"):
        load_config(file, ["seed=9", *(f"stages.{name}.seed=1" for name in NAMES)])


def test_the_code_that_a_stage_names_needs_permission(file):
    changes = ["stages.copy.imitate.teacher=mine:teach", "stages.more={algorithm='a:B',updates=1}"]
    assert set(load_config(file, changes).functions()) == {"mine:teach", "a:B"}
    first = load_config("gelin", ["stages.a={updates=1, network={kind='mine:Net'}}"])
    assert first.functions() == ["mine:Net"]
