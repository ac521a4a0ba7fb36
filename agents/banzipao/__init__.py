"""How to play Banzipao: a heuristic, and the features that networks are given."""
