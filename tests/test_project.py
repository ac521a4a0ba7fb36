"""The rules of the tree, which docs/architecture.md states."""

import ast
import graphlib
import importlib
import inspect
import re
from collections import Counter

import pytest
from support import ROOT, python

from paizhuo import envs

LAYERS = ["envs", "agents", "arena", "train", "app"]
GAMES = [game.name for game in envs.BUILT_IN]
SOURCES = {
    path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8"))
    for layer in LAYERS
    for path in sorted((ROOT / layer).rglob("*.py"))
}
FILES = {
    path.parts[:-1] if path.stem == "__init__" else path.with_suffix("").parts: path
    for path in SOURCES
}


def imported_by(path):
    """The package's files that one imports, also for types or inside a function."""
    for node in ast.walk(SOURCES[path]):
        if isinstance(node, ast.ImportFrom) and node.level:
            package = path.parts[: -node.level]
            module = (*package, *(node.module.split(".") if node.module else ()))
            yield from (FILES.get((*module, each.name)) or FILES[module] for each in node.names)
        elif isinstance(node, ast.ImportFrom | ast.Import):
            names = [getattr(node, "module", None) or "", *(each.name for each in node.names)]
            assert not any(name.split(".")[0] == "paizhuo" for name in names), path


IMPORTS = {path: set(imported_by(path)) - {path} for path in SOURCES}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    used = {each.parts[0] for path in IMPORTS if path.parts[0] == layer for each in IMPORTS[path]}
    assert {layer, "envs"} <= used <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_no_imports_go_round_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


@pytest.mark.parametrize("game", GAMES)
def test_a_games_rules_import_no_text_and_no_drawing(game):
    rules = [path for path in IMPORTS if path.parts[:3] == ("envs", game, "rules")]
    rooms = {
        part for path in rules for each in IMPORTS[path] for part in each.with_suffix("").parts
    }
    assert rules and not rooms & {"text", "position", "pictures", "scene", "messages"}


def test_shared_files_import_no_game():
    def game_of(path):
        return {game for game in GAMES if game in path.as_posix()}

    users = {
        path.as_posix()
        for path in IMPORTS
        if any(game_of(each) - game_of(path) for each in IMPORTS[path])
    }
    listings = {"envs/__init__.py", "arena/insights/__init__.py"}
    assert users == listings


def test_no_two_classes_have_one_name():
    names = Counter(
        node.name
        for tree in SOURCES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    )
    assert names["Table"] and [name for name in names if names[name] > 1] == []


@pytest.mark.parametrize(
    ("script", "absent"),
    [
        ("import paizhuo.envs", ["torch", "matplotlib", "pyspiel", "paizhuo.agents"]),
        (
            "import gymnasium, paizhuo.arena; gymnasium.make('paizhuo/gelin-v0').reset()",
            ["torch"],
        ),
        ("import paizhuo.app.cli", ["numpy", "torch"]),
    ],
)
def test_heavy_libraries_are_imported_only_when_needed(script, absent):
    loaded = python("-c", f"{script}; import sys; print(*sys.modules)").split()
    assert not set(absent) & set(loaded)


@pytest.mark.parametrize(
    "package",
    [
        "envs",
        "envs.adapters",
        "agents",
        "agents.models",
        "arena",
        "arena.insights",
        "train",
        "train.algorithms",
    ],
)
def test_every_public_name_has_a_docstring(package):
    module, public = importlib.import_module(f"paizhuo.{package}"), {}
    for name in module.__all__:
        public[name] = value = getattr(module, name)
        if inspect.isclass(value):
            public |= {f"{name}.{key}": each for key, each in vars(value).items() if key[0] != "_"}

    def lacks_one(value):
        value = getattr(value, "fget", getattr(value, "__func__", value))
        if not (inspect.isfunction(value) or inspect.isclass(value)) or value is str:
            return False
        written = inspect.getdoc(value) if inspect.isfunction(value) else vars(value).get("__doc__")
        # Named tuples and data classes make one up from their fields.
        return not written or bool(re.match(rf"{value.__name__}\(", written))

    assert public and [name for name, value in public.items() if lacks_one(value)] == []
