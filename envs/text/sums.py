"""Sums written out, so that a reader can check a result by hand."""

from collections.abc import Iterable
from typing import NamedTuple

from ..messages import join, message


class Term(NamedTuple):
    amount: int
    label: str = ""


def added_up(terms: Iterable[Term]) -> str:
    """Such as `7 + 1 (corners) − 2 (assassin)`. The caller states the total that the game has."""
    parts = []
    for amount, label in terms:
        sign = (" − " if amount < 0 else " + ") if parts else "−" * int(amount < 0)
        figure = f"{sign}{abs(amount)}"
        parts.append(message("{figure} ({label})", figure=figure, label=label) if label else figure)
    return join("", parts)


def labelled_terms(amounts: Iterable[int], label: str) -> list[Term]:
    """Several of a kind, with the label after the last."""
    terms = [Term(amount) for amount in amounts]
    return [*terms[:-1], *(last._replace(label=label) for last in terms[-1:])]
