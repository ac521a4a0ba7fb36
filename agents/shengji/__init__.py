"""How to play Shengji: a heuristic, and the features that networks are given."""
