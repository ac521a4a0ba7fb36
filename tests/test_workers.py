"""The arena shares its deals out, and that changes no result."""

import os
import shutil
import threading

import joblib
import pytest
from support import ROOT, python

from paizhuo import agents, arena, envs
from paizhuo.arena import duplicate, workers
from paizhuo.arena.workers import Workers


@pytest.fixture(autouse=True)
def small_stretches(monkeypatch):
    monkeypatch.setattr(duplicate, "DEALS_AT_ONCE", 16)
    monkeypatch.setattr(duplicate, "SEARCHED_AT_ONCE", 2)


@pytest.mark.parametrize("game", ["banzipao", "gelin"])
def test_any_number_of_threads_gives_the_same_figures(game):
    one, *others = (arena.compare(game, "best", "random", 40, workers=n) for n in (1, 2, 5))
    assert others == [one, one]


def test_tournaments_skills_and_journals_are_shared_out_too(tmp_path):
    def figures(count):
        settings = {"deals": 40, "workers": count, "progress": False}
        entrants, journal = ["best", "heuristic", "random"], tmp_path / f"{count}.jsonl"
        rated = arena.tournament("gelin", entrants, journal=journal, **settings)
        assert arena.tournament("gelin", entrants, journal=journal, **settings).to_json() == (
            rated.to_json()
        )
        skills = arena.skills("gelin", "best", **settings).to_dict()
        return rated.to_json(), rated.record("best", "random", 33, 1), skills, journal.read_text()

    assert figures(1) == figures(3)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["search@8", "rollout@8"])
def test_processes_give_the_same_figures(agent):
    alone = arena.compare("gelin", agent, "best", 6, workers=1)
    with joblib.parallel_config("loky", n_jobs=2):
        assert arena.compare("gelin", agent, "best", 6) == alone


def test_the_default_is_every_core_in_threads_or_for_a_search_in_processes(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 3)
    best, search = agents.load("best", "gelin"), agents.load("search", "gelin")
    assert Workers.of([best, best], 1000, None).number == int(os.environ["OMP_NUM_THREADS"])
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert Workers.of([best, best], 1000, None) == (3, "threads")
    assert Workers.of([best, search], 1000, None) == (3, "processes")
    with joblib.parallel_config(n_jobs=7):
        assert Workers.of([best, best], 1000, None).number == 7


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
