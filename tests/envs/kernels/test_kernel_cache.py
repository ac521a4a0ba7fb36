"""The disk cache of compiled loops, tried on tiny loops whose kernels are in another module."""

import cProfile
import errno
import multiprocessing
import operator
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numba
import numpy as np
import pytest

from paizhuo import agents, envs
from paizhuo.envs import kernels
from paizhuo.envs.kernels import cache, internals
from paizhuo.envs.kernels.compiling import compile_loop
from paizhuo.envs.kernels.fingerprint import fingerprint
from paizhuo.envs.kernels.progress import _compilations

IMPORTS = """
from numba.extending import *
import collections, enum, functools, os, types, typing
import numba, numpy as np
from paizhuo.envs.kernels.compiling import kernel, lookup
"""
RULES = """
BONUS, TABLE = 1, lookup([100, 200])

@kernel
def inner(x):
    return x + BONUS + TABLE[0]

def loop(x):
    return 2 * inner(x)
"""


@pytest.fixture
def load(monkeypatch, tmp_path):
    """Makes a module of some source, as a new process would, with an empty cache."""
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "cache")

    def module(source, name="tiny_rules"):
        monkeypatch.setitem(sys.modules, name, made := ModuleType(name))
        exec(IMPORTS + source, vars(made))
        return made

    return module


@pytest.fixture
def files(tmp_path):
    return lambda: sorted(tmp_path.rglob("*.nbc"))


def run(module, argument=10):
    """The loop's result, and whether it had to be compiled."""
    compiled = compile_loop(module.loop, "tiny")
    return compiled(argument), not compiled.stats.cache_hits


def key(module):
    return fingerprint(module.loop, None, lambda function: None)


def with_loop(source, expression):
    return f"{source}\ndef loop(x):\n    return {expression}"


def either(source):
    """The source with the first of each «old|new», and with the second."""
    return [re.sub("«(.*?)\\|(.*?)»", side, source) for side in (r"\1", r"\2")]


CHANGES = {
    "code": ("@kernel\ndef f(x): return x «+|-» 1", "f(x)"),
    "number": ("K = «1|2»", "K"),
    "type of a number": ("K = «1|1.0»", "K"),
    "complex number": ("K = «1j|2j»", "K"),
    "numpy number": ("K = np.«int8|uint8»(1)", "K"),
    "table": ("K = lookup([«1|2»])", "K[0]"),
    "table's order": ("K = np.zeros((2, 2), order='«C|F»')", "K.ravel()"),
    "fields of an array": ("K = np.zeros(1, [(n, 'i8') for n in '«ab|ba»'])", "K[0].a"),
    "field's value": ("K = np.array([(1, «2|3»)], 'i1,i8')", "K[0].f1"),
    "dtype": ("K = np.dtype([('a', '«i8|f8»')])", "np.zeros(1, K)"),
    "numpy function": ("K = np.«floor|ceil»", "K(x)"),
    "Numba type": ("K = numba.«int8|int16»", "K(x)"),
    "list": ("K = [«1|2»]", "K"),
    "dict": ("K = {'a': «1|2»}", "K"),
    "frozenset": ("K = frozenset({'a', '«b|c»'})", "K"),
    "enum": ("class K(enum.IntEnum): A = «1|2»", "K.A"),
    "enum member": ("class E(enum.Enum): A = 1; B = 2\nK = E.«A|B»", "K.value"),
    "enum's attribute": ("class K(enum.Enum): A = 1\nK.A.weight = «1|2»", "K.A.weight"),
    "named tuple's fields": ("K = collections.namedtuple('K', '«a b|b a»')", "K(1, 2).a"),
    "named tuple's default": ("class K(typing.NamedTuple): a: int = «1|2»", "K().a"),
    "named tuple's class": ("K = collections.namedtuple('«P|Q»', 'a')(1)", "K"),
    "named tuple's value": ("K = collections.namedtuple('K', 'a')(«1|2»)", "K.a"),
    "class attribute": ("class K: a = «1|2»", "K.a"),
    "instance attribute": ("K = types.SimpleNamespace(a=«1|2»)", "K.a"),
    "module in a module": ("K = type(os)('a'); K.b = type(os)('b'); K.b.c = «1|2»", "K.b.c"),
    "default": ("@kernel\ndef f(x, y=«1|2»): return y", "f(x)"),
    "keyword default": ("@kernel\ndef f(x, *, y=«1|2»): return y", "f(x)"),
    "argument names": ("@kernel\ndef f(«a, b|b, a»): return «a|b»", "f(a=1, b=2)"),
    "closure": ("f = (lambda k: kernel(lambda x: k))(«1|2»)", "f(x)"),
    "which kernel": ("a, b = kernel(lambda: 1), kernel(lambda: 2); f = «a|b»", "a() + b() + f()"),
    "njit": ("f = numba.njit(lambda x: «1|2»)", "f(x)"),
    "njit option": ("f = numba.njit(lambda x: 1 // x, error_model='«numpy|python»')", "f(x)"),
    "njit local": ("f = numba.njit(lambda x: x, locals={'x': numba.«int8|int16»})", "f(x)"),
    "jitable option": ("f = register_jitable(fastmath=«True|False»)(lambda x: x)", "f(x)"),
    "overload": ("def f(x): pass\noverload(f)(lambda x: lambda x: «1|2»)", "f(x)"),
    "intrinsic": ("@intrinsic\ndef f(_, x): return x(x), lambda *_: «1|2»", "f(x)"),
    "typing": ("def f(x): pass\ntype_callable(f)(lambda _: lambda x: numba.«int8|int16»)", "f(x)"),
    "lowering": ("def f(x): pass\nlower_builtin(f, numba.int8)(lambda *_: «1|2»)", "f(x)"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_what_a_loop_reaches_changes_its_fingerprint(load, change):
    old, new = either(with_loop(*CHANGES[change]))
    first, again, changed = (key(load(source)) for source in (old, old, new))
    assert first and changed and first == again != changed


@pytest.mark.parametrize(
    ("extension", "use"),
    [
        ("overload(np.busday_count)", "np.busday_count(x)"),
        ("overload_method(numba.types.Array, 'tiny_method')", "x.tiny_method()"),
        ("overload_attribute(numba.types.Array, 'tiny_attribute')", "x.tiny_attribute"),
    ],
)
def test_an_extension_of_a_library_changes_the_fingerprint(load, extension, use):
    before = key(load(with_loop("", use)))
    after = key(load(with_loop(f"{extension}(lambda x: lambda x: 1)", use)))
    assert before and after and before != after


def test_an_overloaded_operator_changes_the_fingerprint(load, monkeypatch):
    before = key(load(RULES))
    count = internals.count_extensions() + 10**6
    monkeypatch.setattr(internals, "count_extensions", lambda: count)
    known = [*internals.extensions(), (operator.add, load("def f(): pass").f, None)]
    monkeypatch.setattr(internals, "extensions", lambda: known)
    assert key(load(RULES)) not in (before, None)


UNHASHABLE = {
    "vectorize": ("f = numba.vectorize(lambda x: x)", "f(x)"),
    "jitclass": ("@numba.experimental.jitclass([])\nclass K:\n def __init__(self): pass", "K()"),
    "whole object": ("K = types.SimpleNamespace(a=1)", "K"),
    "whole class": ("class K: a = 1", "K"),
    "whole module": ("K = type(os)('a')", "K"),
    "array of objects": ("K = np.array([None])", "K"),
    "list in itself": ("K = []; K.append(K)", "K"),
    "partial": ("f = functools.partial(max, 1)", "f(x)"),
    "environment": ("def f(): pass\noverload(f)(lambda: os.getenv('K'))", "f()"),
    "file": ("def f(): pass\noverload(f)(lambda: open('k'))", "f()"),
    "import": ("def f(): pass\n@overload(f)\ndef g(): import k", "f()"),
    "njit that has run": ("f = numba.njit(lambda x: x); f(1)", "f(x)"),
}


@pytest.mark.parametrize("kind", UNHASHABLE)
def test_what_cannot_be_hashed_has_no_fingerprint(load, kind):
    module = load(with_loop(*UNHASHABLE[kind]))
    assert [key(module), key(module)] == [None, None]


def test_a_loop_without_a_fingerprint_runs_and_is_not_cached(load, files):
    old, new = either(with_loop("f = numba.vectorize(lambda x: x + «1|2»)", "f(x)"))
    assert [run(load(old)), run(load(new)), files()] == [(11, True), (12, True), []]


def test_a_loop_that_holds_an_address_is_not_cached(load, files):
    module = load(with_loop("K = lookup(range(200_000))", "K[x]"))
    assert [run(module), files()] == [(10, True), []]


def test_a_changed_constant_is_compiled_again(load):
    assert [run(load(RULES)), run(load(RULES))] == [(222, True), (222, False)]
    assert run(load(RULES.replace("= 1,", "= 2,"))) == (224, True)
    assert run(load(RULES)) == (222, False)


def test_a_constant_is_read_when_the_loop_is_first_called(load):
    module = load(RULES)
    compiled = compile_loop(module.loop, "tiny")
    module.BONUS = 2
    assert [compiled(10), run(load(RULES))] == [224, (222, True)]


def test_a_kernel_that_was_compiled_with_an_earlier_constant_is_not_cached(load):
    run(module := load(RULES))
    module.BONUS = 2
    run(module)
    assert run(load(RULES.replace("= 1,", "= 2,"))) == (224, True)


def test_a_profiler_changes_no_fingerprint(load):
    module = load(RULES)
    before, compiled = key(module), compile_loop(module.loop, "tiny")
    compiled(1)
    cProfile.Profile().runcall(compiled, 1)
    assert before and key(module) == before


def test_a_moved_loop_is_compiled_again(load):
    """Its file would import the module that it has left."""
    assert [run(load(RULES)), run(load(RULES, "moved_rules"))] == [(222, True), (222, True)]


def test_each_signature_has_its_own_file(load, files):
    source = with_loop("", "x[0].a")
    rows = [np.array([(1, 2)], [(name, "i8") for name in names]) for names in ("ab", "ba")]
    results = [run(load(source), each) for each in rows * 2]
    assert results == [(1, True), (2, True), (1, False), (2, False)] and len(files()) == 2


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (numba.config, "BOUNDSCHECK", 1),
        (numba.config, "OPT", 1),
        (numba, "__version__", "0"),
        (np, "__version__", "0"),
        (sys, "version", "0"),
        (internals, "SOURCE", b""),
    ],
)
def test_settings_and_versions_change_the_fingerprint(load, monkeypatch, owner, name, value):
    before = key(load(RULES))
    monkeypatch.setattr(owner, name, value)
    assert key(load(RULES)) not in (before, None)


def test_another_processor_has_another_file(load, monkeypatch):
    run(load(RULES))
    monkeypatch.setattr(internals, "processor", lambda context: "another")
    assert run(load(RULES)) == (222, True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-100],
        lambda data: data[:512] + bytes(1024) + data[1536:],
    ],
    ids=["empty", "cut", "zeroed block"],
)
def test_a_damaged_file_is_replaced(load, files, damage):
    run(load(RULES))
    (path,) = files()
    path.write_bytes(damage(path.read_bytes()))
    assert [run(load(RULES)), run(load(RULES))] == [(222, True), (222, False)]


def test_a_file_under_another_one_s_name_is_unused(load, files):
    run(load(RULES))
    (first,) = files()
    run(load(other := RULES.replace("= 1,", "= 2,")))
    shutil.copy(first, *set(files()) - {first})
    assert run(load(other)) == (224, True)


def test_a_loop_runs_with_nowhere_to_cache_it(load):
    cache.folder().touch()  # root ignores permissions, but not a file in the place of a folder
    assert run(load(RULES)) == (222, True)


def test_a_full_disk_leaves_nothing_behind(load, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(os, "fsync", full)
    assert run(load(RULES)) == (222, True) and not list(cache.folder().iterdir())


def test_the_files_that_have_gone_unused_the_longest_are_deleted(load, files, monkeypatch):
    monkeypatch.setattr(cache, "MOST_FILES", 2)
    first, second, third = (with_loop("", number) for number in range(3))
    for source in (first, second):
        run(load(source))
    for path in files():
        os.utime(path, (0, 0))
    results = [run(load(source)) for source in (first, third, first)]
    assert results == [(0, False), (2, True), (0, False)] and len(files()) == 2


GAMES = """
from paizhuo.envs.kernels.compiling import compile_loop, kernel

def game(bonus):
    @kernel
    def inner(x):
        return x + bonus + (x in {1, 2, 3})

    return compile_loop(lambda x: inner(x), "apart")
"""


@pytest.mark.filterwarnings("ignore:.*fork")
def test_loops_that_were_compiled_apart_are_shared_by_other_copies_and_never_confused(
    tmp_path, monkeypatch, capfd
):
    """Their kernels have one name, and Numba numbers them alike in each fork."""
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "paizhuo")
    exec(compile(GAMES, "elsewhere.py", "exec"), copy := {"__name__": "__main__"})
    for bonus in (1, 2):
        fork = multiprocessing.get_context("fork").Process(target=copy["game"](bonus), args=[10])
        fork.start()
        fork.join(300)
        assert fork.exitcode == 0 and "Compiling the apart kernels" in capfd.readouterr().err
    script = [sys.executable, "-c", f"{GAMES}\nprint(game(1)(10), game(2)(10))"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(script, env=env, capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"11", b"12"], b"")


APART = """
from paizhuo.envs.kernels.compiling import compile_apart
@kernel
def large(x): return x + {}
compile_apart(large, "tiny")
@kernel
def small(x): return large(x)
"""


def test_a_kernel_that_is_compiled_apart_is_compiled_once_for_all_loops(load, files):
    assert run(load(with_loop(APART.format(1), "large(x)"))) == (11, True)
    (own,) = (path for path in files() if "large" in path.name)
    before = own.stat().st_ino
    assert run(load(with_loop(APART.format(1), "2 * small(x)"))) == (22, True)
    assert (len(files()), own.stat().st_ino) == (3, before)
    assert run(load(with_loop(APART.format(2), "2 * small(x)"))) == (24, True)


def test_plain_numba_code_can_call_kernels_of_both_kinds(load):
    assert load(f"{APART.format(1)}\nf = numba.njit(lambda x: small(x) + large(x))").f(1) == 4


@pytest.mark.slow
def test_a_loop_does_not_need_the_file_of_a_kernel_that_was_compiled_apart(tmp_path, files):
    source = with_loop(IMPORTS + APART.format(1), "small(x)")
    use = "from paizhuo.envs.kernels.compiling import compile_loop as c\nprint(c(loop, 'tiny')(1))"
    script = [sys.executable, "-c", f"{source}\n{use}"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run(script, env=env, check=True, capture_output=True)
    (own,) = (path for path in files() if "large" in path.name)
    own.unlink()
    done = subprocess.run(script, env=env, capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"2"], b"")


def test_numba_s_private_names_are_in_one_file():
    private = re.compile(r"numba\.(?!extending|njit|core import event\b)[a-z]|numba import _")
    sources = Path(kernels.__file__).parent.glob("*.py")
    users = [path.name for path in sources if private.search(path.read_text("utf-8"))]
    assert users == ["internals.py"]


def test_every_loop_of_the_package_that_has_been_made_can_be_cached():
    for name, game in envs.GAMES.items():
        assert game.loops and agents.load("heuristic", name) and agents.load("rollout", name)
    loops = [each.py_func for each in _compilations.owners]
    own = [loop for loop in loops if loop.__module__.startswith("paizhuo.")]
    assert len(own) > 40
    assert [loop for loop in own if not fingerprint(loop, None, lambda function: None)] == []
