"""A record as pictures that can be stepped through."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from ..core.table import Table
from ..errors import checked_language
from ..messages import message, translate
from ..pictures import Picture
from ..pictures.layout import draw
from ..pictures.svg import font_faces

PAGE = Path(__file__).parents[1] / "pictures" / "replay.html"
CONTROLS_HEIGHT = 100


class Replay:
    """A record as pictures: the table before the first move, and after each.

    In a notebook it shows itself with a slider. `replay[n]` is the picture after n moves.

    Args:
        record: A dict from `table.record()` or `load_record`.
        seat: Show only what this seat saw. Without one, all cards are up.
        names: A name for each seat.
        language: "en" or "zh".

    >>> from paizhuo import envs
    >>> table = envs.Table("banzipao", seed=1)
    >>> table.play("pass")
    >>> replay = envs.Replay(table.record(), seat=0)
    >>> len(replay), replay.captions[0]
    (2, 'the deal')
    """

    def __init__(
        self,
        record: Any,
        seat: int | None = None,
        names: Sequence[str] | None = None,
        language: str = "en",
    ) -> None:
        self.language = checked_language(language)
        self.pictures: list[Picture] = []
        """One for the start of each deal, and one after each move."""
        self.captions: list[str] = []
        """For each picture, the move that led to it."""
        for table in Table.replay(record):
            scene = table.ended_scene(seat) or table.scene(seat)
            self.pictures.append(draw(scene, seat or 0, names).in_language(language))
            self.captions.append(translate(table.narrate(seat) or message("the deal"), language))

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, moves: int) -> Picture:
        return self.pictures[moves]

    def html(self) -> str:
        """An HTML page that needs no other file, with a slider and buttons."""
        frames = "".join(
            f"<figure hidden>{picture.svg(with_fonts=False)}"
            f"<figcaption>{escape(caption)}</figcaption></figure>"
            for picture, caption in zip(self.pictures, self.captions, strict=True)
        )
        used = set().union(*(picture.characters for picture in self.pictures), *self.captions)
        page = Template(PAGE.read_text(encoding="utf-8"))
        back, forward = (
            translate(each, self.language) for each in (message("Back"), message("Next"))
        )
        fonts = font_faces(used | {*back, *forward})
        return page.substitute(
            fonts=fonts, frames=frames, last=len(self) - 1, back=back, next=forward
        )

    def _repr_html_(self) -> str:
        width, height = self[0].width + 20, self[0].height + CONTROLS_HEIGHT
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{escape(self.html())}" title="replay" '
            f'style="border:0;width:{width:g}px;max-width:100%;height:{height:g}px"></iframe>'
        )

    def _repr_png_(self) -> bytes:
        """For viewers that run no scripts."""
        return self[len(self) // 2].png()
