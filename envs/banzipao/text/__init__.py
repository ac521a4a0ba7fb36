"""Banzipao in words and pictures: notation, refusals, narration, the scene and the facts."""
