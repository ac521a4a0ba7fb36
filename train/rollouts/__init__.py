"""Plays games with the network that is learning, and hands over its decisions."""
