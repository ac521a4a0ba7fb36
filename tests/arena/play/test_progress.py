import io

import pytest
from rich.console import Console

from paizhuo import arena
from paizhuo.arena.play import progress


@pytest.mark.parametrize("place", ["terminal", "notebook"])
def test_a_bar_shows_how_far_the_work_is(monkeypatch, place):
    screen, cells = io.StringIO(), []
    where = {"force_terminal": place == "terminal", "force_jupyter": place == "notebook"}
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "Console", lambda stderr: Console(file=screen, **where))
    monkeypatch.setattr("IPython.display.display", lambda shown, display_id: cells.append(shown))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    arena.compare("gelin", "random", "random", 4, progress=True)
    shown = screen.getvalue() + "".join(it._repr_mimebundle_([], [])["text/plain"] for it in cells)
    assert "4/8" in shown and bool(cells) == (place == "notebook")
