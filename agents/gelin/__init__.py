"""How to play Green Poker: a heuristic, and the features that networks are given."""
