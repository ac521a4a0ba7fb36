"""Importing this registers the games with OpenSpiel: see `adapters.openspiel`."""

from .adapters.openspiel import load_game

__all__ = ["load_game"]
