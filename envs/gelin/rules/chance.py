"""Green Poker's chance as explicit choices between equally likely outcomes. Seat 0 goes first."""

from collections.abc import Mapping, Sequence
from itertools import combinations, permutations, product
from typing import Any

from ...kernels.bits import count
from ...kernels.row import Row
from .lines import NUMBERS
from .state import BOOST, KING, MOST_TURNS, SEATS

# Left and right only matter where there are wings.
_MINI_CORNERS = list(product(combinations(range(1, 5), 2), repeat=2))
_TRIANGLES = list(permutations(range(1, NUMBERS + 1), 3))


def deal_choices(rules: Mapping[str, Any]) -> list[int]:
    return [len(_MINI_CORNERS)] if rules["mini"] else [len(_TRIANGLES)] * 2 * SEATS


def deal_from(rules: Mapping[str, Any], outcomes: Sequence[int]) -> dict[str, Any]:
    if rules["mini"]:
        corners = [_MINI_CORNERS[outcomes[0]]] * SEATS
    else:
        triangles = [_TRIANGLES[outcome] for outcome in outcomes]
        corners = [triangles[:2], triangles[2:]]
    written = [
        " ".join([*(f"R{number}" for number in red), *(f"B{number}" for number in black)])
        for red, black in corners
    ]
    return {"open": written, "first": 0, "draws": [0] * MOST_TURNS}


def draw_choices(s: Row, action: int) -> int:
    return count(s.hands[1 - s.seat]) if KING <= action < BOOST else 1


def fix_draw(s: Row, outcome: int) -> None:
    s.draws[s.kings] = outcome


def why_unsolvable(rules: Mapping[str, Any]) -> str | None:
    if not rules["mini"]:
        return "the full game has over 10^10 deals before anyone moves; use --rules mini"
    if rules["betting"]:
        return "betting makes the mini game's tree millions of histories; leave it off"
    return None
