"""The examples in docstrings give what they show."""

import doctest
import importlib

import pytest
from support import ROOT

MODULES = [
    ".".join(["paizhuo", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__")
    for layer in ("envs", "agents", "arena", "train")
    for path in sorted((ROOT / layer).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_its_examples(name):
    module = importlib.import_module(name)
    assert any(each.examples for each in doctest.DocTestFinder().find(module))
    assert doctest.testmod(module, optionflags=doctest.ELLIPSIS).failed == 0
