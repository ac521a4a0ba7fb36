"""Green Poker's options and presets."""

from ...options import Option, Rulebook

RULEBOOK = Rulebook(
    {"mini": Option(), "betting": Option()},
    {"house": {"mini": False, "betting": True}, "mini": {"mini": True, "betting": False}},
)
