"""Plays the games that are measured: deals, entrants, workers, journals and progress."""
