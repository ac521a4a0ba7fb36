"""Messages for the page, which shows their cards as players write them: TH is a red ♥10."""

from collections.abc import Iterator
from typing import Any

from ....envs.messages import NEW_LINE, CardNames, message, pieces, translate
from ....envs.pictures.parts import face
from ....envs.scene import Card

Prose = str | list[str | dict[str, Any]]
"""Pieces of text and coloured cards; or one string, if it names no card."""

_JOKERS = {"BJ": message("small joker"), "RJ": message("big joker")}
_MARKS = {"??": message("(face down)"), "*": "★"}
"""The terminal's marks, as the page has them."""


def prose(text: str, language: str, first_line: bool = False) -> Prose:
    parts: list[str | dict[str, Any]] = []
    for piece in pieces(text, language):
        if first_line and piece == NEW_LINE:
            break
        if isinstance(piece, CardNames):
            parts += _card_pieces(piece, language)
        else:
            parts.append(translate(_MARKS.get(piece, piece), language))
    words = [part for part in parts if isinstance(part, str)]
    return "".join(words) if len(words) == len(parts) else parts


def _card_pieces(cards: CardNames, language: str) -> Iterator[str | dict[str, Any]]:
    separator = cards.separator or "-" * ("T" in cards.names)  # 9-10-J, but 345
    for index, name in enumerate(cards.names):
        if index:
            yield separator
        yield name.replace("T", "10") if len(name) == 1 else _coloured(name, language)


def _coloured(name: str, language: str) -> dict[str, Any]:
    index, sign, red = face(Card(name))
    if name in _JOKERS:
        text = _JOKERS[name]
    elif sign:
        text = sign + index
    else:
        text = message("♦{number}", number=index) if red else message("♠{number}", number=index)
    return {"card": translate(text, language), "red": red}
