"""Banzipao's options and presets."""

from ...options import Option, Rulebook

RULEBOOK = Rulebook({"two_bombs": Option()}, {"house": {"two_bombs": False}})
