"""A run starts processes of its own, and behaves as it does in one."""

import contextlib
import importlib
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import torch
from support import SETTINGS, python
from support.run_folders import assert_same_run, logged, saved, stop_at, tiny

from paizhuo import envs
from paizhuo.agents import models
from paizhuo.train import RunFolder, algorithms, load_config, train
from paizhuo.train.algorithms import PPO
from paizhuo.train.distributed import hardware, memory
from paizhuo.train.distributed.boards import Boards
from paizhuo.train.distributed.ranks import DEALS_PER_RANK, Ranks
from paizhuo.train.run import processes

CPU = torch.device("cpu")
SCRIPT = """
import os
import torch
from paizhuo import train
from paizhuo.agents import models
from paizhuo.train import algorithms

print("the script runs")

class Mine(models.Model):
    def __init__(self, game):
        super().__init__(game)
        self.head = torch.nn.Linear(game.observation.size, game.actions)

    def forward(self, inputs):
        return self.head(inputs.observation)

class Reinforce(algorithms.Algorithm):
    class Settings(algorithms.Section):
        scale: float = 1.0

    def update(self, fraction, random):
        decisions, choices, returns, finals = self.play.whole_deals(random)
        log_probs = self.network(decisions).logits.log_softmax(1)
        chosen = log_probs.gather(1, self.tensor(choices)[:, None])[:, 0]
        self.descend(-(self.tensor(returns) * chosen).mean(), fraction)
        figure = self.settings.scale * self.ranks.rank
        return algorithms.UpdateStatistics(self.config.games, [{"loss": figure}], finals)

algorithms.register("reinforce", Reinforce)
config = train.Config(
    game="gelin", games=8, processes=2, algorithm="reinforce", reinforce={"scale": 6.0},
    network={"kind": "__main__:Mine"}, evaluation={"opponents": []},
    stages={"a": {"updates": 1}, "b": {"updates": 2}},
)
reports = []
train.train(config, "run", on_update=reports.append)
print([(each.decisions, each.figures["learn/loss"]) for each in reports])
"""


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(hardware, "cores", lambda: 8)
    monkeypatch.setattr(hardware, "default_workers", lambda: 8)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    monkeypatch.setattr(memory, "BYTES_OF_A_PROCESS", 1)


@pytest.fixture
def any_run_is_worth_it(monkeypatch):
    monkeypatch.setattr(processes, "FEWEST_GAMES", 1)
    monkeypatch.setattr(processes, "FEWEST_DECISIONS", 1)


@pytest.fixture
def only_this_tests_classes(monkeypatch):
    for registry in (models.MODELS, algorithms.ALGORITHMS):
        ours = {name: registry._classes[name] for name in registry._built_in}
        monkeypatch.setattr(registry, "_classes", ours)


def chosen(run, device=CPU, ranks=1):
    name, *changes = run.split()
    config = load_config(name, changes)
    stages = config.stage_configs() or [config]
    return processes.processes_for(config, stages, device, Ranks(CPU, 0, ranks))


def ranks_running(parent=None):
    children = psutil.Process(parent).children()
    return [each for each in children if "popen_loky" in " ".join(each.cmdline())]


@pytest.mark.parametrize(
    ("run", "count"),
    [
        ("banzipao", 8),
        ("gelin-dmc", 8),
        ("banzipao threads=3", 3),
        ("banzipao games=300", 2),
        ("banzipao evaluation.opponents=['mine:bot']", 8),
        ("banzipao stages.a.updates=500 stages.b.updates=1 stages.b.games=512", 4),
        ("banzipao updates=5", 1),
        ("banzipao minutes=0.1", 1),
        ("banzipao games=64", 1),
        ("banzipao opponent=mine:bot", 1),
        ("banzipao opponent=exec:bot", 1),
        ("shengji opponent=heuristic+mine:bot", 1),
        ("shengji opponent=heuristic+random", 8),
        ("banzipao-sb3", 1),
        ("banzipao processes=1", 1),
        ("banzipao processes=3 updates=1 games=4", 3),
    ],
)
def test_the_number_that_a_run_chooses(run, count, eight_cores):
    assert chosen(run) == count


def test_a_gpu_torchrun_a_sweep_and_little_memory_each_mean_one(eight_cores, monkeypatch):
    assert chosen("banzipao", torch.device("cuda")) == chosen("banzipao", ranks=2) == 1
    with ThreadPoolExecutor(1) as sweep:
        assert sweep.submit(chosen, "banzipao").result() == 1
    monkeypatch.setattr(memory, "BYTES_OF_A_PROCESS", psutil.virtual_memory().total)
    assert chosen("banzipao") == 1


@pytest.mark.parametrize(
    ("run", "ranks", "message"),
    [
        ("banzipao processes=5 games=4", 1, "cannot be shared among 5"),
        ("shengji processes=3 games=4 rules=['house','club']", 1, "needs at least 2"),
        ("banzipao-sb3 processes=3", 1, "a multiple of 3"),
        ("banzipao processes=2", 2, "torchrun has started"),
    ],
)
def test_a_number_that_cannot_be_followed_is_refused(run, ranks, message):
    with pytest.raises(envs.InputError, match=message):
        chosen(run, ranks=ranks)


@pytest.mark.parametrize(
    ("changes", "games"), [([], [4, 4, 5]), (["rules=['house','club']"], [5, 4, 4])]
)
def test_the_shares_add_up_to_the_configs_games_and_threads(changes, games):
    config = load_config("shengji", ["games=13", "threads=6", *changes])
    shares = [hardware.own_share(config, Ranks(CPU, rank, 3, True)) for rank in range(3)]
    assert [(each.games, each.threads) for each in shares] == [(each, 2) for each in games]


def test_a_stored_config_takes_the_processes_that_it_notes():
    def taken(*changes, ranks=1):
        config = tiny("gelin", "machine.processes=4", *changes)
        return hardware.on_noted_machine(config, ranks, None).processes

    assert [taken(), taken("threads=2"), taken("processes=1"), taken(ranks=2)] == [4, 2, 1, 0]


def test_code_that_cannot_be_sent_stays_here(
    any_run_is_worth_it, only_this_tests_classes, tmp_path
):
    class Locked(models.Plain):
        lock = threading.Lock()

    models.register("locked", Locked)
    settings = ["gelin", "network.kind=locked", "updates=1", "threads=2", "device=cpu"]
    with pytest.raises(envs.InputError, match=r"cannot send your code.*processes=1"):
        train(tiny(*settings, "processes=2"), tmp_path)
    with pytest.warns(UserWarning, match="stays in one process"):
        assert train(tiny(*settings), tmp_path).updates == 1
    assert RunFolder(tmp_path).saved_config().machine.processes == 1


def test_ranks_exchange_tensors_through_shared_memory(tmp_path):
    ours, theirs = zip(*(multiprocessing.Pipe() for _ in range(2)), strict=True)

    def exchange(rank):
        boards = Boards(tmp_path, rank, 3, [theirs[rank - 1]] if rank else ours)
        ranks, found = Ranks(CPU, rank, 3, True, boards), []
        for step in range(20):
            first, second, flag = (
                torch.full((2, 3), 1.0 * rank),
                torch.tensor(9.0 + rank),
                rank == 0,
            )
            first.grad, buffer = first + step, torch.tensor([flag])
            ranks.average_gradients([first, second])
            ranks.take_from_owners({first: 2, second: 1})
            ranks.broadcast([buffer])
            values = first.grad.unique(), first.unique(), second, buffer
            found.append([*map(float, values), *ranks.totals([rank]), *ranks.largest([rank])])
        return found

    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(exchange, range(3)))
    assert results == [[[1 + step, 2, 10, 1, 3, 2] for step in range(20)]] * 3


@pytest.mark.slow
def test_a_run_resumes_exactly_and_with_any_number_of_processes(
    any_run_is_worth_it, only_this_tests_classes, tmp_path
):
    importlib.import_module("torch._dynamo")  # as an optimiser would: it sets a variable of its own
    whole, parts, environment = tmp_path / "whole", tmp_path / "parts", dict(os.environ)
    settings = ["gelin", "games=33", "threads=2", "device=cpu", "snapshots.share=0.25"]
    assert train(tiny(*settings, "updates=3"), whole).decisions == 3 * 33 * 4
    assert RunFolder(whole).saved_config().machine.processes == 2
    assert train(tiny(*settings, "updates=3"), parts, on_update=stop_at(2)).updates == 2
    train(RunFolder(parts).saved_config(), parts, resume=True)
    assert_same_run(whole, parts)
    assert not ranks_running() and dict(os.environ) == environment

    before = saved(parts)
    train(RunFolder(parts).saved_config(["updates=4", "processes=1"]), parts, resume=True)
    after, deals = saved(parts), "training.games.numbers"
    assert after[deals].shape == (1, 33) and len(after[deals].unique()) == 33
    assert after[deals].min() > (before[deals] % DEALS_PER_RANK).max()
    # Every matrix has taken every step, whichever rank moved it.
    matrices = [name.removesuffix("row_axes") for name in after if name.endswith(".row_axes")]
    assert len(matrices) > 1 and {int(after[f"{name}step"]) for name in matrices} == {4 * 8}
    assert logged(parts)[-1]["decisions"] == str(4 * 33 * 4)


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once_and_its_classes_train(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    said = python("script.py", cwd=tmp_path, timeout=300).splitlines()
    assert said == ["the script runs", "[(8, 3.0), (16, 3.0), (24, 3.0)]"]


class Failing(PPO):
    def build(self):
        if self.ranks.rank and self.config.seed == 1:
            raise envs.InputError("it will not start")
        return super().build()

    def update(self, fraction, random):
        if self.ranks.rank == 2:
            raise LookupError("it will not go on")
        if self.config.seed == 2:
            self.settings.minibatches = 1 + self.ranks.rank
        return super().update(fraction, random)


@pytest.mark.slow
def test_another_process_fails_as_this_one_would(
    any_run_is_worth_it, only_this_tests_classes, tmp_path
):
    def config(*changes):
        small = ["games=8", "steps=2", "updates=1", "evaluation.opponents=[]", "device=cpu"]
        return load_config("gelin", [*small, "algorithm=failing", "threads=2", *changes])

    algorithms.register("failing", Failing)
    with pytest.raises(LookupError, match="it will not go on") as raised:
        train(config("processes=3"), tmp_path)
    assert "in update" in raised.value.__notes__[0] and not ranks_running()
    with pytest.raises(envs.InputError, match="different numbers of steps"):
        train(config("processes=2", "seed=2"), tmp_path)
    with pytest.warns(UserWarning, match="stays in one process: it will not start$"):
        assert train(config("seed=1"), tmp_path).updates == 1


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
@pytest.mark.parametrize("ending", ["Ctrl-C", "parent killed", "child killed"])
def test_no_process_outlives_the_command(ending, tmp_path):
    changes = ["processes=2", "device=cpu", "evaluation.opponents=[]"]
    command = [sys.executable, "-m", "paizhuo.app", "train", "gelin", "--out=run", *SETTINGS]
    command += [f"--set={each}" for each in changes]
    (temporary := tmp_path / "temporary").mkdir()
    place = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(temporary)}}
    with contextlib.ExitStack() as stack:
        run = subprocess.Popen(command, **place, stderr=subprocess.PIPE, start_new_session=True)
        stack.enter_context(run)
        stack.callback(run.kill)
        deadline = time.monotonic() + 200
        while not (tmp_path / "run" / "metrics.jsonl").exists():
            assert run.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        (child,) = ranks_running(run.pid)
        if ending == "Ctrl-C":
            os.killpg(run.pid, signal.SIGINT)
        else:
            (run if ending == "parent killed" else child).kill()
        said = run.communicate(timeout=100)[1].decode()  # until all that share its stderr have gone
    code, words = {
        "Ctrl-C": (130, "Stopped and saved"),
        "parent killed": (-signal.SIGKILL, ""),
        "child killed": (1, "error: the run's process 1 was killed by signal 9"),
    }[ending]
    assert run.returncode == code and words in said and "Traceback" not in said
    assert not [*temporary.glob("paizhuo-*")]
