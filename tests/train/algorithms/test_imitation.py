"""The algorithm `imitate`."""

import json

import numpy as np
import pytest
from support import finished

from paizhuo import agents, arena, envs, train
from paizhuo.agents.weights import files
from paizhuo.train import Config


def config(imitate, game="gelin", **settings):
    tiny = {"games": 8, "steps": 2, "updates": 2, "evaluation": {"opponents": []}, "threads": 1}
    tiny |= {"network": {"width": 16, "option_width": 8}, "precision": "fp32"}
    if settings.get("network") != {"kind": "table"}:  # that brings its own critic
        imitate = {"critic_width": 16} | imitate
    return Config(game=game, algorithm="imitate", imitate=imitate, **tiny | settings)


@pytest.fixture
def records(tmp_path):
    """Deals, a match, and a deal that was broken off."""
    arena.record("gelin", "heuristic", tmp_path / "records" / "deals.jsonl", 20)
    arena.record("gelin", "heuristic", tmp_path / "records" / "match.jsonl", 1, match=True)
    record = finished(envs.Table("gelin", 0)).record()
    envs.save_record(record | {"moves": record["moves"][:9]}, tmp_path / "records" / "part.json")
    return str(tmp_path / "records")


@pytest.mark.parametrize("source", ["teacher", "records"])
def test_a_resumed_run_is_the_unbroken_one(tmp_path, records, source):
    given = {"teacher": "random"} if source == "teacher" else {"records": records}
    train.train(config(given), tmp_path / "whole")
    train.train(config(given, updates=1), tmp_path / "broken")
    first = agents.load(tmp_path / "broken", "gelin").fingerprint()
    train.train(config(given), tmp_path / "broken", resume=True)
    whole, broken = (agents.load(tmp_path / run, "gelin") for run in ("whole", "broken"))
    assert whole.fingerprint() == broken.fingerprint() != first


def test_records_that_have_changed_cannot_be_resumed(tmp_path, records):
    train.train(config({"records": records}, updates=1), tmp_path / "run")
    (tmp_path / "records" / "part.json").unlink()
    with pytest.raises(envs.InputError, match="has changed since"):
        train.train(config({"records": records}), tmp_path / "run", resume=True)


def test_only_the_chosen_seats_are_learned_from(tmp_path, records):
    given = {"records": [records], "seats": [1]}
    report = train.train(config(given, games=100, updates=1), tmp_path / "run")
    batches = envs.read_decisions(records, seats=[1], skip_forced=True)
    assert report.decisions == sum(len(batch.action) for batch in batches)
    assert np.isfinite(report.figures["learn/value_loss"])


def test_best_is_noted_as_its_release_and_ppo_goes_on_with_the_critic(tmp_path):
    train.train(config({"teacher": "best"}, updates=1), tmp_path / "student")
    saved = train.load_config(str(tmp_path / "student" / "config.toml"))
    assert saved.best == agents.shipped.frozen_name(envs.get_game("gelin"), None)
    settings = ["algorithm=ppo", f"start_from={tmp_path / 'student'}", "ppo.critic_width=16"]
    settings += ["learning_rate={start=1e-30,end=1e-30}"]
    train.train(
        train.load_config(str(tmp_path / "student" / "config.toml"), settings), tmp_path / "on"
    )
    before, after = (
        files.read(tmp_path / run / "checkpoint.safetensors", envs.get_game("gelin"))
        for run in ("student", "on")
    )
    critic = [name for name in before.training if name.startswith("trained.1.")]
    assert critic and all(before.training[name].allclose(after.training[name]) for name in critic)


def test_a_teacher_that_is_code_is_named_among_a_configs_functions():
    assert config({"teacher": "mine:Bot"}).functions() == ["mine:Bot"]


@pytest.mark.parametrize(
    ("imitate", "settings", "fault"),
    [
        ({}, {}, "give one of"),
        ({"teacher": "best", "records": "a.jsonl"}, {}, "give one of"),
        ({"teacher": "best", "seats": [0]}, {}, "seats is for records"),
        ({"records": "a.jsonl", "seats": [2]}, {}, "from 0 to 1"),
        ({"records": "a.jsonl", "soft": False}, {}, "soft is for a teacher"),
        ({"records": "a.jsonl"}, {"opponent": "random"}, "no opponent"),
        ({"teacher": "best"}, {"snapshots": {"share": 0.5}}, "for self-play"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(imitate, settings, fault):
    with pytest.raises(ValueError, match=fault):
        config(imitate, **settings)


@pytest.mark.parametrize(
    ("game", "rules", "fault"),
    [
        ("gelin", "mini", "line 1: its rules, mini, are not"),
        ("banzipao", None, "line 1: this is a record of banzipao"),
        ("gelin", None, "no decision"),
    ],
)
def test_records_that_do_not_fit_are_refused_before_a_run_is_made(tmp_path, game, rules, fault):
    (tmp_path / "a.jsonl").write_text(json.dumps(envs.Table(game, 0, rules=rules).record()))
    with pytest.raises(envs.InputError, match=fault):
        train.train(config({"records": str(tmp_path / "a.jsonl")}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_student_learns_its_teachers_odds_and_not_just_its_choice(tmp_path):
    class Lopsided(agents.Agent):
        def weigh(self, observation, mask):
            odds = mask * np.where(np.arange(mask.shape[1]) == mask.shape[1] - 1, 3.0, 1.0)
            return odds / odds.sum(axis=1, keepdims=True)

    teacher, table = Lopsided("lopsided", envs.get_game("gelin")), envs.Table("gelin", 5)
    while table.phase != "bet":
        table.step(table.action_mask.argmax())
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(globals(), "TEACHER", teacher)
        settings = {"updates": 6, "steps": 10, "learning_rate": {"start": 0.01, "end": 0.01}}
        train.train(config({"teacher": f"{__name__}:TEACHER"}, **settings), tmp_path / "run")
    raises = agents.load(tmp_path / "run", "gelin").probabilities(*table.look())[-1]
    assert raises == pytest.approx(0.75, abs=0.08)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "teacher", "settings"),
    [
        ("banzipao", "search@8", {"games": 1}),
        ("shengji", "best", {"games": 2, "rules": ["house", "standard"], "opponent": "random"}),
        ("gelin", "best", {"rules": "mini", "network": {"kind": "table"}}),
        ("gelin", "heuristic", {"network": {"kind": "plain"}}),
    ],
)
def test_any_agent_teaches_any_model(tmp_path, game, teacher, settings):
    report = train.train(config({"teacher": teacher}, game, **settings), tmp_path / "run")
    assert report.decisions and 0 < report.figures["learn/policy_loss"] < 10


@pytest.mark.slow
def test_a_model_of_the_history_learns_from_records_to_beat_random(tmp_path):
    arena.record("gelin", "heuristic", path := tmp_path / "deals.jsonl", 300)
    settings = {"network": {"kind": "sequence"}, "games": 100, "steps": 16, "updates": 6}
    train.train(config({"records": str(path)}, **settings), tmp_path / "run")
    assert arena.compare("gelin", tmp_path / "run", "random", 200).low > 0
