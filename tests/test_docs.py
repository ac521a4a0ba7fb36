"""The manual: its examples run, its links and paths lead somewhere, and its tables are current."""

import ast
import re
import runpy

import pytest
from support import ROOT, python, python_blocks

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def trains(example):
    return any(sign in example for sign in ("train.train(", ".learn(", ".backward("))


EXAMPLES = [
    pytest.param(block, id=f"{page.name}-{number}", marks=[pytest.mark.slow] * trains(block))
    for page in PAGES
    for number, block in enumerate(python_blocks(page))
    if "__main__" not in block  # a script: test_guide.py runs it with its commands
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_runs_and_shows_what_it_is_meant_to(example, capsys):
    checks = []
    if "result = arena.compare(" in example:
        checks.append("assert result.low > 0, result")
    if "arena.ladder(" in example:
        checks.append("order = list(ladder.ratings.agent)")
        checks.append("assert order.index('best') < order.index('random'), order")
    script = "\n".join([example, *checks])
    if "import kuhn" in example:  # it registers a game, which the other tests must not see
        printed = python("-c", script, cwd=ROOT / "docs")
    else:
        exec(script, {})
        printed = capsys.readouterr().out
    assert "arena.compare(" not in example or re.search(r"\d\.\d+", printed)
    assert len(printed.splitlines()) >= example.count("print(")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page, file, anchor)
        for page in [*PAGES, ROOT / "README.zh-CN.md", ROOT / "CHANGELOG.md"]
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    ]

    def leads_somewhere(page, file, anchor):
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert links and [link for link in links if not leads_somewhere(*link)] == []


def test_every_source_path_in_the_manual_exists():
    pattern = r"`((?:envs|agents|arena|train|app|tests|benchmarks)/[\w/.-]*)`"
    paths = {path for page in PAGES for path in re.findall(pattern, prose(page))}
    missing = [path for path in paths if not (ROOT / path.replace("GAME", "shengji")).exists()]
    assert paths and [path for path in missing if "NAME" not in path] == []


def test_the_field_tables_in_the_docs_are_current():
    for page, text in runpy.run_path(ROOT / "docs" / "field_tables.py")["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, "run `make docs`"


def test_the_chinese_readme_has_the_english_ones_code_links_and_figures():
    def contents(name):
        text = (ROOT / name).read_text(encoding="utf-8")
        code = [ast.dump(ast.parse(block)) for block in python_blocks(name)]
        other, *links = re.findall(r'(?:\]\(|src=")([^)"]+)', text)
        return other, (code, links, text.count("\n## "), re.findall(r"\d+\.\d+|\d+×", text))

    to_chinese, english = contents("README.md")
    to_english, chinese = contents(to_chinese)
    assert to_english == "README.md" and chinese == english
