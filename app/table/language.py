"""Puts what the games say into Chinese, by the patterns in `chinese/*.toml`."""

import functools
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...envs import InputError
from ...envs.errors import unknown

Say = Callable[[str], str]

LANGUAGES = ("en", "zh")
CATALOGUES = Path(__file__).parent / "chinese"
LONGEST = 400
"""A longer line is left as it is."""
_PUNCTUATION = set(",;:()")
_NOTATION = re.compile(r"[^a-z,;:()]*|'[^']*'")
"""Cards, numbers, Chinese terms and quoted moves, which read the same in both languages."""


def speaker(language: str) -> Say:
    if language not in LANGUAGES:
        raise InputError(unknown("language", language, LANGUAGES))
    return in_chinese if language == "zh" else in_english


def in_english(text: str) -> str:
    return text


def in_chinese(text: str) -> str:
    """Line by line. A line that fits no pattern stays in English."""
    return "\n".join(_line(line) for line in text.split("\n"))


def _line(line: str) -> str:
    words = line.lstrip()
    translated = _translated(words) if len(words) <= LONGEST else None
    return line if translated is None else line.removesuffix(words) + translated


@functools.lru_cache(maxsize=1 << 14)
def _translated(text: str) -> str | None:
    if _NOTATION.fullmatch(text):
        return text
    for chinese, gaps in _readings(text):
        parts = [_translated(gap) for gap in gaps]
        if None not in parts:
            return chinese.format(*parts)
    return None


def _readings(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """As one phrase, by the fullest pattern; failing that, as clauses joined by the barest."""
    fits = [(chinese, gaps) for fixed, chinese in _patterns() for gaps in _fillings(fixed, text)]
    yield from (fit for fit in fits if not _PUNCTUATION & set("".join(fit[1])))
    yield from reversed(fits)


def _fillings(fixed: Sequence[str], text: str) -> Iterator[tuple[str, ...]]:
    """Each way to make the text by putting something between the fixed pieces."""
    first, *rest = fixed
    if not rest and text == first:
        yield ()
    elif rest and text.startswith(first) and text.endswith(rest[-1]):
        for end in range(len(first) + 1, len(text) + 1):
            if text.startswith(rest[0], end):
                yield from ((text[len(first) : end], *more) for more in _fillings(rest, text[end:]))


@functools.cache
def _patterns() -> list[tuple[list[str], str]]:
    """Those with the most fixed text first."""
    entries: dict[str, str] = {}
    for path in sorted(CATALOGUES.glob("*.toml")):
        entries |= tomllib.loads(path.read_text(encoding="utf-8"))
    patterns = [(english.split("{}"), chinese) for english, chinese in entries.items()]
    return sorted(patterns, key=lambda pattern: -len("".join(pattern[0])))
