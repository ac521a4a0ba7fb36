"""What the games say, as data: a template and its arguments, to be read in any language.

The templates are English, and `text/locale/LANGUAGE/*.po` are their gettext catalogues.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import Formatter
from typing import Any, Self

import numpy as np

LANGUAGES = ("en", "zh")
CATALOGUES = Path(__file__).parent / "text" / "locale"

Key = tuple[str | None, str]
"""A catalogue entry's context and English template."""


class Message(str):
    """English text that remembers what it was made from.

    String operations give a plain `str`, which can no longer be translated. So put messages
    together only as arguments, or with `layout` and `join`.
    """

    template: str
    """In English, with a `{name}` for each argument."""
    arguments: Mapping[str, Any]
    """Numbers, notation, `CardNames`, and further messages."""
    key: Key | None
    """Its entry in the catalogues; None if the template has no words of its own."""

    def __new__(cls, template: str, arguments: Mapping[str, Any], key: Key | None) -> Self:
        arguments = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in arguments.items()
        }
        self = super().__new__(cls, template.format_map(arguments))
        self.template, self.arguments, self.key = template, arguments, key
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.template, self.arguments, self.key)


class CardNames(str):
    """Cards in notation, or ranks alone, as an argument that a page can draw."""

    names: tuple[str, ...]
    """Each card's name."""
    separator: str
    """What is written between them."""

    def __new__(cls, names: Iterable[str], separator: str = " ") -> Self:
        names = tuple(names)
        self = super().__new__(cls, separator.join(names))
        self.names, self.separator = names, separator
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return CardNames, (self.names, self.separator)


def message(template: str, /, **arguments: Any) -> Message:
    """A translatable text. Write the template out in the call, where Babel can find it.

    >>> said = message("seat {seat}", seat=1)
    >>> print(said, translate(said, "zh"), said.arguments)
    seat 1 1号位 {'seat': 1}
    """
    return Message(template, arguments, (None, template))


def in_context(context: str, template: str, /, **arguments: Any) -> Message:
    """A `message` whose English is translated otherwise elsewhere. `context` tells them apart."""
    return Message(template, arguments, (context, template))


def plural(one: str, many: str, /, count: int, **arguments: Any) -> Message:
    """A `message` from the template `one` if `count` is 1, and else from `many`."""
    return Message(one if count == 1 else many, {"count": count, **arguments}, (None, one))


def layout(template: str, /, **arguments: Any) -> Message:
    """Messages set out by a template that is the same in every language."""
    return Message(template, arguments, None)


def join(separator: str, parts: Iterable[str]) -> Message:
    """Like `str.join`, but the parts stay translatable. So does a separator such as `COMMA`."""
    named = {f"part{number}": part for number, part in enumerate(parts)}
    template = "{separator}".join(f"{{{name}}}" for name in named)
    return layout(template, separator=separator, **named)


COMMA, SEMICOLON = message(", "), message("; ")
NEW_LINE = "\n  "
"""Between a narrated move and what is listed under it."""


def translate(text: str, language: str) -> str:
    """The text in "en" or "zh". A plain `str` is returned as it is: only a `Message` changes."""
    return str(text) if language == "en" else "".join(pieces(text, language))


def pieces(text: str, language: str = "en") -> Iterator[str]:
    """The translation bit by bit, with `CardNames` and other plain arguments as they were given."""
    if not isinstance(text, Message):
        yield text
        return
    is_own = language == "en" or text.key is None
    template = text.template if is_own else _catalogue(language)[text.key]
    for words, name, spec, _ in Formatter().parse(template):
        if words:
            yield words
        if name is None:
            continue
        value = text.arguments[name]
        if isinstance(value, str) and not spec:
            yield from pieces(value, language)
        else:
            yield format(
                translate(value, language) if isinstance(value, str) else value, spec or ""
            )


def cards_in(text: str) -> list[str]:
    """The name of every card that a message gives as `CardNames`, in order."""
    return [name for piece in pieces(text) if isinstance(piece, CardNames) for name in piece.names]


@functools.cache
def _catalogue(language: str) -> dict[Key | None, str]:
    """Read from the sources, so that there is nothing to compile. Chinese has no plural forms."""
    from babel.messages.pofile import read_po  # English needs no catalogue

    entries = {}
    for path in sorted((CATALOGUES / language).glob("*.po")):
        with path.open("rb") as file:
            for entry in read_po(file, abort_invalid=True):
                english = entry.id[0] if entry.pluralizable else entry.id
                translated = (
                    entry.string[0] if entry.pluralizable and entry.string else entry.string
                )
                if english and translated:
                    entries[entry.context, english] = translated
    return entries
