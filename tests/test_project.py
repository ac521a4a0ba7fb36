"""The layout, the packaging and the documentation."""

import ast
import re
import runpy

import pytest
from support import ROOT, python, python_blocks

LAYERS = ["envs", "agents", "arena", "train", "app"]


def imported_layers(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from (
                [node.module.split(".")[0]] if node.module else (each.name for each in node.names)
            )
        elif isinstance(node, ast.ImportFrom | ast.Import):
            names = [getattr(node, "module", None) or "", *(each.name for each in node.names)]
            assert not any(name.split(".")[0] == "paizhuo" for name in names), path


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    used = {each for path in (ROOT / layer).rglob("*.py") for each in imported_layers(path)}
    assert used <= set(LAYERS[: LAYERS.index(layer)])
    assert used or layer == "envs"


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


def test_the_field_tables_in_the_docs_are_current():
    for page, text in runpy.run_path(ROOT / "docs" / "field_tables.py")["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, "run `make docs`"


EXAMPLES = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, block in enumerate(python_blocks(page))
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_examples_run_as_printed_and_their_agents_beat_random(example):
    if "import kuhn" in example:  # it registers a game, which the other tests must not see
        python("-c", f"{example}\nassert result.low > 0, result", cwd=ROOT / "docs")
        return
    names = {}
    exec(example, names)
    if "result" in names:
        assert names["result"].low > 0


def test_the_chinese_readme_has_the_english_ones_code_links_and_figures():
    def contents(name):
        text = (ROOT / name).read_text(encoding="utf-8")
        code = [ast.dump(ast.parse(block)) for block in python_blocks(name)]
        other, *links = re.findall(r'(?:\]\(|src=")([^)"]+)', text)
        return other, (code, links, text.count("\n## "), re.findall(r"\d+\.\d+|\d+×", text))

    to_chinese, english = contents("README.md")
    to_english, chinese = contents(to_chinese)
    assert to_english == "README.md" and chinese == english
