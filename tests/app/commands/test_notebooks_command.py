"""`paizhuo notebooks`, and the notebooks that it copies."""

import json
import re
import sys

import pytest
from support import ROOT
from typer.testing import CliRunner

from paizhuo import envs
from paizhuo.app import cli
from paizhuo.app.commands import notebooks

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def run(*arguments):
    return CliRunner().invoke(cli.app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_copies_are_made_once_and_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Copied 5" in run("notebooks", "--copy-only")
    first, second, *_ = (tmp_path / "paizhuo-notebooks" / each.name for each in NOTEBOOKS)
    first.write_text("mine")
    second.unlink()
    assert "left your 4" in run("notebooks", "--copy-only")
    assert first.read_text() == "mine" and second.read_bytes() == NOTEBOOKS[1].read_bytes()
    with pytest.raises(envs.InputError, match="not a folder"):
        run("notebooks", "--copy-only", "--folder", first)


def test_jupyter_is_given_the_folder_and_the_other_options_or_asked_for(tmp_path, monkeypatch):
    folder = tmp_path / "my notebooks"
    with monkeypatch.context() as patch, pytest.raises(envs.InputError, match=r"\[notebooks\]"):
        patch.setattr(notebooks.importlib.util, "find_spec", lambda _: None)
        run("notebooks", "--folder", folder)
    assert not folder.exists()
    (tmp_path / "jupyterlab.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "argv", sys.argv)
    with pytest.raises(envs.InputError, match="--folder"):
        run("notebooks", folder)
    given = run("notebooks", "--folder", folder, "--port", "9000").splitlines()[-1]
    assert json.loads(given) == [f"--notebook-dir={folder}", "--port", "9000"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_with_its_outputs_and_no_path_of_a_machine(path):
    cells = [each for each in json.loads(path.read_bytes())["cells"] if "outputs" in each]
    assert all(cell["execution_count"] for cell in cells)
    for output in (each for cell in cells for each in cell["outputs"]):
        text = "".join(output.get("text", output.get("data", {}).get("text/plain", [])))
        assert output["output_type"] != "error"
        assert not re.search(r"(?<![\w.])/(tmp|home|root|work|Users|var)/", text)
