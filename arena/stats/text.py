"""The words that go with a figure: its interval, its rules and its caveats."""

import math
from collections.abc import Mapping
from typing import Any

from ...envs import Rules, get_game

CAVEATS = {
    "void_rate": "void",
    "truncated_rate": "truncated",
    "fallback_rate": "of moves random",
    "opponent_fallback_rate": "of opponent's moves random",
}
"""The rates that a reader must know beside a score, and the words that follow each."""


def with_interval(value: float, low: float, high: float, style: str) -> str:
    """Such as `+0.2 [+0.1, +0.3]`, with words for the ends that do not exist."""
    if math.isfinite(low) and math.isfinite(high):
        interval = f"{low:{style}}, {high:{style}}"
    elif math.isfinite(low):
        interval = f"at least {low:{style}}"
    elif math.isfinite(high):
        interval = f"at most {high:{style}}"
    else:
        interval = "no interval"
    return f"{value:{style}} [{interval}]"


def caveats(figures: Mapping[Any, Any]) -> str:
    """Such as `73% void`, for each of the `CAVEATS` that is above zero among the figures."""
    rates = {words: figures.get(rate, 0) for rate, words in CAVEATS.items()}
    return ", ".join(f"{100 * rate:.3g}% {words}" for words, rate in rates.items() if rate > 0)


def with_note(text: str, note: str) -> str:
    return f"{text} ({note})" if note else text


def rules_in_short(game: str, rules: Rules) -> str:
    """As `--rules` takes them: `standard,decks=1`."""
    return get_game(game).rulebook.describe(rules)


def game_and_rules(game: str, rules: Rules) -> str:
    """Such as `shengji (standard,decks=1)`."""
    return f"{game} ({rules_in_short(game, rules)})"
