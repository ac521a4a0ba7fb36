"""A view as text: all that a reader needs in order to move."""

from .view import View


def tell(view: View, language: str) -> str:
    moves = [f"seat {seat}: {move}" for seat, move in view.moves]
    return "\n".join([view.render(), *moves])
