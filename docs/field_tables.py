"""Writes each game's observation, history and hidden fields between the markers in its page."""

import re
from pathlib import Path

from paizhuo import envs


def pages() -> dict[Path, str]:
    """Each page's text with its tables up to date."""
    texts = {}
    for name, game in envs.GAMES.items():
        page = Path(__file__).with_name(f"{name}.md")
        text = page.read_text(encoding="utf-8")
        layouts = {"observation": game.observation, "history": game.history, "hidden": game.hidden}
        for marker, layout in layouts.items():
            if layout is None:
                continue
            table = (
                f"<!-- {marker} -->\n{layout.size} numbers:\n\n{layout.markdown()}\n<!-- end -->"
            )
            text, found = re.subn(f"<!-- {marker} -->.*?<!-- end -->", table, text, flags=re.DOTALL)
            assert found, f"{page.name} has no {marker} marker"
        texts[page] = text
    return texts


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
