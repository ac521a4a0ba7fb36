"""Plays the games that are measured: duplicate deals, workers, journals and recording."""
