"""How to play Banzipao: its heuristic, and what is worked out for its networks."""

from ..knowledge.declaration import Features, GameKnowledge, Signals, Summary
from . import cards, clues, features, heuristic, signals, summary, unseen

KNOWLEDGE = GameKnowledge(
    heuristic=heuristic.choose,
    cards=cards.CARDS,
    features=Features(features.FEATURES, features.describe, features.VERSION),
    summary=Summary(summary.LEFT_OUT, summary.ADDED, summary.summarise),
    signals=Signals(signals.SIGNALS, signals.ACTION_SIGNALS, signals.read),
    clues=clues.CLUES,
    swaps=unseen.SWAPS,
    whereabouts=unseen.whereabouts,
)
