"""The arena shares its deals out, and that changes no result."""

import importlib
import os
import random
import shutil
import subprocess
import sys
import threading

import joblib
import numpy as np
import psutil
import pytest
import torch
from support import ROOT, python
from support.policies import last_legal

from paizhuo import agents, arena, envs
from paizhuo.arena.play import duplicate, generators
from paizhuo.arena.play.workers import choose_workers
from paizhuo.envs.system import processes


@pytest.fixture(autouse=True)
def small_stretches(monkeypatch):
    monkeypatch.setattr(duplicate, "DEALS_AT_ONCE", 16)
    monkeypatch.setattr(duplicate, "SEARCHED_AT_ONCE", 2)


@pytest.mark.parametrize("game", ["banzipao", "gelin"])
def test_any_number_of_threads_gives_the_same_figures(game):
    best = agents.load("best", game)
    one, *others = (
        arena.compare(game, best, "random", 18, both_ways=False, workers=n) for n in (1, 2, 5)
    )
    assert others == [one, one]


def test_tournaments_skills_and_journals_are_shared_out_too(tmp_path):
    def figures(count):
        settings = {"deals": 18, "rules": "mini", "workers": count, "progress": False}
        entrants, journal = [best, "heuristic", "random"], tmp_path / f"{count}.jsonl"
        rated = arena.tournament("gelin", entrants, journal=journal, **settings)
        assert arena.tournament("gelin", entrants, journal=journal, **settings).to_json() == (
            rated.to_json()
        )
        skills = arena.skills("gelin", best, **settings).to_dict()
        return rated.to_json(), rated.record("best", "random", 17, 1), skills, journal.read_text()

    best = agents.load("best", "gelin", "mini")
    assert figures(1) == figures(3)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["search@8", "rollout@8"])
def test_processes_give_the_same_figures(agent):
    alone = arena.compare("gelin", agent, "best", 6, workers=1)
    with joblib.parallel_config("loky", n_jobs=2):
        assert arena.compare("gelin", agent, "best", 6) == alone


def test_the_default_is_every_core_in_threads_or_for_a_search_in_processes(monkeypatch):
    monkeypatch.setattr(processes, "cores", lambda: 3)
    best, search = agents.load("best", "gelin"), agents.load("search", "gelin")
    assert choose_workers([best, best], 1000, None)[0] == int(os.environ["OMP_NUM_THREADS"])
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert choose_workers([best, best], 1000, None) == (3, "threads")
    assert choose_workers([best, search], 1000, None) == (3, "processes")
    with joblib.parallel_config(n_jobs=7):
        assert choose_workers([best, best], 1000, None)[0] == 7


class Listing(joblib.parallel.ThreadingBackend):
    """Like Ray's, it cannot give its results one by one."""

    supports_return_generator = False
    used = False

    def configure(self, *arguments, **settings):
        Listing.used = True
        return super().configure(*arguments, **settings)


def test_a_backend_of_the_users_choice_plays_the_games():
    with joblib.parallel_config(Listing(), n_jobs=2):
        shared = arena.compare("gelin", "heuristic", "random", 40)
    assert Listing.used and shared == arena.compare("gelin", "heuristic", "random", 40)


def test_a_users_function_stays_in_the_calling_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    here = threading.get_ident()

    def first_legal(observation, mask):
        assert threading.get_ident() == here
        return mask.argmax(axis=1)

    with joblib.parallel_config("loky", n_jobs=2):
        assert arena.compare("gelin", first_legal, "random", 40).deals == 40


@pytest.mark.slow
def test_a_users_player_goes_to_other_processes_if_asked_and_its_failure_comes_back():
    here = os.getpid()

    class Away(agents.Player):
        def play(self, view):
            return "nonsense" if os.getpid() == here else next(view.legal_moves())

    class Anywhere(agents.Player):
        def play(self, view):
            return next(view.legal_moves())

    shared = arena.compare("gelin", Away, "random", 6, workers=2)
    assert shared.mean == arena.compare("gelin", Anywhere, "random", 6).mean
    with pytest.raises(envs.PolicyError, match="broke a rule") as raised:
        arena.compare("gelin", lambda _, mask: mask.argmin(axis=1), "random", 6, workers=2)
    assert raised.value.record["game"] == "gelin"


def test_what_a_policy_reaches_is_searched_and_unpickled_once_for_each_worker(monkeypatch):
    searched, search = [], generators.shared_generators
    monkeypatch.setattr(
        generators, "shared_generators", lambda it: searched.append(it) or search(it)
    )
    policy = agents.load(last_legal, "gelin")
    for calls in (1, 2):
        arena.compare("gelin", policy, "random", 64)
        assert len(searched) == calls
    with joblib.parallel_config(Listing()):
        arena.compare("gelin", policy, "random", 64, workers=2)
    assert 1 <= len(searched) - 2 <= 2


def test_bad_workers_are_refused():
    class Waiting(agents.Player):
        games_at_once = 2

        def play(self, view):
            return next(view.legal_moves())

    lock = threading.Lock()
    refusals = {
        "whole number": ("random", 0),
        "threads of its own": (Waiting, 2),
        "use workers=1": (lambda _, mask: lock and mask.argmax(axis=1), 2),
    }
    for reason, (agent, count) in refusals.items():
        with pytest.raises(envs.InputError, match=reason):
            arena.compare("gelin", agent, "random", 4, workers=count)


def test_an_interruption_leaves_no_game_running(monkeypatch):
    running, play_out = set(), duplicate.play_out

    def watched(batch, *arguments):
        running.add(batch)
        try:
            return play_out(batch, *arguments)
        finally:
            running.remove(batch)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(duplicate, "play_out", watched)
    with pytest.raises(KeyboardInterrupt):
        arena.compare("gelin", "best", "best", 4000, workers=2, progress=interrupt)
    assert not running


LUCK, DICE = np.random.default_rng(1), random.Random(2)


def by_the_modules_luck(observation, mask):
    return (LUCK.random(mask.shape) ** (1 + DICE.random()) * mask).argmax(axis=1)


class OwnLuck(agents.Agent):
    def __init__(self):
        super().__init__("own luck", envs.get_game("gelin"))
        self.luck = np.random.default_rng(3)

    def choose(self, observation, mask):
        return ((self.luck.random(mask.shape) + self.random.random(mask.shape)) * mask).argmax(1)


class Dicing(agents.Player):
    def __init__(self):
        self.dice = random.Random(4)

    def play(self, view):
        return self.dice.choice(list(view.legal_moves()))


def by_global_luck(observation, mask):
    luck = np.random.random(mask.shape) + torch.rand(mask.shape).numpy() + 0.1
    return (luck ** (1 + random.random()) * mask).argmax(axis=1)


def test_a_users_chance_gives_one_figure_for_any_number_of_workers():
    def states():
        return random.getstate(), str(np.random.get_state()), torch.get_rng_state().tolist()

    entrants, before = [by_the_modules_luck, OwnLuck(), Dicing(), by_global_luck], states()
    default, one, two = (
        arena.tournament("gelin", entrants, 20, rules="mini", workers=n).to_json()
        for n in (None, 1, 2)
    )
    assert default == one == two and states() == before


POLICY = """
import threading
LAST, lock = False, {lock}
def policy(observation, mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(1) if LAST or not lock else mask.argmax(1)
"""


def imported_policy(folder, monkeypatch, lock):
    (folder / "edited.py").write_text(POLICY.format(lock=lock))
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(sys.modules, "edited", None)
    del sys.modules["edited"]
    return importlib.import_module("edited")


def test_workers_play_the_code_and_values_that_the_caller_has(tmp_path, monkeypatch):
    def score(count):
        return arena.compare("gelin", module.policy, "random", 20, workers=count)

    module = imported_policy(tmp_path, monkeypatch, lock=True)
    (folder := tmp_path / "用户").mkdir()
    for name in ("JOBLIB_TEMP_FOLDER", "TMPDIR"):
        monkeypatch.setenv(name, str(folder))
    before, module.LAST = score(1), True
    (tmp_path / "edited.py").write_text("half an edit")
    assert score(2) == score(1) != before


@pytest.mark.slow
def test_a_module_that_workers_must_import_is_the_callers_or_is_refused(tmp_path, monkeypatch):
    def score(count):
        return arena.compare("gelin", module.policy, "random", 20, workers=count)

    module = imported_policy(tmp_path, monkeypatch, lock="threading.Lock()")
    assert score(2) == score(1)
    module.LAST = True
    with pytest.raises(envs.InputError, match="other code or values"):
        score(2)


CALLS, BLOCK_ENDS = [], []


def fails_as_a_block_ends(observation, mask):
    CALLS.append(len(mask))
    return 1 / 0 if len(CALLS) in BLOCK_ENDS else mask.argmax(axis=1)


def test_a_worker_that_fails_hands_back_the_games_that_it_had_finished(tmp_path):
    def play(**settings):
        CALLS.clear()
        arena.compare("banzipao", fails_as_a_block_ends, "random", 16, both_ways=False, **settings)

    def kept(count):
        with pytest.raises(envs.PolicyError):
            play(workers=count, journal=(journal := tmp_path / f"{count}.jsonl"))
        return [line for line in journal.read_text().splitlines() if '"lineup":0' in line]

    play(progress=lambda *_: BLOCK_ENDS.append(len(CALLS)))
    assert kept(2) == kept(1) != []


KILLED = """
import time
from paizhuo import arena

def policy(observation, mask):
    print("playing", flush=True)
    time.sleep(600)

arena.compare("gelin", policy, "random", 4, workers=2)
"""


def test_no_worker_outlives_a_killed_comparison():
    with subprocess.Popen([sys.executable, "-c", KILLED], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"playing")
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        reader = threading.Thread(target=process.stdout.read)  # it ends when no child is left
        reader.start()
        reader.join(120)
        outlived = reader.is_alive()
        for child in children if outlived else ():
            child.kill()
    assert len(children) >= 2 and not outlived


OWN_GAME_AND_MODEL = """
import joblib, torch
from paizhuo import arena, train
from paizhuo.agents import models

for name in ("kuhn", "kuhn_knowledge"):  # as a notebook's cells, which no worker can import
    exec(open(f"{name}.txt").read().replace("import kuhn", "").replace("kuhn.", ""))

class Mine(models.Model):
    needs = {"features"}

    def __init__(self, game):
        super().__init__(game)
        self.score = torch.nn.Linear(models.feature_layout(game).size, 1)

    def forward(self, inputs):
        return self.score(inputs.features)[:, 0]

models.register("mine", Mine)
train.train(train.Config(game="kuhn", network={"kind": "mine"}, games=8, updates=1), "run")
alone = arena.compare("kuhn", "run", "heuristic", 50, workers=1)
with joblib.parallel_config("loky", n_jobs=2):
    print(arena.compare("kuhn", "run", "heuristic", 50) == alone)
"""


@pytest.mark.slow
def test_a_game_and_a_model_from_a_notebook_reach_the_workers(tmp_path):
    for name in ("kuhn", "kuhn_knowledge"):
        shutil.copy(ROOT / "docs" / f"{name}.py", tmp_path / f"{name}.txt")
    assert python("-c", OWN_GAME_AND_MODEL, cwd=tmp_path).strip() == "True"
