"""The agents that need no training: random, heuristic and rollout."""
