"""What is known about playing each game: its heuristic, and what is worked out for its networks.

A game of the package declares a `GameKnowledge` named `KNOWLEDGE` in `agents/GAME/__init__.py`.
A game of your own gets its heuristic and features from `register`.
"""

from .lookup import adopt, heuristic_kernel, knowledge_of, register, settled

__all__ = ["adopt", "heuristic_kernel", "knowledge_of", "register", "settled"]
