"""What is known about playing each game: where its cards are, its heuristic and its features.

A game of the package declares a `GameKnowledge` named `KNOWLEDGE` in `agents/GAME/__init__.py`.
A game of your own gets them from `register`.
"""

from .cards import NOWHERE, CardLayout, Places, Total
from .lookup import adopt, heuristic_kernel, knowledge_of, register, settled

__all__ = [
    "NOWHERE",
    "CardLayout",
    "Places",
    "Total",
    "adopt",
    "heuristic_kernel",
    "knowledge_of",
    "register",
    "settled",
]
