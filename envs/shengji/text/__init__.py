"""Shengji in words and pictures: notation, refusals, narration and the scene."""
