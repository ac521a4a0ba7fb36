"""How to play Green Poker: its heuristic, its solver, and what is worked out for its networks.

It needs no summary and no signals, since its observation is small and holds the whole deal.
"""

from ..knowledge.declaration import Features, GameKnowledge, Hindsight, Solver
from . import cards, features, heuristic, hindsight, unseen
from .solver import play

KNOWLEDGE = GameKnowledge(
    heuristic=heuristic.choose,
    cards=cards.CARDS,
    features=Features(features.FEATURES, features.describe, features.VERSION),
    hindsight=Hindsight(hindsight.HINDSIGHT, hindsight.judge),
    whereabouts=unseen.whereabouts,
    # Networks learn the mini game better than the solver's simplified one plays it.
    solver=Solver(lambda rules: not rules["mini"], play.weigh, play.work_ahead),
)
