"""How to play Green Poker: its heuristic, and what is worked out for its networks.

It needs no summary and no signals, since its observation is small and holds the whole deal.
"""

from ..knowledge.declaration import Features, GameKnowledge, Hindsight
from . import cards, features, heuristic, hindsight, unseen

KNOWLEDGE = GameKnowledge(
    heuristic=heuristic.choose,
    cards=cards.CARDS,
    features=Features(features.FEATURES, features.describe, features.VERSION),
    hindsight=Hindsight(hindsight.HINDSIGHT, hindsight.judge),
    whereabouts=unseen.whereabouts,
)
